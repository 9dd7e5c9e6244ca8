// Runs a kernel of the host's and all that it enqueues, at any depth.
#pragma once

#include "runtime/core/event.h"
#include "runtime/core/kernel_launch.h"

namespace mppasim::core {

/// The queues on the device that a launch's kernels may use.
struct DeviceQueues {
  Ref<Queue> standard; ///< What `get_default_queue` gives, if anything.
  std::vector<Ref<Queue>> arguments;
};

/// A child runs on the host once its parent has ended, or while its parent spins. In simulated time
/// it starts as early as its flag, its wait list and the free units allow. Throws if a command
/// fails, never starts or is nested too deeply.
CommandTimes runLaunchTree(KernelLaunch root, const DeviceQueues& queues, const LaunchSlot& slot,
                           const exec::WaitHandler& onWaiting);

} // namespace mppasim::core
