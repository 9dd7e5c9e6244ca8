// Has a kernel that asks its PE for counts, as PAPI does, keep a tally of what its code does.
#pragma once

#include "device_sim/abi/kernel_layout.h"
#include "device_sim/codegen/lower/schedule_kernel.h"

#include <llvm/IR/Instructions.h>

namespace mppasim::codegen {

/// The tally is added after the code has been scheduled, so it costs the PE nothing. It is each
/// work-item's own, and plain arithmetic, so the engines need know nothing of it.
class EventTally {
public:
  explicit EventTally(llvm::Function& kernel);

  [[nodiscard]] bool isWanted() const { return !questions_.empty(); }
  /// By `point`, the stretch has run up to cycle `end` of its schedule.
  void noteCycles(llvm::Instruction& point, const ScheduledStretch& scheduled, Cycles end);
  /// Adds the code, and gives each Primitive::AskPe the counts as further operands.
  void insert(const config::Device& device);

private:
  using Counts = std::array<std::uint64_t, abi::codeEventCount>;

  llvm::Function& kernel_;
  std::vector<llvm::CallInst*> questions_;
  std::vector<std::pair<llvm::Instruction*, Counts>> steps_;
  const ScheduledStretch* stretch_ = nullptr; ///< The one that was noted last.
  Cycles noted_ = 0;                          ///< Of that one.
};

} // namespace mppasim::codegen
