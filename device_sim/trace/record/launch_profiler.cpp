#include "device_sim/trace/record/launch_profiler.h"

namespace mppasim::trace {

void LaunchProfiler::begin(const model::ProbedLaunch& launch, std::size_t chunks) {
  launch_ = launch;
  accesses_.clear();
  blockRuns_.clear();
  pes_.assign(chunks * launch.pes, {});
}

model::UnitProbe& LaunchProfiler::probeFor(std::size_t chunk, const model::UnitClock& clock) {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty())
    idle_.push_back(units_.emplace_back(std::make_unique<UnitProfiler>(*this)).get());
  UnitProfiler& unit = *idle_.back();
  idle_.pop_back();
  unit.start(chunk, clock);
  return unit;
}

void LaunchProfiler::collect(UnitProfiler& unit) {
  for (unsigned pe = 0; pe < launch_.pes; ++pe)
    pes_[unit.chunk() * launch_.pes + pe] = unit.costOf(pe);

  const std::scoped_lock lock(mutex_);
  for (const AccessCost& own : unit.accesses()) {
    AccessCost& sum = accesses_.try_emplace(own.access, AccessCost{own.access}).first->second;
    sum.cost += own.cost;
    if (launch_.sites[own.access.site].isIndirect)
      sum.cost.indirectFaults = sum.cost.faults();
    sum.writes |= own.writes;
  }
  for (const auto& [block, times] : unit.blockRuns())
    blockRuns_[block] += times;
  idle_.push_back(&unit);
}

} // namespace mppasim::trace
