// Runs a program with mppasim as its only platform, and reports what its launches cost.
#pragma once

#include "device_sim/config/settings.h"
#include "device_sim/results/coverage.h"
#include "tools/mppasim/launch/child_process.h"

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace mppasim::tools {

/// Holds what the program's processes share with the launcher, and is removed after the run.
class RunFolder {
public:
  RunFolder();
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void write(std::string_view name, std::string_view text) const;

private:
  std::filesystem::path path_;
};

/// The path of this executable.
std::filesystem::path ownExecutable();
/// Throws if it is missing.
std::filesystem::path findRuntimeLibrary();

/// Sets a variable for the programs that this process starts.
void exportVariable(const char* name, const std::string& value);
/// Limits tracing and checking to these kernels, if there are any. Call it before `Launcher`.
void selectKernels(const std::vector<std::string>& names);

/// It changes this process's environment, so a process has one. Between the steps a subcommand
/// may export more variables.
class Launcher {
public:
  /// Checks the settings, and exports them.
  explicit Launcher(const config::Flags& flags);

  [[nodiscard]] const config::Settings& settings() const { return settings_; }
  [[nodiscard]] const RunFolder& folder() const { return folder_; }

  /// Waits for the command's end.
  void run(const std::vector<std::string>& command);
  /// The launches and findings, after `run`.
  [[nodiscard]] const results::JournalReader& record() const { return *record_; }
  [[nodiscard]] results::Invocation invocation() const;
  [[nodiscard]] Ending ending() const { return ending_; }

  /// Prints the summary on stderr and writes the JSON file. Returns how the launcher should end.
  [[nodiscard]] Ending report() const;

private:
  config::Settings settings_;
  RunFolder folder_;
  results::Journal journal_;
  std::string program_;
  Ending ending_;
  std::unique_ptr<results::JournalReader> record_;
};

} // namespace mppasim::tools
