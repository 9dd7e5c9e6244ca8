// Runs a launch at full speed, but for the group that a debugger follows.
#pragma once

#include "device_sim/exec/run_launch.h"

namespace mppasim::exec {

/// Both plans are of `launch`. `stepped` has the code for the debugger, and names its work-item.
results::LaunchResult runDebuggedLaunch(const LaunchPlan& fast, const LaunchPlan& stepped,
                                        const abi::Launch& launch, HostShare host);

} // namespace mppasim::exec
