// A launch takes at least as long as its busiest resource, and about as long as all of them
// together if they never work at once. The real launch shows where between the two it lies. With a
// cause removed both ends move, and the launch is taken to keep its place between them.
#include "tools/mppasim/report/analysis/retiming.h"

#include "tools/mppasim/report/analysis/breakdown.h"
#include "tools/mppasim/text/figures.h"

#include <algorithm>

namespace mppasim::tools {
namespace {

double shortestTime(const Demands& it) {
  return std::max({it.computing + it.stalls, it.linkIn, it.linkOut, it.ddr});
}

double longestTime(const Demands& it) {
  return std::max(it.computing + std::max(it.stalls, it.linkIn + it.linkOut), it.ddr);
}

double partLeft(double removed, std::uint64_t whole) {
  return whole == 0 ? 1 : std::max(1 - removed / static_cast<double>(whole), 0.0);
}

/// With the PEs that a copy holds up.
Cycles allStallCycles(const trace::Kernel& kernel) {
  return kernel.cost.stallCycles + (kernel.pesInGroup - 1) * kernel.copyStalls;
}

} // namespace

Relief& Relief::operator+=(const Relief& other) {
  computeCycles += other.computeCycles;
  stallCycles += other.stallCycles;
  bytesIn += other.bytesIn;
  bytesOut += other.bytesOut;
  overlaps |= other.overlaps;
  return *this;
}

Relief Relief::times(double factor) const {
  return {factor * computeCycles, factor * stallCycles, factor * bytesIn, factor * bytesOut,
          overlaps};
}

Demands demandsOf(const trace::Kernel& kernel) {
  const config::Device& device = kernel.device;
  const model::Counters& counters = kernel.counters;
  const TimeParts parts = partsOf(kernel);
  const double units = std::max(ratio(kernel.unitLaunches, kernel.launches), 1.0);
  const double nsPerByte =
      1e3 / units / static_cast<double>(device.bandwidths.linkPerCycle * device.clockMhz);
  const double stalls =
      static_cast<double>(parts.compute) * ratio(allStallCycles(kernel), kernel.computeCycles);
  return {.computing = static_cast<double>(parts.compute + parts.imbalance),
          .stalls = std::min(stalls, static_cast<double>(parts.stalled)),
          .linkIn = nsPerByte * static_cast<double>(counters.bytesIn),
          .linkOut = nsPerByte * static_cast<double>(counters.bytesOut),
          .ddr = 1e9 * ratio(counters.bytesIn + counters.bytesOut, device.bandwidths.ddrPerSecond)};
}

Nanoseconds timeSaved(const trace::Kernel& kernel, const Relief& relief) {
  const model::Counters& counters = kernel.counters;
  const Demands before = demandsOf(kernel);
  const double stallsLeft = partLeft(relief.stallCycles, allStallCycles(kernel));
  const Demands after{.computing =
                          before.computing * partLeft(relief.computeCycles, kernel.computeCycles),
                      .stalls = before.stalls * stallsLeft,
                      .linkIn = before.linkIn * partLeft(relief.bytesIn, counters.bytesIn),
                      .linkOut = before.linkOut * partLeft(relief.bytesOut, counters.bytesOut),
                      .ddr = before.ddr * partLeft(relief.bytesIn + relief.bytesOut,
                                                   counters.bytesIn + counters.bytesOut)};

  const auto working = static_cast<double>(kernel.time - partsOf(kernel).launch);
  const double span = longestTime(before) - shortestTime(before);
  const double place = relief.overlaps || span <= 0
                           ? 0
                           : std::clamp((working - shortestTime(before)) / span, 0.0, 1.0);
  // Queues at banks and misses in outer levels have no count of their own. They go with the stalls.
  const double others =
      std::max(working - std::max(longestTime(before), shortestTime(before)), 0.0);
  const double cured = shortestTime(after) + others * stallsLeft +
                       place * std::max(longestTime(after) - shortestTime(after), 0.0);
  return static_cast<Nanoseconds>(std::max(working - cured, 0.0));
}

} // namespace mppasim::tools
