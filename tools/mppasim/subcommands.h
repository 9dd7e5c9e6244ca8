// The subcommands of `mppasim`. Each declares its arguments, parses them, and does its job. They
// throw on failure.
#pragma once

#include "tools/mppasim/cli/command_line.h"
#include "tools/mppasim/launch/child_process.h"

namespace mppasim::tools {

#define SUBCOMMAND(name, summary) Ending name##Main(CommandLine& line);
#include "tools/mppasim/subcommands.def"
#undef SUBCOMMAND

} // namespace mppasim::tools
