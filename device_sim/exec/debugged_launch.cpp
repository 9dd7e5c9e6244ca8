// The two kinds of code have different layouts, so a unit can't change from one to the other. The
// launch is cut in three instead: as many groups on each unit as come before the debugged one on
// its own, then that group alone, and then the rest. Each part starts with empty caches.
#include "device_sim/exec/debugged_launch.h"

#include <algorithm>

namespace mppasim::exec {
namespace {

/// How many of the chunk's groups come before `group`, if it is one of them.
std::optional<std::uint64_t> positionOf(const model::Extent& group, const model::Chunk& chunk) {
  std::uint64_t inBox = 0;
  for (std::size_t d = group.size(); d-- > 0;) {
    if (group[d] < chunk.begin[d] || group[d] >= chunk.end[d])
      return std::nullopt;
    inBox = inBox * (chunk.end[d] - chunk.begin[d]) + group[d] - chunk.begin[d];
  }
  return inBox - chunk.skipped < chunk.count ? std::optional(inBox - chunk.skipped) : std::nullopt;
}

/// Moves the chunk's first groups to `part`.
void take(model::Chunk& chunk, std::uint64_t groups, model::Dispatch& part) {
  groups = std::min(groups, chunk.count);
  if (groups != 0)
    part.chunks.push_back({chunk.unit, chunk.begin, chunk.end, chunk.skipped, groups});
  chunk.skipped += groups;
  chunk.count -= groups;
}

void append(results::LaunchResult& whole, results::LaunchResult part) {
  for (const model::UnitCost& more : part.cost.units) {
    model::UnitCost& unit = *std::ranges::find(whole.cost.units, more.unit, &model::UnitCost::unit);
    unit.total += more.total;
    unit.computing += more.computing;
  }
  whole.cost.counters += part.cost.counters;
  whole.printed += part.printed;
  whole.completed = part.completed;
  std::ranges::move(part.findings, std::back_inserter(whole.findings));
}

} // namespace

results::LaunchResult runDebuggedLaunch(const LaunchPlan& fast, const LaunchPlan& stepped,
                                        const abi::Launch& launch, HostShare host) {
  // The parts would wait for each other for ever.
  if (fast.kernel.mayWait)
    return runLaunch(stepped, launch, host);

  const model::Extent group = launch.range.groupOf(stepped.debuggedItem);
  model::Dispatch left = dispatchOf(launch, fast.device);
  const auto own = std::ranges::find_if(
      left.chunks, [&](const model::Chunk& chunk) { return positionOf(group, chunk).has_value(); });
  const std::uint64_t earlier = positionOf(group, *own).value_or(0);

  results::LaunchResult whole;
  whole.cost.takesFreeUnits = left.takesFreeUnits;
  model::Dispatch before;
  model::Dispatch debugged;
  model::Dispatch after;
  for (model::Chunk& chunk : left.chunks) {
    whole.cost.units.push_back({.unit = chunk.unit});
    take(chunk, earlier, before);
    take(chunk, &chunk == &*own ? 1 : 0, debugged);
    take(chunk, chunk.count, after);
  }
  append(whole, runGroups(fast, launch, std::move(before), host));
  append(whole, runGroups(stepped, launch, std::move(debugged), host));
  append(whole, runGroups(fast, launch, std::move(after), host));
  return whole;
}

} // namespace mppasim::exec
