// Performs a unit's atomics, and accounts for their turns at a word and their trips to the DDR.
#pragma once

#include "device_sim/exec/unit_memory.h"
#include "device_sim/model/atomic_queues.h"
#include "device_sim/model/unit_clock.h"

namespace mppasim::exec {

/// Nothing in a launch can see a buffer that it only adds to, such as a histogram. So each unit
/// adds to zeros of its own there, which spares the host's locked instructions until `finish`.
class Atomics {
public:
  Atomics(const LaunchPlan& plan, const UnitMemory& memory, model::UnitClock& clock,
          model::Probes& probes);

  void serve(Wave& wave, std::uint32_t site, abi::LaneMask mask);
  /// Gives for how long the phase's atomics held the busiest word of local memory.
  Cycles endPhase() { return localQueues_.endPhase() * localHold_; }
  /// Adds the unit's sums to the buffers, gives its global atomics, and starts from zero again.
  model::GlobalAtomicQueues finish();

private:
  void serveIn(std::uint32_t region, Wave& wave, std::uint32_t site, abi::LaneMask mask);
  void joinQueues(std::uint32_t region, const Wave& wave, abi::LaneMask mask);

  const LaunchPlan& plan_;
  const UnitMemory& memory_;
  model::UnitClock& clock_;
  model::Probes& probes_;
  std::vector<std::vector<std::uint32_t>> sums_; ///< By region; empty where there are none.
  Cycles localHold_;
  model::LocalAtomicQueues localQueues_;
  model::GlobalAtomicQueues globalQueues_;
};

} // namespace mppasim::exec
