// Spreads a launch's units over the host's threads and gathers their results.
#pragma once

#include "device_sim/abi/launch.h"
#include "device_sim/exec/launch_plan.h"
#include "device_sim/exec/stop_signal.h"
#include "device_sim/exec/thread_pool.h"
#include "device_sim/results/launch_result.h"

namespace mppasim::exec {

/// Waking another thread gains nothing for a launch that is shorter than this.
constexpr std::chrono::microseconds briefLaunch{40};

/// A launch that is likely to be brief starts on the calling thread alone.
results::LaunchResult runLaunch(const LaunchPlan& plan, const abi::Launch& launch, StopSignal& stop,
                                ThreadPool& pool, unsigned threads, bool isLikelyBrief);

} // namespace mppasim::exec
