// Spreads a launch's units over the host's threads and gathers their results.
#pragma once

#include "device_sim/abi/launch.h"
#include "device_sim/exec/executor.h"
#include "device_sim/exec/launch_plan.h"
#include "device_sim/exec/stop_signal.h"
#include "device_sim/model/dispatch.h"

namespace mppasim::exec {

/// What a launch has of the host.
struct HostShare {
  Workers& workers;
  StopSignal& stop;
  const WaitHandler& onWaiting;
  bool isLikelyBrief = false; ///< If so, it starts on the calling thread alone.
  /// If set, it is asked at the start of each chunk, and may give a plan with faster code.
  std::function<const LaunchPlan&()> planForChunk;
};

model::Dispatch dispatchOf(const abi::Launch& launch, const config::Device& device);

// Only a worker may call these.
results::LaunchResult runGroups(const LaunchPlan& plan, const abi::Launch& launch,
                                model::Dispatch groups, const HostShare& host);
inline results::LaunchResult runLaunch(const LaunchPlan& plan, const abi::Launch& launch,
                                       const HostShare& host) {
  return runGroups(plan, launch, dispatchOf(launch, plan.device), host);
}

} // namespace mppasim::exec
