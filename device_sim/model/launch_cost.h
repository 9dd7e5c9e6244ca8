// What a launch costs, before it has a place on a board's timeline.
#pragma once

#include "device_sim/config/device.h"

#include <cstdint>
#include <vector>

namespace mppasim::model {

struct Counters {
  std::uint64_t pageFaults = 0;
  std::uint64_t writeBacks = 0;
  std::uint64_t prefetches = 0;
  std::uint64_t globalAtomics = 0;
  Bytes bytesIn = 0;  ///< From DDR to the units: pages, async copies and atomics.
  Bytes bytesOut = 0; ///< From the units to DDR.

  Counters& operator+=(const Counters& other) {
    pageFaults += other.pageFaults;
    writeBacks += other.writeBacks;
    prefetches += other.prefetches;
    globalAtomics += other.globalAtomics;
    bytesIn += other.bytesIn;
    bytesOut += other.bytesOut;
    return *this;
  }
  bool operator==(const Counters&) const = default;
};

/// One compute unit's share of a launch.
struct UnitCost {
  /// The unit that the dispatch rule names, unless the launch is small enough for any free unit.
  unsigned unit = 0;
  Cycles total = 0;
  Cycles computing = 0; ///< What `total` would be if memory never made a PE wait.

  bool operator==(const UnitCost&) const = default;
};

struct LaunchCost {
  Counters counters;
  std::vector<UnitCost> units; ///< Only those with work.
  bool takesFreeUnits = false;

  bool operator==(const LaunchCost&) const = default;
};

} // namespace mppasim::model
