#include "tools/mppasim/launch/child_process.h"

#include "device_sim/support/descriptor.h"

#include <fmt/format.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace mppasim::tools {
namespace {

sigset_t signalSet(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals)
    sigaddset(&set, signal);
  return set;
}

/// What the command must inherit as if there were no launcher.
struct SignalState {
  sigset_t mask{};
  sighandler_t onChildExit = SIG_DFL;
};

/// If the command can't be started, `errno` is written to `failures`.
[[noreturn]] void becomeCommand(std::vector<std::string>& command, const SignalState& original,
                                const Descriptor& failures) {
  // SIGKILL can't be passed on by hand.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGCHLD, original.onChildExit);
  sigprocmask(SIG_SETMASK, &original.mask, nullptr);

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());

  const int error = errno;
  _exit(write(failures.get(), &error, sizeof error) < 0 ? 126 : 127);
}

pid_t startCommand(std::vector<std::string>& command, const SignalState& original) {
  std::array ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw StartError(command[0], errno);
  const Descriptor failures(ends[0], "pipe");

  pid_t child = 0;
  {
    const Descriptor childsEnd(ends[1], "pipe");
    child = fork();
    if (child < 0)
      throw StartError(command[0], errno);
    if (child == 0)
      becomeCommand(command, original, childsEnd);
  }
  if (int error = 0; read(failures.get(), &error, sizeof error) > 0) {
    waitpid(child, nullptr, 0);
    throw StartError(command[0], error);
  }
  return child;
}

/// A terminal sends Ctrl-C and Ctrl-\ to the command as well, which must not get them twice.
bool cameFromKeyboard(const siginfo_t& info) {
  return info.si_code == SI_KERNEL && (info.si_signo == SIGINT || info.si_signo == SIGQUIT);
}

bool asksToEnd(int signal) {
  return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

SignalState blockSignals(const sigset_t& awaited) {
  SignalState original;
  sigprocmask(SIG_BLOCK, &awaited, &original.mask);
  // Were SIGCHLD ignored, the kernel would throw the exit status away.
  original.onChildExit = std::signal(SIGCHLD, SIG_DFL);
  return original;
}

/// As under `nohup`.
bool isIgnored(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

Ending endingOf(int status) {
  return WIFSIGNALED(status) ? Ending{128 + WTERMSIG(status), WTERMSIG(status)}
                             : Ending{WEXITSTATUS(status), 0};
}

} // namespace

StartError::StartError(const std::string& command, int error)
    : std::runtime_error(fmt::format("can't run '{}': {}", command, std::strerror(error))),
      exitStatus(error == ENOENT ? 127 : 126) {}

Ending runToEnd(std::vector<std::string> command) {
  const sigset_t awaited =
      signalSet({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE});
  const pid_t child = startCommand(command, blockSignals(awaited));

  int status = 0;
  bool wasInterrupted = false;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info;
    if (sigwaitinfo(&awaited, &info) <= 0 || info.si_signo == SIGCHLD)
      continue;
    wasInterrupted |= asksToEnd(info.si_signo) && !isIgnored(info.si_signo);
    if (!cameFromKeyboard(info))
      kill(child, info.si_signo);
  }
  Ending ending = endingOf(status);
  ending.wasInterrupted = wasInterrupted;
  return ending;
}

int runEach(std::span<std::vector<std::string>> commands, unsigned jobs,
            const std::function<void(std::size_t, const Ending&)>& onEnd) {
  const sigset_t awaited = signalSet({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM});
  const SignalState original = blockSignals(awaited);
  std::map<pid_t, std::size_t> running;
  int interruption = 0;
  for (std::size_t next = 0;;) {
    for (; interruption == 0 && next < commands.size() && running.size() < jobs; ++next)
      running.emplace(startCommand(commands[next], original), next);
    if (running.empty())
      return interruption;

    siginfo_t info;
    if (sigwaitinfo(&awaited, &info) > 0 && asksToEnd(info.si_signo) && !isIgnored(info.si_signo)) {
      interruption = info.si_signo;
      if (!cameFromKeyboard(info))
        for (const auto& [child, index] : running)
          kill(child, interruption);
    }
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;)
      if (const auto ended = running.extract(child))
        onEnd(ended.mapped(), endingOf(status));
  }
}

void endLikewise(const Ending& ending) {
  if (ending.signal != 0) {
    // The launcher's core file would replace the command's.
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(ending.signal, SIG_DFL);
    const sigset_t fatal = signalSet({ending.signal});
    sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
    std::raise(ending.signal);
  }
  std::exit(ending.status);
}

} // namespace mppasim::tools
