// As in a coroutine, each value that is live across a suspend point gets a slot in the wave's own
// memory. It is stored before the point and loaded after it, and LLVM's SSA updater merges the
// reloads with the original.
#include "device_sim/codegen/lockstep/suspend_points.h"

#include "device_sim/codegen/lockstep/live_blocks.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace mppasim::codegen {

using namespace llvm;

SuspendPoint SuspendPoints::add(std::uint32_t site) {
  const SuspendPoint point{site + 1, b_.newBlock("leave"), b_.newBlock("resume")};
  for (BasicBlock* block : {point.leave, point.resume, b_.newBlock()}) {
    b_.CreateBr(block);
    b_.SetInsertPoint(block);
  }
  return points_.emplace_back(point);
}

void SuspendPoints::spillLiveValues() {
  const DominatorTree dominators(b_.entry());
  const LoopInfo loops(dominators);
  for (Instruction* value : allInstructionsOf(b_.entry()))
    if (!value->use_empty() && !value->getParent()->isEntryBlock())
      if (const SmallVector<const SuspendPoint*> points = pointsCrossedBy(*value); !points.empty())
        spill(*value, points, loops.getLoopFor(value->getParent()) != nullptr);
}

SmallVector<const SuspendPoint*> SuspendPoints::pointsCrossedBy(Instruction& value) const {
  const auto live = blocksEnteredBy(value);
  SmallVector<const SuspendPoint*> found;
  for (const SuspendPoint& point : points_)
    if (live.contains(point.resume))
      found.push_back(&point);
  return found;
}

void SuspendPoints::spill(Instruction& value, ArrayRef<const SuspendPoint*> points, bool isInLoop) {
  assert(!isa<AllocaInst>(value) && "all waves share the host's frame");
  const Bytes offset = b_.reserveSpill(value.getType());
  const auto slotBefore = [&](Instruction* next) {
    b_.SetInsertPoint(next);
    return b_.CreatePtrAdd(b_.ownField(b_.getPtrTy(), offsetof(WaveState, spills)),
                           b_.getInt64(offset));
  };
  const SmallVector<Use*> uses(make_pointer_range(value.uses()));

  SSAUpdater updater;
  updater.Initialize(value.getType(), value.getName());
  updater.AddAvailableValue(value.getParent(), &value);
  SmallPtrSet<Value*, 8> reloads;
  for (const SuspendPoint* point : points) {
    Value* slot = slotBefore(point->resume->getTerminator());
    Value* reload = b_.CreateAlignedLoad(value.getType(), slot, Align(1));
    updater.AddAvailableValue(point->resume, reload);
    reloads.insert(reload);
  }
  for (Use* use : uses)
    if (blockOfUse(*use) != value.getParent())
      updater.RewriteUse(*use);

  // A value that is computed once is stored once.
  if (!isInLoop) {
    b_.CreateAlignedStore(&value, slotBefore(value.getParent()->getTerminator()), Align(1));
    return;
  }
  for (const SuspendPoint* point : points)
    if (Value* latest = updater.GetValueAtEndOfBlock(point->leave); !reloads.contains(latest))
      b_.CreateAlignedStore(latest, slotBefore(point->leave->getTerminator()), Align(1));
}

} // namespace mppasim::codegen
