#include "tools/mppasim/launch/launcher.h"
#include "tools/mppasim/subcommands.h"

namespace mppasim::tools {

Ending runMain(CommandLine& line) {
  config::Flags flags;
  std::vector<std::string> command;
  line.settings(&flags);
  line.program(&command);
  line.parse();

  Launcher launcher(flags);
  launcher.run(command);
  return launcher.report();
}

} // namespace mppasim::tools
