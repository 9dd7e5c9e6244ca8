// Makes a launch of the block that a work-item enqueues.
#pragma once

#include "device_sim/abi/device_runtime.h"
#include "runtime/core/kernel_launch.h"

namespace mppasim::core {

/// What `enqueue_kernel` returns, as OpenCL C's `CLK_` names have it. An Error may carry these.
enum EnqueueStatus : std::int16_t {
  EnqueueFailure = -101,
  InvalidQueue = -102,
  InvalidRange = -160,
  InvalidWaitList = -57,
  QueueFull = -161,
  InvalidLocalSize = -51,
  NoEventLeft = -100,
  OutOfResources = -5
};

/// Throws an Error with the reason if the request can't be run.
KernelLaunch launchOfBlock(const KernelLaunch& parent, const abi::Caller& caller,
                           const abi::ChildRequest& request);

} // namespace mppasim::core
