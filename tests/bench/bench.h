// What the parts of the benchmark share.
#pragma once

#include "tests/support/process.h"

#include <chrono>
#include <span>

namespace mppasim::bench {

using Milliseconds = std::chrono::duration<double, std::milli>;
using Words = std::vector<std::string>;

/// The value of OCL_ICD_VENDORS that leaves only this platform.
extern const char* const ourVendor;
constexpr const char* poclVendor = POCL_ICD;

Milliseconds timeOf(const auto& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::steady_clock::now() - start;
}

/// Prints a row for each pair of figures, and at the end the mean and the range of their ratios.
class RatioTable {
public:
  RatioTable(std::string_view title, std::string_view first, std::string_view second);
  ~RatioTable();
  RatioTable(const RatioTable&) = delete;
  RatioTable& operator=(const RatioTable&) = delete;

  void add(std::string_view name, double first, double second);

private:
  std::vector<double> ratios_;
};

/// Runs this program as `probe WORDS...`, and gives the numbers that it prints. Some figures need a
/// process of their own, since a runtime reads its settings only once.
std::vector<double> probe(const Words& words, const Words& variables, Words launcher = {});

// In kernel_times.cpp. `names` chooses kernels, or is empty for all.
void compareKernels(const char* device, std::size_t group, const Words& names);
void compareThreads();
void compareSizes();
void compareTracing();
void compareChecking();
void printKernelTime(const std::string& name, std::size_t side, int rounds);

// In overheads.cpp.
void compareStarts();
void compareLargeKernels();
void compareLaunches();
void printStartTime();
void printLargeKernelTimes(const std::string& kind, int size);
void printLaunchTimes(bool inOrder);

// In app_times.cpp.
void compareApps();

} // namespace mppasim::bench
