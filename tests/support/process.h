// Scratch folders and child processes for tests.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

namespace mppasim::test {

std::string readFile(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, std::string_view text);

/// An empty folder that is removed with its contents. Its path has a space in it, as users' do.
class ScratchFolder {
public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

private:
  std::filesystem::path path_;
};

struct Outcome {
  int status = 0; ///< The exit status, or minus the signal that ended the process.
  std::string out;
  std::string err;
};

struct Invocation {
  std::vector<std::string> words;     ///< No shell reads them.
  std::vector<std::string> variables; ///< "NAME=VALUE", on top of the test's own.
  std::filesystem::path directory;    ///< Empty for the test's own.
  std::string input;
};

/// Of the test's MPPASIM_ variables it inherits only MPPASIM_CACHE and MPPASIM_VERIFY_IR. It is
/// killed if it is still running at the end.
class Process {
public:
  explicit Process(const Invocation& invocation);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Returns once the process has printed `text` on stdout. Throws if it ends without.
  void awaitOutput(std::string_view text) const;
  void signal(int number) const;
  Outcome wait();

private:
  ScratchFolder streams_;
  pid_t id_ = 0;
};

inline Outcome runProcess(const Invocation& invocation) { return Process(invocation).wait(); }

} // namespace mppasim::test
