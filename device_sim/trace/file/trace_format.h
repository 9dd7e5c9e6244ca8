// Makes trace files, and tells them from other files.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/results/run_log.h"
#include "device_sim/trace/file/database.h"

namespace mppasim::trace {

constexpr std::uint32_t traceFormat = 1;

constexpr Id idsPerProcess = 1'000'000'000;

/// The id of a command or a launch, which its process has numbered.
constexpr Id idInProcess(Id process, std::uint64_t number) {
  return process * idsPerProcess + static_cast<Id>(number);
}

struct Budgets {
  std::uint64_t faultsPerKernel = 0;
  /// For individual faults and profiles together. It keeps the file's details near 100 MB.
  std::uint64_t rows = 2'000'000;
};

/// Makes a trace without launches, unless the file is a trace already, and opens it for the
/// processes of a run to write at the same time. Throws TraceError for any other file with content.
Database startTrace(const std::filesystem::path& path, const config::Device& device,
                    std::string_view command, const Budgets& budgets);

/// Throws TraceError unless the file is a whole trace in a format that this version knows.
Database openTrace(const std::filesystem::path& path, Database::Mode mode);

/// Folds the log of commits into the file, which can then be copied alone and read from anywhere.
void sealTrace(const Database& database);

/// Removes a trace or an empty file, and leaves no file as it is. Throws TraceError for any other.
void discardTrace(const std::filesystem::path& path);

constexpr std::string_view nameOf(results::Route route) {
  switch (route) {
  case results::Route::ToBoard: return "to_board";
  case results::Route::ToHost: return "to_host";
  case results::Route::InDdr: return "in_ddr";
  }
  return "unknown";
}

/// Finds or adds the device's row.
Id idOfDevice(const Database& database, const config::Device& device);

} // namespace mppasim::trace
