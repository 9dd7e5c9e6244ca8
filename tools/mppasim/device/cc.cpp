#include "tools/mppasim/cli/cc_arguments.h"

#include "tools/mppasim/launch/launcher.h"
#include "tools/mppasim/subcommands.h"

#include <cerrno>

#include <unistd.h>

namespace mppasim::tools {

Ending ccMain(CommandLine& line) {
  const CcArguments checked(line); // The help and a wrong use need no compiler.

  std::string compiler = ownExecutable().parent_path().parent_path() / "libexec" / "mppasim-cc";
  std::vector<char*> words{compiler.data()};
  words.insert(words.end(), line.words().begin(), line.words().end());
  words.push_back(nullptr);
  execv(compiler.c_str(), words.data());
  throw StartError(compiler, errno);
}

} // namespace mppasim::tools
