// The arguments of `mppasim cc`. A program of its own does the work, so that no other subcommand
// pays for loading LLVM.
#pragma once

#include "tools/mppasim/cli/command_line.h"

#include <filesystem>
#include <string>
#include <vector>

namespace mppasim::tools {

struct CcArguments {
  std::filesystem::path source;
  std::filesystem::path output;
  std::vector<std::string> macros;
  std::vector<std::string> includeFolders;
  std::string options;
  bool isStrict = false;
  bool showsSchedules = false;
  config::Flags flags;

  explicit CcArguments(CommandLine& line) {
    line.positional("source", &source, "A file of kernels");
    line.option("-o,--output", "FILE", &output,
                "The binary; by default the source's name with .bin, in the working folder");
    line.option("-D", "NAME[=TEXT]", &macros, "Define a macro; may be repeated");
    line.option("-I", "FOLDER", &includeFolders, "Look for headers here; may be repeated");
    line.option("--options", "TEXT", &options,
                "More options, as for clBuildProgram: --options=-cl-std=CL2.0");
    line.flag(
        "--strict", &isStrict,
        "Exit with 1 if a kernel doesn't fit, or if it is for mppa256 and mppa256-k1 objects");
    line.flag("--schedules", &showsSchedules, "Show each inner loop's schedule in full");
    for (const std::string_view flag :
         {"--device", "--set", "--as-gpu", "--engine", "--cache", "--dump-ir"})
      line.setting(&flags, flag);
    line.parse();
  }
};

} // namespace mppasim::tools
