// The bound is found in two steps. The largest of four losses comes first: launches, idle PEs,
// stalls, and the computing itself. Then the schedules or the traffic say what is behind that one.
#include "tools/mppasim/report/analysis/breakdown.h"

#include "device_sim/config/memory_words.h"
#include "tools/mppasim/report/analysis/retiming.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mppasim::tools {
namespace {

/// A link or the DDR is the bound if it is busy for this part of the time.
constexpr double saturated = 0.7;
/// Latencies are the bound if they keep the busiest slots empty for this part of the cycles.
constexpr double latencyBound = 0.4;

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

Bound boundOfComputing(const trace::Kernel& kernel) {
  const trace::Code& code = kernel.code;
  if (code.blocks.empty())
    return {"issue", "The PEs compute for most of the time."};
  double spills = 0;
  double waits = 0;
  double overhead = 0;
  for (std::size_t index = 0; index < code.blocks.size(); ++index) {
    const model::BlockProfile& block = code.blocks[index];
    const model::Alternatives& other = block.alternatives;
    const double share = ratio(code.runs[index], kernel.computeCycles);
    overhead += share * static_cast<double>(block.overhead);
    spills += share * static_cast<double>(block.cycles - other.withoutSpills);
    waits += share * static_cast<double>(block.cycles - std::min(other.slots, block.cycles));
  }
  const double issue = 1 - waits - overhead;
  if (overhead > std::max(issue, waits))
    return {"latency",
            fmt::format("Barriers and the starts of work-items take {} of the PEs' cycles.",
                        percent(overhead))};
  if (spills >= std::max(issue - spills, waits))
    return {"spills", fmt::format("Spills take {} of the PEs' cycles.", percent(spills))};
  if (waits > latencyBound)
    return {"latency", fmt::format("For {} of their cycles the PEs wait for the results of their "
                                   "own operations.",
                                   percent(waits))};
  return {"issue",
          fmt::format("The PEs' busiest slots are taken for {} of their cycles.", percent(issue))};
}

Bound boundOfStalls(const trace::Kernel& kernel, const TimeParts& parts) {
  const Demands demands = demandsOf(kernel);
  const auto working = static_cast<double>(kernel.time - parts.launch);
  const double link = std::max(demands.linkIn, demands.linkOut);
  const std::string bytes = bytesText(kernel.counters.bytesIn + kernel.counters.bytesOut);
  if (demands.ddr >= link && (demands.ddr >= saturated * working || 2 * parts.ddr > parts.stalled))
    return {"ddr",
            fmt::format("The DDR needs {} for {}.", timeText(std::llround(demands.ddr)), bytes)};
  if (link >= saturated * working)
    return {"link", fmt::format("The units' links are busy for {} of the time, with {}.",
                                percent(link / working), bytes)};
  const trace::LineCost& cost = kernel.cost;
  const std::string stalled = percentText(parts.stalled, kernel.time);
  if (2 * kernel.localWait > parts.stalled)
    return {"cache", fmt::format("For {} of the time the PEs wait for local memory.",
                                 percentText(kernel.localWait, kernel.time))};
  const Cycles onAtomics = cost.globalAtomics * kernel.device.latencies.nocRoundTrip;
  if (onAtomics + kernel.copyStalls * kernel.pesInGroup >
      cost.stallCycles - std::min(onAtomics + kernel.copyStalls, cost.stallCycles))
    return {"link", fmt::format("For {} of the time the PEs wait for {} to cross the link.",
                                stalled, onAtomics > cost.copyWaitCycles ? "atomics" : "copies")};
  return {"cache", fmt::format("For {} of the time the PEs wait for memory, with {} {}.", stalled,
                               cost.faults(), config::memoryWords(kernel.device).pageFaults)};
}

Bound boundOf(const trace::Kernel& kernel, const TimeParts& parts) {
  const config::Device& device = kernel.device;
  const auto unstalled = static_cast<double>(parts.compute + parts.imbalance);
  const double onAllPes = std::min(1e3 * static_cast<double>(kernel.computeCycles) /
                                       device.clockMhz / device.computeUnits / device.pesPerUnit,
                                   unstalled);
  const double idle = unstalled - onAllPes;
  const auto stalled = static_cast<double>(parts.stalled);
  if (static_cast<double>(parts.launch) >= std::max({onAllPes, idle, stalled}))
    return {"launch", fmt::format("Starting {} takes {} of the time.",
                                  counted(kernel.launches, "launch", "launches"),
                                  percentText(parts.launch, kernel.time))};
  if (stalled >= std::max(onAllPes, idle))
    return boundOfStalls(kernel, parts);
  if (idle > onAllPes)
    return {"idle", fmt::format("On average {:.1f} of the chip's {} PEs have work.",
                                onAllPes / unstalled * device.computeUnits * device.pesPerUnit,
                                device.computeUnits * device.pesPerUnit)};
  return boundOfComputing(kernel);
}

} // namespace

TimeParts partsOf(const trace::Kernel& kernel) {
  const Nanoseconds stalled = std::min(kernel.stalled, kernel.time);
  const Nanoseconds launch =
      std::min(kernel.launches * kernel.device.latencies.launch, kernel.time - stalled);
  return {.launch = launch,
          .compute = kernel.compute,
          .imbalance = kernel.time - stalled - launch - kernel.compute,
          .stalled = stalled,
          .ddr = kernel.ddrWait};
}

Breakdown breakdownOf(const trace::Kernel& kernel) {
  Breakdown breakdown{.parts = partsOf(kernel)};
  breakdown.bound = boundOf(kernel, breakdown.parts);
  const trace::Code& code = kernel.code;
  for (std::size_t block = 0; block < code.blocks.size(); ++block) {
    breakdown.floatOperations += code.runs[block] * code.blocks[block].floatOperations;
    for (std::size_t kind = 0; kind < breakdown.mix.size(); ++kind)
      breakdown.mix.at(kind) += code.runs[block] * code.blocks[block].mix.at(kind);
  }
  breakdown.peakShare = std::min(1e9 * ratio(breakdown.floatOperations, kernel.time) /
                                     model::peakFloatOperations(kernel.device),
                                 1.0);
  return breakdown;
}

} // namespace mppasim::tools
