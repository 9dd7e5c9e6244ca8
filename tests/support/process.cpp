#include "tests/support/process.h"

#include <csignal>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mppasim::test {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i)
    pointers[i] = strings[i].data();
  return pointers;
}

std::vector<std::string> environmentWith(const std::vector<std::string>& changes) {
  std::vector<std::string> environment = changes;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    bool dropped =
        name.starts_with("MPPASIM_") && name != "MPPASIM_CACHE=" && name != "MPPASIM_VERIFY_IR=";
    for (const std::string& change : changes)
      dropped |= change.starts_with(name);
    if (!dropped)
      environment.emplace_back(variable);
  }
  return environment;
}

} // namespace

std::string readFile(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("can't read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void writeFile(const std::filesystem::path& path, std::string_view text) {
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
    throw std::runtime_error("can't write " + path.string());
}

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "mppasim test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Process::Process(const Invocation& invocation) {
  writeFile(streams_ / "in", invocation.input);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const auto redirect = [&](int stream, const char* name, int mode) {
    posix_spawn_file_actions_addopen(&actions, stream, (streams_ / name).c_str(), mode, 0600);
  };
  redirect(STDIN_FILENO, "in", O_RDONLY);
  redirect(STDOUT_FILENO, "out", O_WRONLY | O_CREAT);
  redirect(STDERR_FILENO, "err", O_WRONLY | O_CREAT);
  if (!invocation.directory.empty())
    posix_spawn_file_actions_addchdir_np(&actions, invocation.directory.c_str());

  // Tests that are run in the background start with some signals ignored.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t allSignals;
  sigfillset(&allSignals);
  posix_spawnattr_setsigdefault(&attributes, &allSignals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> words = invocation.words;
  std::vector<std::string> environment = environmentWith(invocation.variables);
  const int error = posix_spawnp(&id_, words.at(0).c_str(), &actions, &attributes,
                                 pointersTo(words).data(), pointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), words[0]);
}

Process::~Process() {
  if (id_ != 0) {
    signal(SIGKILL);
    waitpid(id_, nullptr, 0);
  }
}

void Process::awaitOutput(std::string_view text) const {
  for (;; usleep(2000)) {
    siginfo_t ended{};
    waitid(P_PID, static_cast<id_t>(id_), &ended, WEXITED | WNOHANG | WNOWAIT);
    if (readFile(streams_ / "out").find(text) != std::string::npos)
      return;
    if (ended.si_pid != 0)
      throw std::runtime_error("the process ended early: " + readFile(streams_ / "err"));
  }
}

void Process::signal(int number) const {
  if (id_ != 0)
    kill(id_, number);
}

Outcome Process::wait() {
  int status = 0;
  if (id_ == 0 || waitpid(std::exchange(id_, 0), &status, 0) < 0)
    throw std::runtime_error("no process to wait for");
  return {WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status), readFile(streams_ / "out"),
          readFile(streams_ / "err")};
}

} // namespace mppasim::test
