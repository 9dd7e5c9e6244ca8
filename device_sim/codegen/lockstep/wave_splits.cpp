// A lane that has taken a lock leaves the loop and waits at its exit, where it can't release the
// lock while the others spin. So a wave that yields while some of its lanes wait elsewhere is split
// in two, which run apart until their group ends.
//
// The wave spills its live values, and the engine copies them for a new wave with only the lanes
// in the loop. That one enters the code at the suspend point, with no lane waiting anywhere. The
// old wave goes on with its frontier, as it does past any block that no lane is at. Each half is
// thus a run of the same code with fewer live lanes, and what the analyses found still holds.
#include "device_sim/codegen/lockstep/wave_splits.h"

namespace mppasim::codegen {

using namespace llvm;

void WaveSplits::split(const CallInst& yield, Value* mask, BasicBlock* frontier) {
  const SuspendPoint point = points_.add(constantOperand(yield, 0));
  const IRBuilderBase::InsertPointGuard guard(b_);
  BasicBlock* handOver = b_.newBlock("split");
  // The edge to `resume` is never taken. It stays until `connect`, to show which values are live.
  point.leave->getTerminator()->eraseFromParent();
  IRBuilder<>(point.leave).CreateCondBr(b_.getTrue(), handOver, point.resume);
  b_.SetInsertPoint(handOver);
  b_.callBack(offsetof(Callbacks, split), b_.getVoidTy(), {yield.getArgOperand(0), mask});
  b_.CreateBr(frontier);
}

void WaveSplits::connect() {
  if (points_.all().empty())
    return;
  points_.spillLiveValues();
  const auto replace = [&](BasicBlock& block) {
    BasicBlock* usual = block.getTerminator()->getSuccessor(0);
    block.getTerminator()->eraseFromParent();
    b_.SetInsertPoint(&block);
    return usual;
  };
  BasicBlock* start = replace(b_.entry().getEntryBlock());
  SwitchInst* enter =
      b_.CreateSwitch(b_.fixedField(b_.getInt32Ty(), offsetof(WaveState, stop)), start);
  for (const SuspendPoint& point : points_.all()) {
    assert(point.resume->phis().empty() && "all that the new wave needs is reloaded");
    enter->addCase(b_.getInt32(point.stop), point.resume);
    b_.CreateBr(replace(*point.leave));
  }
}

} // namespace mppasim::codegen
