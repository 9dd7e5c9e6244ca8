// Makes kernels from seeds, to compare the engines with each other and with another platform.
#pragma once

#include "tests/device_sim/exec/kernel_runner.h"

#include <cstdint>
#include <string>

namespace mppasim::test {

/// A call of a kernel with these parameters, whose contents depend on `seed`:
///
///     global uint* out          20 words for each work-item
///     global uint* spare        1 word for each work-item
///     global const uint* a, b   8256 words each; `b` may be a sub-buffer that overlaps `a`
///     global const uint* edge   n words
///     constant uint* table      256 words
///     global uint* counters     64 words
///     local uint* staged        16 words, or 1 for each work-item of a group if that is more
///     uint n                    about three quarters of the number of work-items
KernelCall standardCall(const std::string& kernel, const Range& range, std::uint32_t seed);

struct RandomKernel {
  std::string source; ///< All its names are its own, so several can share a program.
  KernelCall call;
};

/// The kernel has no race, and its arithmetic is exact, so it has one right result. `withFaults`
/// adds overruns, zero divisors and wild conversions, whose results only this device defines. A
/// seed gives the same kernel on every host.
RandomKernel randomKernel(std::uint32_t seed, unsigned largestGroup, bool withFaults = false);

} // namespace mppasim::test
