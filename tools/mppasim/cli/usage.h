// What a subcommand takes, for the man page and the shell's completion.
#pragma once

#include <string>
#include <vector>

namespace mppasim::tools {

struct Usage {
  struct Argument {
    std::vector<std::string> flags; ///< "-o" and "--output"; none for a positional argument.
    std::string valueName;          ///< Empty for a switch.
    std::string help;
    bool isRequired = false;
  };

  std::string name;
  std::string summary;
  std::vector<Argument> arguments;
  std::vector<std::string> notes;
  bool takesProgram = false;
};

} // namespace mppasim::tools
