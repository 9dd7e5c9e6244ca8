// What a kernel would take with less of what its trace has counted.
#pragma once

#include "device_sim/trace/file/trace_file.h"

namespace mppasim::tools {

/// For how long each resource is busy, in nanoseconds.
struct Demands {
  double computing = 0; ///< On the PE that has most to do.
  double stalls = 0;    ///< A PE's own waits, without its queue for the link.
  double linkIn = 0;
  double linkOut = 0;
  double ddr = 0;
};

/// What a cure takes away, summed over all PEs and launches.
struct Relief {
  double computeCycles = 0;
  double stallCycles = 0;
  double bytesIn = 0;
  double bytesOut = 0;
  bool overlaps = false; ///< Afterwards the traffic goes on while the PEs compute.

  Relief& operator+=(const Relief& other);
  [[nodiscard]] Relief times(double factor) const;
};

Demands demandsOf(const trace::Kernel& kernel);
Nanoseconds timeSaved(const trace::Kernel& kernel, const Relief& relief);

} // namespace mppasim::tools
