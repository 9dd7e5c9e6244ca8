// The schedules of all of a kernel's code on a PE.
#pragma once

#include "device_sim/codegen/lower/select_operations.h"
#include "device_sim/model/block_schedule.h"

#include <vector>

namespace mppasim::codegen {

struct ScheduledStretch {
  Stretch stretch;
  model::Block code; ///< With its spills.
  model::Schedule schedule;
  unsigned registersNeeded = 0;
  /// Of a preheader: setting up its loop, and filling and draining that loop's pipeline.
  Cycles loopEntry = 0;
  std::optional<Cycles> cyclesWithoutSpills; ///< If it has any.
};

/// Each block is in one stretch. The plan must be that of the kernel, whose loops are simplified.
std::vector<ScheduledStretch> scheduleKernel(llvm::Function& kernel, const CodePlan& plan,
                                             const config::Device& device);

} // namespace mppasim::codegen
