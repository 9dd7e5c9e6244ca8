// Gives each loop an Op::BackEdge, at which the engine can step in, and finds the wait loops.
//
// A wait loop spins until another work-item acts, as `while (atomic_xchg(lock, 1));` does. It can't
// run in lockstep, and on the fibers engine it must yield at every iteration. A loop counts as one
// if a volatile or atomic read of shared memory (a *poll*) decides a branch in it. These forms end
// whatever the others do, and so are excepted: a trip count that is fixed on entry, a
// compare-and-swap that retries with a fresh value or address, tickets drawn from a counter, and a
// poll of local memory in a loop with a barrier.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/TargetParser/Triple.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// The address, if the instruction may see what another work-item writes in the meantime.
const Value* polledAddress(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return load->isSimple() || load->getPointerAddressSpace() == PrivateSpace
               ? nullptr
               : load->getPointerOperand();
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return instruction.getOperand(0);
  return nullptr;
}

class WaitAnalysis {
public:
  WaitAnalysis(const Loop& loop, const DominatorTree& dominators)
      : loop_(loop), dominators_(dominators) {
    for (const BasicBlock* block : loop.blocks()) {
      for (const Instruction& instruction : *block) {
        if (polledAddress(instruction))
          polls_.push_back(&instruction);
        if (primitiveOf(instruction) == Primitive::Barrier && runsInEveryIteration(instruction))
          hasBarrier_ = true;
      }
    }
  }

  [[nodiscard]] bool mayWait() const {
    return any_of(polls_, [&](const Instruction* poll) {
      return !makesProgress(*poll) && decidesBranch(*poll);
    });
  }

private:
  [[nodiscard]] bool runsInEveryIteration(const Instruction& instruction) const {
    return dominators_.dominates(instruction.getParent(), loop_.getLoopLatch());
  }

  /// A compare-and-swap that retries with a fresh value, or probes another address.
  [[nodiscard]] bool isRetry(const Instruction& instruction) const {
    const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
    return swap && runsInEveryIteration(*swap) &&
           (!loop_.isLoopInvariant(swap->getCompareOperand()) || advances(*swap->getOperand(0)));
  }

  /// Whether the value is computed from one of this loop's own variables.
  [[nodiscard]] bool advances(const Value& value, unsigned depth = 0) const {
    const auto* instruction = dyn_cast<Instruction>(&value);
    if (!instruction || !loop_.contains(instruction) || depth > 6)
      return false;
    if (isa<PHINode>(instruction))
      return instruction->getParent() == loop_.getHeader();
    return any_of(instruction->operands(),
                  [&](const Use& operand) { return advances(*operand, depth + 1); });
  }

  [[nodiscard]] bool makesProgress(const Instruction& poll) const {
    const Value* address = polledAddress(poll);
    if (hasBarrier_ && address->getType()->getPointerAddressSpace() == LocalSpace)
      return true;
    const auto sameAddress = make_filter_range(
        polls_, [&](const Instruction* other) { return polledAddress(*other) == address; });
    if (any_of(sameAddress, [&](const Instruction* other) { return isRetry(*other); }))
      return true;

    // Taking tickets from a counter. A semaphore differs in that it also puts them back.
    const auto* update = dyn_cast<AtomicRMWInst>(&poll);
    if (!update || !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()))
      return false;
    const auto* step = dyn_cast<ConstantInt>(update->getValOperand());
    return step && !step->isZero() && hasSingleElement(sameAddress);
  }

  [[nodiscard]] bool decidesBranch(const Instruction& poll) const {
    SmallPtrSet<const Instruction*, 16> seen;
    SmallVector<const Instruction*> worklist{&poll};
    while (!worklist.empty()) {
      for (const User* user : worklist.pop_back_val()->users()) {
        const auto* instruction = cast<Instruction>(user);
        if (!loop_.contains(instruction) || !seen.insert(instruction).second)
          continue;
        // What goes to private memory may be loaded again and decide one.
        const auto* store = dyn_cast<StoreInst>(instruction);
        if (isa<BranchInst>(instruction) ||
            (store && store->getPointerAddressSpace() == PrivateSpace))
          return true;
        worklist.push_back(instruction);
      }
    }
    return false;
  }

  const Loop& loop_;
  const DominatorTree& dominators_;
  SmallVector<const Instruction*> polls_;
  bool hasBarrier_ = false;
};

} // namespace

void markLoops(Function& kernel, KernelLayout& layout) {
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl noLibrary{Triple(kernel.getParent()->getTargetTriple())};
  TargetLibraryInfo library(noLibrary);
  AssumptionCache assumptions(kernel);
  ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);

  for (const Loop* loop : loops.getLoopsInPreorder()) {
    assert(loop->isLoopSimplifyForm());
    const bool waits = WaitAnalysis(*loop, dominators).mayWait() &&
                       !evolution.hasLoopInvariantBackedgeTakenCount(loop);
    Instruction* backEdge = loop->getLoopLatch()->getTerminator();
    IRBuilder<> builder(backEdge);
    const Site site{.kind = waits ? SiteKind::WaitLoop : SiteKind::Loop};
    createOp(builder, Op::BackEdge, builder.getVoidTy(), {addSite(layout, site, *backEdge)});
    if (waits && !layout.waitLoop)
      layout.waitLoop = layout.sites.back().source;
  }
}

} // namespace mppasim::codegen
