// The arguments of `mppasim cc`. A program of its own does the work, so that no other subcommand
// pays for loading LLVM.
#pragma once

#include "tools/mppasim/cli/command_line.h"

#include <filesystem>
#include <string>
#include <vector>

namespace mppasim::tools {

struct CcArguments {
  std::vector<std::string> inputs;
  std::filesystem::path output;
  std::vector<std::string> macros;
  std::vector<std::string> includeFolders;
  std::vector<std::string> libraries;
  std::vector<std::string> libraryFolders;
  std::string options;
  std::vector<std::string> nativeFlags;
  std::filesystem::path dependencyFile;
  bool makesObject = false;
  bool makesLibrary = false;
  bool isStrict = false;
  bool showsSchedules = false;
  config::Flags flags;

  explicit CcArguments(CommandLine& line) {
    line.positional("source", &inputs,
                    "Kernels (.cl, .clcpp, .spv), native functions (.c, .cpp), or objects and "
                    "libraries (.o, .a)");
    line.option("-o,--output", "FILE", &output,
                "The binary; by default the first source's name with .bin, in the working folder");
    line.option("-D", "NAME[=TEXT]", &macros, "Define a macro; may be repeated");
    line.option("-I", "FOLDER", &includeFolders, "Look for headers here; may be repeated");
    line.option("--options", "TEXT", &options,
                "More options, as for clBuildProgram: --options=-cl-std=CL2.0");
    line.option("-l", "NAME", &libraries, "Link the library libNAME.a; may be repeated");
    line.option("-L", "FOLDER", &libraryFolders, "Look for libraries here; may be repeated");
    line.flag("-c", &makesObject, "Make an object of one source, to link later");
    line.flag("--library", &makesLibrary, "Make a library, to link later");
    line.option("--depfile", "FILE", &dependencyFile, "Write the headers that were read, for make");
    line.rest("--cflags", &nativeFlags, "All that follows are a C compiler's flags, for C and C++");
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
