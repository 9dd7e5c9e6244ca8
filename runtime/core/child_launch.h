// Makes a launch of the block that a work-item enqueues.
#pragma once

#include "device_sim/abi/device_runtime.h"
#include "runtime/core/kernel_launch.h"

namespace mppasim::core {

/// An Error may carry these.
using enum abi::EnqueueStatus;

/// Throws an Error with the reason if the request can't be run.
KernelLaunch launchOfBlock(const KernelLaunch& parent, const abi::Caller& caller,
                           const abi::ChildRequest& request);

} // namespace mppasim::core
