// Estimates energy from a board's static power and the costs of what it did.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/launch_cost.h"
#include "device_sim/model/nd_range.h"

#include <algorithm>

namespace mppasim::model {

/// All that takes energy, summed over the boards.
struct Activity {
  Cycles peCycles = 0;
  Bytes unitBytes = 0;     ///< Between the units and the DDR.
  Bytes ddrBytes = 0;      ///< Read and written by copies and fills.
  Bytes hostLinkBytes = 0; ///< Between the host and a DDR.
  Bytes migratedBytes = 0; ///< The part of those that took buffers from board to board.
  Nanoseconds elapsed = 0; ///< From the start of the run to the end of this activity.

  /// Adds what happened on the same clock.
  void merge(const Activity& other) {
    peCycles += other.peCycles;
    unitBytes += other.unitBytes;
    ddrBytes += other.ddrBytes;
    hostLinkBytes += other.hostLinkBytes;
    migratedBytes += other.migratedBytes;
    elapsed = std::max(elapsed, other.elapsed);
  }
  /// Adds what happened afterwards, on a clock of its own.
  void append(Activity later) {
    later.elapsed += elapsed;
    merge(later);
  }
};

/// A PE that is ahead of the others spins at the barrier; one that waits for memory rests.
inline Cycles busyPeCycles(const config::Device& device, const NdRange& range,
                           const LaunchCost& cost) {
  const std::uint64_t pes = std::min<std::uint64_t>(volume(range.local), device.pesPerGroup());
  Cycles cycles = cost.counters.pageFaults * device.latencies.faultTrap;
  for (const UnitCost& unit : cost.units)
    cycles += pes * unit.groupsAtOnce * unit.computing;
  return cycles;
}

using Joules = double;

struct Energy {
  Joules staticPart = 0;
  Joules compute = 0;
  Joules memory = 0; ///< The DDR and the units' links.
  Joules hostLink = 0;

  [[nodiscard]] Joules dynamic() const { return compute + memory + hostLink; }
  [[nodiscard]] Joules total() const { return staticPart + dynamic(); }
};

/// Every board draws its static power all the time, whether it is used or not.
inline Energy energyOf(const config::Device& device, const Activity& activity) {
  const auto joules = [](std::uint64_t count, Picojoules each) {
    return static_cast<double>(count) * static_cast<double>(each) / 1e12;
  };
  const config::EnergyCosts& costs = device.energy;
  const Bytes inDdr = activity.unitBytes + activity.ddrBytes + activity.hostLinkBytes;
  // A milliwatt is a picojoule each nanosecond.
  return {.staticPart = joules(activity.elapsed, device.boards * costs.staticMilliwatts),
          .compute = joules(activity.peCycles, costs.peCycle),
          .memory = joules(activity.unitBytes, costs.linkByte) + joules(inDdr, costs.ddrByte),
          .hostLink = joules(activity.hostLinkBytes, costs.hostLinkByte)};
}

} // namespace mppasim::model
