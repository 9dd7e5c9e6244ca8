// The generated parts of the man page and of the completion script.
#pragma once

#include "tools/mppasim/cli/usage.h"

#include <span>
#include <string>

namespace mppasim::tools {

/// In roff: the sections on the subcommands, the presets and the variables.
std::string manSections(std::span<const Usage> subcommands);

/// In bash: the tables that completion.sh reads.
std::string completionTables(std::span<const Usage> subcommands);

} // namespace mppasim::tools
