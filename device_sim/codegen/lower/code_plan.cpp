#include "device_sim/codegen/lower/code_plan.h"

#include "device_sim/codegen/lower/ops.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/TargetParser/Triple.h>

namespace mppasim::codegen {

using namespace llvm;

bool runsAlone(const Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return true;
  if (!isa<CallInst>(instruction) || isa<IntrinsicInst>(instruction) || opOf(instruction))
    return false;
  const Primitive primitive = primitiveOf(instruction);
  return primitive == Primitive::Sleef ||
         (primitive != Primitive::Check && instruction.mayHaveSideEffects());
}

CodePlan::CodePlan(Function& kernel, const config::CompilerTraits& traits)
    : traits_(traits), dominators_(kernel), loops_(dominators_) {
  if (traits.usesHardwareLoops || traits.pipelinesLoops)
    findCountedLoops(kernel);
  if (traits.combines)
    reduceStrength(kernel);
  findComputed(kernel);
}

void CodePlan::findCountedLoops(Function& kernel) {
  const TargetLibraryInfoImpl noLibrary{Triple(kernel.getParent()->getTargetTriple())};
  TargetLibraryInfo library(noLibrary);
  AssumptionCache assumptions(kernel);
  ScalarEvolution evolution(kernel, library, assumptions, dominators_, loops_);
  const auto hasCall = [](const BasicBlock* block) { return any_of(*block, runsAlone); };
  for (const Loop* loop : loops_.getLoopsInPreorder())
    if (loop->isInnermost() && loop->getExitingBlock() == loop->getLoopLatch() &&
        none_of(loop->blocks(), hasCall) && evolution.hasLoopInvariantBackedgeTakenCount(loop))
      counted_.insert(loop);
}

/// Of the accesses that differ by constants, the first one's pointer serves all that it dominates.
void CodePlan::reduceStrength(Function& kernel) {
  forms_.emplace(kernel, loops_);
  std::map<LinearForm::Terms, const Value*> bases;
  for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel)) {
    for (const Instruction& instruction : *block) {
      const Value* pointer = getLoadStorePointerOperand(&instruction);
      if (!pointer)
        continue;
      const LinearForm form = forms_->of(*pointer);
      const Value*& base = bases[form.terms];
      if (!base || !dominators_.dominates(base, &instruction))
        base = pointer;
      const auto offset = static_cast<std::int64_t>(form.constant - forms_->of(*base).constant);
      addresses_[&instruction] = {base, offset};
      if (offset != 0)
        sharedBases_.insert(base);
      makeCounter(*base);
    }
  }
}

void CodePlan::makeCounter(const Value& value) {
  if (!forms_->advancesEvenly(value) || isa<PHINode>(value) || !counters_.insert(&value).second)
    return;
  const auto& instruction = cast<Instruction>(value);
  countersByLoop_[loops_.getLoopFor(instruction.getParent())].push_back(&instruction);
}

void CodePlan::findComputed(const Function& kernel) {
  SmallVector<const Instruction*> worklist;
  const auto need = [&](const Value* value) {
    if (const auto* instruction = dyn_cast<Instruction>(value))
      if (computed_.insert(instruction).second)
        worklist.push_back(instruction);
  };
  for (const Instruction& instruction : instructions(kernel))
    if (instruction.mayHaveSideEffects() || instruction.isTerminator() ||
        isa<LoadInst>(instruction))
      need(&instruction);

  while (!worklist.empty()) {
    const Instruction& instruction = *worklist.pop_back_val();
    if (forms_ && instruction.getOpcode() == Instruction::Mul)
      makeCounter(instruction);
    for_each(operandsOf(instruction), need);
    // A counter's first value is worked out before its loop.
    if (isCounter(instruction))
      for (const auto& term : forms_->of(instruction).terms)
        if (loops_.getLoopFor(instruction.getParent())->isLoopInvariant(term.first))
          need(term.first);
  }
}

bool CodePlan::endsHardwareLoop(const Instruction& instruction) const {
  if (!traits_.usesHardwareLoops || !instruction.isTerminator())
    return false;
  const Loop* loop = loops_.getLoopFor(instruction.getParent());
  return loop && isCounted(*loop) && loop->getLoopLatch() == instruction.getParent();
}

ArrayRef<const Instruction*> CodePlan::countersOf(const Loop& loop) const {
  const auto found = countersByLoop_.find(&loop);
  if (found == countersByLoop_.end())
    return {};
  return found->second;
}

Address CodePlan::addressOf(const Instruction& access) const {
  const auto found = addresses_.find(&access);
  return found == addresses_.end() ? Address{getLoadStorePointerOperand(&access)} : found->second;
}

bool CodePlan::mayFeedLaterIteration(const StoreInst& store, const LoadInst& load) const {
  const Address written = addressOf(store);
  const Address read = addressOf(load);
  const Loop* loop = loops_.getLoopFor(store.getParent());
  if (!loop || !forms_ || written.base != read.base || !forms_->advancesEvenly(*written.base))
    return true;
  const std::optional<std::int64_t> stride = forms_->strideOf(*written.base, *loop);
  if (!stride)
    return written.offset != read.offset;
  // The next iteration's load must be past the store already.
  const auto sizeOf = [&](Type* type) -> __int128_t {
    return store.getDataLayout().getTypeStoreSize(type).getFixedValue();
  };
  const __int128_t next = __int128_t{read.offset} + *stride;
  return *stride > 0 ? next < written.offset + sizeOf(store.getValueOperand()->getType())
                     : next + sizeOf(load.getType()) > written.offset;
}

SmallVector<const Value*, 4> CodePlan::operandsOf(const Instruction& instruction) const {
  if (isCounter(instruction) || endsHardwareLoop(instruction))
    return {};
  if (const auto* store = dyn_cast<StoreInst>(&instruction))
    return {store->getValueOperand(), addressOf(instruction).base};
  if (isa<LoadInst>(instruction))
    return {addressOf(instruction).base};
  return SmallVector<const Value*, 4>(instruction.operand_values());
}

} // namespace mppasim::codegen
