// Runs a command so that, seen from outside, the launcher behaves as the command itself would.
#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace mppasim::tools {

/// The command couldn't be started.
class StartError : public std::runtime_error {
public:
  StartError(const std::string& command, int error);

  /// As a shell would give: 127 for a missing command, else 126.
  int exitStatus;
};

struct Ending {
  int status = 0;
  int signal = 0;              ///< The one that killed the command, or 0.
  bool wasInterrupted = false; ///< Someone asked it to end, so its status 0 means little.
};

/// Waits for the command's end and meanwhile passes signals on to it. They stay blocked afterwards,
/// so that a late one can't cost the run's results. Throws StartError or std::system_error.
Ending runToEnd(std::vector<std::string> command);

/// Starts the commands in order, `jobs` at a time, and calls `onEnd` with the index of each that
/// ends. A signal to end is passed on, and no more are started. Returns that signal, or 0.
int runEach(std::span<std::vector<std::string>> commands, unsigned jobs,
            const std::function<void(std::size_t, const Ending&)>& onEnd);

/// Exits with the same status, or dies of the same signal.
[[noreturn]] void endLikewise(const Ending& ending);

} // namespace mppasim::tools
