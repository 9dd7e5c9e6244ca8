// What comes out of a kernel launch.
#pragma once

#include "device_sim/model/launch_cost.h"
#include "device_sim/results/finding.h"

#include <string>
#include <vector>

namespace mppasim::results {

/// What crosses the host link during a launch.
struct HostTraffic {
  Bytes toDevice = 0;
  Bytes toHost = 0;
};

struct LaunchResult {
  model::LaunchCost cost;
  HostTraffic hostTraffic;
  unsigned registersNeeded = 0;
  std::vector<Finding> findings; ///< At most one of a kind for each source line.
  std::string printed;           ///< The output of `printf`.
  bool completed = true;         ///< False after a timeout or `Executor::cancel`.
  bool leftLockstep = false;     ///< It ran on quick code for the fibers engine instead.
};

} // namespace mppasim::results
