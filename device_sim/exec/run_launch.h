// Spreads a launch's units over the host's threads and gathers their results.
#pragma once

#include "device_sim/abi/launch.h"
#include "device_sim/exec/executor.h"
#include "device_sim/exec/launch_plan.h"
#include "device_sim/exec/stop_signal.h"

namespace mppasim::exec {

/// What a launch has of the host.
struct HostShare {
  Workers& workers;
  StopSignal& stop;
  const WaitHandler& onWaiting;
  bool isLikelyBrief = false; ///< If so, it starts on the calling thread alone.
};

/// Only a worker may call this.
results::LaunchResult runLaunch(const LaunchPlan& plan, const abi::Launch& launch, HostShare host);

} // namespace mppasim::exec
