// The folder of `--sources`, in which a user can edit the kernels inside any program.
#pragma once

#include <filesystem>
#include <string>

namespace mppasim::core {

/// The text to build for `source`: that of its file if there is one, which else is written. Without
/// a folder it is `source` itself. Throws a Refusal if the file can't be used.
std::string sourceToBuild(const std::filesystem::path& folder, const std::string& source);

/// Changes when a file is added, removed or edited. Empty without a folder.
std::string stampOfSources(const std::filesystem::path& folder);

} // namespace mppasim::core
