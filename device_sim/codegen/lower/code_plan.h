// What the device's own compiler would make of a kernel's loops and addresses. The IR stays as it
// is, since it decides results and counts: the plan only says which of it costs time.
#pragma once

#include "device_sim/codegen/lower/linear_forms.h"
#include "device_sim/config/device.h"

#include <llvm/IR/Dominators.h>

namespace mppasim::codegen {

/// Where a load or store goes.
struct Address {
  /// The access adds `offset` to this. Accesses with the same base can be told apart.
  const llvm::Value* base = nullptr;
  std::int64_t offset = 0;
};

/// Whether the instruction is a call on the device, which nothing overlaps with.
bool runsAlone(const llvm::Instruction& instruction);

class CodePlan {
public:
  CodePlan(llvm::Function& kernel, const config::CompilerTraits& traits);

  [[nodiscard]] const llvm::LoopInfo& loops() const { return loops_; }
  [[nodiscard]] const llvm::DominatorTree& dominators() const { return dominators_; }

  /// An innermost loop without calls that knows its number of iterations on entry.
  [[nodiscard]] bool isCounted(const llvm::Loop& loop) const { return counted_.contains(&loop); }
  /// Whether the hardware's loop counter takes the place of this branch.
  [[nodiscard]] bool endsHardwareLoop(const llvm::Instruction& instruction) const;

  /// Strength reduction keeps these in registers of their own, and adds a step to each in the
  /// latch.
  [[nodiscard]] llvm::ArrayRef<const llvm::Instruction*> countersOf(const llvm::Loop& loop) const;
  [[nodiscard]] bool isCounter(const llvm::Value& value) const {
    return counters_.contains(&value);
  }

  [[nodiscard]] Address addressOf(const llvm::Instruction& access) const;
  /// Whether accesses add different offsets to it, so that it needs a register.
  [[nodiscard]] bool isSharedBase(const llvm::Value& value) const {
    return sharedBases_.contains(&value);
  }
  /// Whether a load in a later iteration of their loop may read what the store writes.
  [[nodiscard]] bool mayFeedLaterIteration(const llvm::StoreInst& store,
                                           const llvm::LoadInst& load) const;

  /// False for what only served an address or a loop's test that is now had more cheaply.
  [[nodiscard]] bool isComputed(const llvm::Instruction& instruction) const {
    return computed_.contains(&instruction);
  }
  /// The values that the device's code for it reads.
  [[nodiscard]] llvm::SmallVector<const llvm::Value*, 4>
  operandsOf(const llvm::Instruction& instruction) const;

private:
  void findCountedLoops(llvm::Function& kernel);
  void reduceStrength(llvm::Function& kernel);
  void makeCounter(const llvm::Value& value);
  void findComputed(const llvm::Function& kernel);

  config::CompilerTraits traits_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::optional<LinearForms> forms_;
  llvm::DenseSet<const llvm::Loop*> counted_;
  llvm::DenseSet<const llvm::Value*> counters_;
  llvm::DenseMap<const llvm::Loop*, llvm::SmallVector<const llvm::Instruction*>> countersByLoop_;
  llvm::DenseMap<const llvm::Instruction*, Address> addresses_;
  llvm::DenseSet<const llvm::Value*> sharedBases_;
  llvm::DenseSet<const llvm::Instruction*> computed_;
};

} // namespace mppasim::codegen
