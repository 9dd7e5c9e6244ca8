// Where all of a kernel's time goes, and what bounds it.
#pragma once

#include "device_sim/trace/file/trace_file.h"

namespace mppasim::tools {

/// The first four add up to the kernel's time.
struct TimeParts {
  Nanoseconds launch = 0;
  Nanoseconds compute = 0;
  Nanoseconds imbalance = 0; ///< The PEs that have work wait for those that have more.
  Nanoseconds stalled = 0;
  Nanoseconds ddr = 0; ///< The part of `stalled` that comes after the last unit is done.
};

struct Bound {
  std::string_view name; ///< As in "latency".
  std::string reason;    ///< A sentence.
};

struct Breakdown {
  TimeParts parts;
  Bound bound;
  // These are 0 for an older trace, which lacks the kernel's code.
  std::uint64_t floatOperations = 0;
  double peakShare = 0;
  model::OperationMix mix{};
};

TimeParts partsOf(const trace::Kernel& kernel);
Breakdown breakdownOf(const trace::Kernel& kernel);

} // namespace mppasim::tools
