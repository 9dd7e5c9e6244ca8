// Passes a unit's calls of `enqueue_kernel` and the functions on events to the OpenCL runtime.
#pragma once

#include "device_sim/exec/unit_memory.h"
#include "device_sim/model/unit_clock.h"

namespace mppasim::exec {

class DeviceEnqueue {
public:
  DeviceEnqueue(const LaunchPlan& plan, const UnitMemory& memory, model::UnitClock& clock)
      : plan_(plan), memory_(memory), clock_(clock) {}

  void serve(const Wave& wave, std::uint32_t site, abi::LaneMask mask, unsigned unit);
  /// For a unit that spins, perhaps on a child's work: runs the child kernels that can start.
  void awaitChildren();

private:
  const LaunchPlan& plan_;
  const UnitMemory& memory_;
  model::UnitClock& clock_;
};

} // namespace mppasim::exec
