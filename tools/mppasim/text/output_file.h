// The files that subcommands write. Failures throw std::system_error.
#pragma once

#include "device_sim/support/descriptor.h"

#include <filesystem>
#include <stdexcept>
#include <vector>

#include <fcntl.h>

namespace mppasim::tools {

/// Throws std::runtime_error if two of the paths that aren't empty name one file, so that writing
/// one would destroy the other.
inline void requireDistinctFiles(std::vector<std::filesystem::path> paths) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  std::erase_if(paths,
                [&](const fs::path& path) { return path.empty() || fs::is_other(path, ignored); });
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    *path = fs::weakly_canonical(fs::absolute(*path));
    for (auto earlier = paths.begin(); earlier != path; ++earlier)
      if (*earlier == *path || fs::equivalent(*earlier, *path, ignored))
        throw std::runtime_error("'" + path->string() + "' is given for two different files");
  }
}

/// Empties the file if it exists.
inline Descriptor createFile(const std::filesystem::path& path) {
  const std::string name = "can't write " + path.string();
  return {open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), name.c_str()};
}

} // namespace mppasim::tools
