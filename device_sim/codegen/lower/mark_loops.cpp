// Gives each loop an Op::BackEdge, at which the engine can stop it, and makes sure that no loop
// holds up a work-item that it may be waiting for.
//
// The code can't tell a spin lock from a compare-and-swap that retries, or from a long search with
// a rare atomic in it, so this doesn't try. Every loop yields to the other work-items after each
// few iterations, unless it provably ends whatever they do. There are two proofs: nothing in it
// can see their writes without a data race, or its exits depend on no memory.
//
// The iterations are counted from the loop's entry. So all lanes in the loop agree on the count,
// and a work-item yields at the same points on both engines. That keeps the order of the accesses
// of work-items that share a PE, and so the counts, the same. This pass comes after the charging
// of cycles, since the counter is no part of the kernel.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// A wave whose lanes all retry a compare-and-swap on one word is through well before this.
constexpr std::uint32_t iterationsPerYield = 2 * laneCount;

/// Whether the instruction reads what other work-items write meanwhile, or lets plain loads do so.
bool isPoll(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return !load->isSimple() && load->getPointerAddressSpace() != PrivateSpace;
  if (primitiveOf(instruction) == Primitive::Barrier) {
    // The group's own work-items have all arrived, so only global memory can bring news.
    const auto* fences = dyn_cast<ConstantInt>(instruction.getOperand(0));
    return !fences || (fences->getZExtValue() & GlobalFence) != 0;
  }
  return isa<FenceInst>(instruction) ||
         (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) && !instruction.use_empty());
}

SmallVector<Instruction*> pollsIn(const Loop& loop) {
  SmallVector<Instruction*> polls;
  for (BasicBlock* block : loop.blocks())
    append_range(polls, make_pointer_range(make_filter_range(*block, isPoll)));
  return polls;
}

/// Whether each exit is tested in every iteration, on values that only arithmetic has changed.
bool exitsIgnoreMemory(const Loop& loop, const DominatorTree& dominators) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  SmallSetVector<const Instruction*, 16> slice;
  for (const BasicBlock* block : exiting) {
    if (!dominators.dominates(block, loop.getLoopLatch()))
      return false;
    slice.insert(block->getTerminator());
  }
  for (std::size_t next = 0; next < slice.size();) { // The slice grows meanwhile.
    const Instruction& step = *slice[next++];
    // Any other phi depends on the branches that led to it.
    if (step.mayReadFromMemory() || (isa<PHINode>(step) && step.getParent() != loop.getHeader()))
      return false;
    for (const Value* operand : step.operands())
      if (!loop.isLoopInvariant(operand))
        slice.insert(cast<Instruction>(operand));
  }
  return true;
}

/// A loop such as `while (atomic_xchg(lock, 1));` only asks the same question again, and each
/// iteration costs simulated time. So it yields at once.
std::uint32_t periodOf(const Loop& loop, ArrayRef<Instruction*> polls) {
  const bool repeatsItself =
      loop.getHeader()->phis().empty() &&
      all_of(polls, [&](const Instruction* poll) { return loop.hasLoopInvariantOperands(poll); });
  return repeatsItself ? 1 : iterationsPerYield;
}

/// The header won't always do. `while (atomic_dec(s) <= 0) atomic_inc(s);` is rotated so that it
/// comes between the two, and work-items that all stopped there would keep each other out for ever.
Instruction* startOfAttempt(const Loop& loop, ArrayRef<Instruction*> polls, const LoopInfo& loops,
                            const DominatorTree& dominators) {
  for (Instruction* poll : polls)
    if (loops.getLoopFor(poll->getParent()) == &loop &&
        dominators.dominates(poll->getParent(), loop.getLoopLatch()))
      return poll;
  return loop.getHeader()->getFirstNonPHI();
}

/// Gives whether a yield is due in this iteration.
Value* addCounter(const Loop& loop, std::uint32_t period) {
  IRBuilder<> builder(loop.getHeader(), loop.getHeader()->getFirstNonPHIIt());
  PHINode* done = builder.CreatePHI(builder.getInt32Ty(), 2, "since.yield");
  Value* isDue = builder.CreateICmpEQ(done, builder.getInt32(period));
  Value* one = builder.getInt32(1);
  done->addIncoming(builder.getInt32(0), loop.getLoopPreheader());
  done->addIncoming(builder.CreateSelect(isDue, one, builder.CreateAdd(done, one)),
                    loop.getLoopLatch());
  return isDue;
}

} // namespace

void markLoops(Function& kernel, KernelLayout& layout) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    assert(loop->isLoopSimplifyForm());
    Instruction& backEdge = *loop->getLoopLatch()->getTerminator();
    IRBuilder<> builder(&backEdge);
    createOp(builder, Op::BackEdge, builder.getVoidTy(),
             {addSite(layout, {.kind = SiteKind::Loop}, backEdge)});

    const SmallVector<Instruction*> polls = pollsIn(*loop);
    if (polls.empty() || exitsIgnoreMemory(*loop, dominators))
      continue;
    builder.SetInsertPoint(startOfAttempt(*loop, polls, loops, dominators));
    Value* isDue = addCounter(*loop, periodOf(*loop, polls));
    createOp(builder, Op::Yield, builder.getVoidTy(),
             {addSite(layout, {.kind = SiteKind::Yield}, backEdge), isDue});
    layout.mayWait = true;
  }
}

} // namespace mppasim::codegen
