// Turns a kernel and an index space into a command.
#pragma once

#include "runtime/core/event.h"
#include "runtime/core/kernel.h"

namespace mppasim::core {

/// The work-group for a host that leaves the choice open: one that divides `global`, gives no PE a
/// second work-item, and keeps `units` compute units as busy as it can.
model::Extent chooseGroupSize(const config::Device& chip, const model::Extent& global,
                              std::size_t units);

// These throw if no launch can have the range: the first for its global part, then for its groups.
void requireValidSizes(const model::NdRange& range);
void requireValidGroups(const Device& device, const model::NdRange& range,
                        const compiler::KernelInfo& kernel);

/// Takes the kernel's arguments as they are now. Throws if the device can't run the launch.
Work launchWork(Device& device, const Kernel& kernel, const model::NdRange& range);

} // namespace mppasim::core
