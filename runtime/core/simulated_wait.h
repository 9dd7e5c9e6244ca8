// With `--host-clock simulated`, puts the simulated time of a call on the program's clocks.
#pragma once

#include "device_sim/support/host_clock.h"
#include "runtime/core/simulator.h"

namespace mppasim::core {

/// While it lives, the program's clocks follow the host's simulated clock, and not real time.
class SimulatedWait {
public:
  explicit SimulatedWait(Simulator& simulator)
      : scheduler_(simulator.settings.simulatesHostClock ? &simulator.scheduler : nullptr) {
    if (scheduler_ != nullptr)
      mppasimBeginWait();
  }
  ~SimulatedWait() {
    if (scheduler_ != nullptr)
      mppasimEndWait(scheduler_->hostTime());
  }
  SimulatedWait(const SimulatedWait&) = delete;
  SimulatedWait& operator=(const SimulatedWait&) = delete;

private:
  Scheduler* scheduler_;
};

} // namespace mppasim::core
