// A group of several waves needs no fibers, because its code is split like a coroutine.
//
// A wave is first emitted as if it ran alone, with a suspend point at each barrier. Each value that
// is live across one is then spilled to the wave's own memory, and reloaded on resuming. Last, a
// loop is built around the code: each round resumes every wave where it stopped, until all have
// ended. The engine is called at the end of a round only if the waves stopped at different
// barriers, or if something besides computing happened in it.
#include "device_sim/codegen/lockstep/wave_turns.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// For a phi, the block that the value comes from.
BasicBlock* blockOfUse(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  auto* phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

} // namespace

WaveTurns::WaveTurns(HostBuilder& builder, WaveClock& clock)
    : b_(builder), clock_(clock), wave_(builder.newVariable(builder.getPtrTy())) {
  assert(b_.GetInsertBlock()->isEntryBlock() && "no code has read the wave's state yet");
  b_.followWave(wave_);
}

void WaveTurns::suspend(std::uint32_t site) {
  const SuspendPoint& point =
      points_.emplace_back(SuspendPoint{site + 1, b_.newBlock("leave"), b_.newBlock("resume")});
  for (BasicBlock* block : {point.leave, point.resume, b_.newBlock()}) {
    b_.CreateBr(block);
    b_.SetInsertPoint(block);
  }
}

void WaveTurns::end() {
  end_ = b_.newBlock("end");
  b_.CreateBr(end_);
  IRBuilder<>(end_).CreateRetVoid();
}

SmallVector<const WaveTurns::SuspendPoint*> WaveTurns::pointsCrossedBy(Instruction& value) const {
  SmallPtrSet<BasicBlock*, 16> live{value.getParent()};
  SmallVector<BasicBlock*> open(map_range(value.uses(), blockOfUse));
  while (!open.empty())
    if (BasicBlock* block = open.pop_back_val(); live.insert(block).second)
      append_range(open, predecessors(block));

  SmallVector<const SuspendPoint*> found;
  for (const SuspendPoint& point : points_)
    if (live.contains(point.resume))
      found.push_back(&point);
  return found;
}

void WaveTurns::spill(Instruction& value, ArrayRef<const SuspendPoint*> points, bool isInLoop) {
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

Value* WaveTurns::waveField(std::size_t offset) {
  return b_.CreatePtrAdd(b_.read(wave_), b_.getInt64(offset));
}

void WaveTurns::turnTo(Value* wave) {
  b_.CreateStore(wave, wave_);
  b_.CreateStore(wave, b_.field(offsetof(WaveState, current)));
}

void WaveTurns::connect(BasicBlock* start, ArrayRef<AllocaInst*> variables) {
  Function& function = b_.entry();
  if (!end_) // The kernel is an endless loop.
    IRBuilder<>(end_ = b_.newBlock("end")).CreateRetVoid();
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
  if (!points_.empty()) {
    for (BasicBlock& block : function)
      SimplifyInstructionsInBlock(&block);
    const LoopInfo loops(dominators);
    for (Instruction* value : to_vector(make_pointer_range(instructions(function))))
      if (!value->use_empty() && !value->getParent()->isEntryBlock())
        if (const SmallVector<const SuspendPoint*> points = pointsCrossedBy(*value);
            !points.empty())
          spill(*value, points, loops.getLoopFor(value->getParent()) != nullptr);
  }

  // A round gives each wave a turn. All stopped at the same point if the bitwise `and` of their
  // stops equals the `or`.
  Type* word = b_.getInt32Ty();
  AllocaInst* isFirstRound = b_.newVariable(b_.getInt1Ty());
  AllocaInst* someStops = b_.newVariable(word);
  AllocaInst* allStops = b_.newVariable(word);
  startOfGroup_ = b_.newBlock("group");
  BasicBlock* round = b_.newBlock("round");
  BasicBlock* turn = b_.newBlock("turn");
  BasicBlock* laterTurn = b_.newBlock("later.turn");
  BasicBlock* turnOver = b_.newBlock("turn.over");
  BasicBlock* nextWave = b_.newBlock("next.wave");
  BasicBlock* roundOver = b_.newBlock("round.over");
  BasicBlock* groupOver = b_.newBlock("group.over");
  function.getEntryBlock().getTerminator()->setSuccessor(0, startOfGroup_);

  b_.SetInsertPoint(startOfGroup_);
  b_.CreateStore(b_.getTrue(), isFirstRound);
  b_.CreateBr(round);

  b_.SetInsertPoint(round);
  b_.CreateStore(b_.getInt32(0), someStops);
  b_.CreateStore(Constant::getAllOnesValue(word), allStops);
  turnTo(function.getArg(0));
  b_.CreateBr(turn);

  b_.SetInsertPoint(turn);
  b_.CreateCondBr(points_.empty() ? b_.getTrue() : b_.read(isFirstRound), start, laterTurn);
  b_.SetInsertPoint(laterTurn);
  SwitchInst* resume =
      b_.CreateSwitch(b_.CreateLoad(word, waveField(offsetof(WaveState, stop))), end_);

  b_.SetInsertPoint(turnOver);
  PHINode* stop = b_.CreatePHI(word, points_.size() + 1);
  const auto stopAt = [&](BasicBlock* block, std::uint32_t where) {
    block->getTerminator()->eraseFromParent();
    IRBuilder<>(block).CreateBr(turnOver);
    stop->addIncoming(b_.getInt32(where), block);
  };
  stopAt(end_, stopAtEnd);
  for (const SuspendPoint& point : points_) {
    stopAt(point.leave, point.stop);
    resume->addCase(b_.getInt32(point.stop), point.resume);
  }
  if (!points_.empty())
    b_.CreateStore(stop, waveField(offsetof(WaveState, stop)));
  b_.CreateStore(b_.CreateOr(b_.read(someStops), stop), someStops);
  b_.CreateStore(b_.CreateAnd(b_.read(allStops), stop), allStops);
  Value* next = b_.ownField(b_.getPtrTy(), offsetof(WaveState, next));
  b_.CreateCondBr(b_.CreateIsNull(next), roundOver, nextWave);

  b_.SetInsertPoint(nextWave);
  turnTo(next);
  b_.CreateBr(turn);

  b_.SetInsertPoint(roundOver);
  clock_.endRound(b_.CreateICmpEQ(b_.read(someStops), b_.read(allStops)));
  b_.CreateStore(b_.getFalse(), isFirstRound);
  b_.CreateCondBr(b_.CreateICmpEQ(b_.read(someStops), b_.getInt32(stopAtEnd)), groupOver, round);
  b_.SetInsertPoint(groupOver);
}

} // namespace mppasim::codegen
