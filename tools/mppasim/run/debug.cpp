#include "tools/mppasim/launch/launcher.h"
#include "tools/mppasim/subcommands.h"

namespace mppasim::tools {

Ending debugMain(CommandLine& line) {
  config::Flags flags;
  std::vector<std::string> command;
  std::string kernel;
  std::string item = "0";
  std::vector<std::string> gdbCommands;
  line.option("--kernel", "NAME", &kernel, "The kernel to stop in", CommandLine::Need::Required);
  line.option("--item", "X[,Y[,Z]]", &item, "The work-item's global id; 0 by default");
  line.option("--ex", "TEXT", &gdbCommands, "A command for gdb at the first stop; may be repeated");
  line.settings(&flags, {"--json", "--timeout"});
  line.program(&command);
  line.note("In gdb, `help item`, `help items` and `help pages` describe the added commands.");
  line.parse();

  config::parseWorkItem(item, "--item");
  exportVariable("MPPASIM_DEBUG_KERNEL", kernel);
  exportVariable("MPPASIM_DEBUG_ITEM", item);
  unsetenv("MPPASIM_TIMEOUT");

  const std::filesystem::path script =
      ownExecutable().parent_path().parent_path() / "share/mppasim/mppasim-gdb.py";
  std::vector<std::string> gdb{"gdb", "--quiet", "-x", script, "-ex", "run"};
  for (const std::string& text : gdbCommands)
    gdb.insert(gdb.end(), {"-ex", text});
  gdb.emplace_back("--args");
  gdb.insert(gdb.end(), command.begin(), command.end());

  // The figures of a launch that was cut up for the debugger aren't the model's, so none is shown.
  Launcher launcher(flags);
  launcher.run(gdb);
  return launcher.ending();
}

} // namespace mppasim::tools
