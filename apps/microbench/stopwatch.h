// Times the microbenchmarks' kernels and transfers by event profiling.
#pragma once

#include "apps/common/device.h"

#include <cstddef>
#include <functional>
#include <map>
#include <string>

namespace mppasim::apps::microbench {

/// Of the kernels that repeat one step.
constexpr double stepsPerTurn = 32;

/// A launch of one of the kernels, which all have the same parameters.
struct Run {
  std::string kernel;
  std::size_t turns = 1;
  std::size_t count = 0;
  std::size_t strideBytes = 0;
  std::size_t groups = 1;
  std::size_t groupSize = 1;
  bool isAlongY = false; ///< The groups lie in the second dimension.
};

/// Each time is the median of several.
class Stopwatch {
public:
  Stopwatch(const Device& device, std::size_t repeats);

  [[nodiscard]] const Device& device() const { return *device_; }
  [[nodiscard]] double cyclesPerNanosecond() const { return cyclesPerNanosecond_; }
  /// The size of the buffer that kernels walk through.
  [[nodiscard]] std::size_t bufferSize() const { return bufferSize_; }
  /// The most that `stream` can copy at once.
  [[nodiscard]] std::size_t tileSize() const { return tileSize_; }

  double cycles(const Run& run);
  /// From the difference between `run` and one of twice the turns.
  double cyclesPerTurn(Run run);
  /// For the kernels that repeat one step.
  double cyclesPerStep(const std::string& kernel, std::size_t groupSize = 1);

  double nanosecondsToWrite(std::size_t bytes);
  double nanosecondsToCopy(std::size_t bytes);

private:
  using Memory = Owned<cl_mem, clReleaseMemObject>;

  [[nodiscard]] Memory makeZeros(std::size_t size) const;
  double nanoseconds(const std::string& action, const std::function<cl_int(cl_event*)>& enqueue);

  const Device* device_;
  std::size_t repeats_;
  double cyclesPerNanosecond_;
  std::size_t bufferSize_;
  std::size_t tileSize_;
  Owned<cl_program, clReleaseProgram> program_;
  std::map<std::string, Owned<cl_kernel, clReleaseKernel>> kernels_;
  Memory zeros_;
  Memory out_;
};

} // namespace mppasim::apps::microbench
