// What to run, and how the keys of a device file follow from the times.
#pragma once

#include "apps/microbench/device_text.h"
#include "apps/microbench/stopwatch.h"

#include <algorithm>
#include <cstddef>

namespace mppasim::apps::microbench {

constexpr double highestCost = 10'000;
constexpr double highestLatency = 10'000'000;

/// The cycles for which simple operations hold their slots. Other experiments take them off.
struct IssueCosts {
  double alu = 0;
  double memory = 0;
};

/// Slots, registers, widths, the pipeline, instruction costs, math prices and the compiler's
/// traits.
IssueCosts measureCore(Stopwatch& watch, DeviceText& file);
/// PEs, launches, groups and barriers. Gives the PEs of a unit.
std::size_t measureDispatch(Stopwatch& watch, DeviceText& file, IssueCosts issue);
/// The memory system, its latencies and the bandwidths. Gives whether stores are written through
/// to a second level.
bool measureMemory(Stopwatch& watch, DeviceText& file, IssueCosts issue);
/// What PEs cost each other at banks and at the words of atomics.
void measureContention(Stopwatch& watch, DeviceText& file, std::size_t pes, bool storesReachLevel2);

/// The last number from 1 to `most` for which `holds`, which is taken to hold for 1.
std::size_t largestWhere(std::size_t most, auto holds) {
  std::size_t good = 1;
  std::size_t bad = most + 1;
  while (good + 1 < bad) {
    // Large trials are slow, so it starts by doubling.
    const std::size_t trial = bad > most ? std::min(2 * good, most) : good + (bad - good) / 2;
    (holds(trial) ? good : bad) = trial;
  }
  return good;
}

} // namespace mppasim::apps::microbench
