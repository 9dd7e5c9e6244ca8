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
  b_.followStrand(wave_);
}

void WaveTurns::pause(std::uint32_t site) {
  const Pause& pause =
      pauses_.emplace_back(Pause{site + 1, b_.newBlock("leave"), b_.newBlock("resume")});
  for (BasicBlock* block : {pause.leave, pause.resume, b_.newBlock()}) {
    b_.CreateBr(block);
    b_.SetInsertPoint(block);
  }
}

void WaveTurns::end() {
  end_ = b_.newBlock("end");
  b_.CreateBr(end_);
  IRBuilder<>(end_).CreateRetVoid();
}

SmallVector<const WaveTurns::Pause*> WaveTurns::pausesDuring(Instruction& value) const {
  SmallPtrSet<BasicBlock*, 16> live{value.getParent()};
  SmallVector<BasicBlock*> open(map_range(value.uses(), blockOfUse));
  while (!open.empty())
    if (BasicBlock* block = open.pop_back_val(); live.insert(block).second)
      append_range(open, predecessors(block));

  SmallVector<const Pause*> found;
  for (const Pause& pause : pauses_)
    if (live.contains(pause.resume))
      found.push_back(&pause);
  return found;
}

void WaveTurns::spill(Instruction& value, ArrayRef<const Pause*> pauses, bool isInLoop) {
  const Bytes offset = b_.reserveSpill(value.getType());
  const auto slotBefore = [&](Instruction* place) {
    b_.SetInsertPoint(place);
    return b_.CreatePtrAdd(b_.ownField(b_.getPtrTy(), offsetof(StrandState, spills)),
                           b_.getInt64(offset));
  };
  const SmallVector<Use*> uses(make_pointer_range(value.uses()));

  SSAUpdater updater;
  updater.Initialize(value.getType(), value.getName());
  updater.AddAvailableValue(value.getParent(), &value);
  SmallPtrSet<Value*, 8> reloads;
  for (const Pause* pause : pauses) {
    Value* slot = slotBefore(pause->resume->getTerminator());
    Value* reload = b_.CreateAlignedLoad(value.getType(), slot, Align(1));
    updater.AddAvailableValue(pause->resume, reload);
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
  for (const Pause* pause : pauses)
    if (Value* latest = updater.GetValueAtEndOfBlock(pause->leave); !reloads.contains(latest))
      b_.CreateAlignedStore(latest, slotBefore(pause->leave->getTerminator()), Align(1));
}

Value* WaveTurns::waveField(std::size_t offset) {
  return b_.CreatePtrAdd(b_.read(wave_), b_.getInt64(offset));
}

void WaveTurns::turnTo(Value* wave) {
  b_.CreateStore(wave, wave_);
  b_.CreateStore(wave, b_.field(offsetof(StrandState, current)));
}

void WaveTurns::connect(BasicBlock* start, ArrayRef<AllocaInst*> variables) {
  Function& function = b_.entry();
  if (!end_) // The kernel is an endless loop.
    IRBuilder<>(end_ = b_.newBlock("end")).CreateRetVoid();
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
  if (!pauses_.empty()) {
    for (BasicBlock& block : function)
      SimplifyInstructionsInBlock(&block);
    const LoopInfo loops(dominators);
    for (Instruction* value : to_vector(make_pointer_range(instructions(function))))
      if (!value->use_empty() && !value->getParent()->isEntryBlock())
        if (const SmallVector<const Pause*> pauses = pausesDuring(*value); !pauses.empty())
          spill(*value, pauses, loops.getLoopFor(value->getParent()) != nullptr);
  }

  // A round gives each wave a turn. Its waves stopped alike if the `and` of their stops is the
  // `or`.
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
  b_.CreateCondBr(pauses_.empty() ? b_.getTrue() : b_.read(isFirstRound), start, laterTurn);
  b_.SetInsertPoint(laterTurn);
  SwitchInst* resume =
      b_.CreateSwitch(b_.CreateLoad(word, waveField(offsetof(StrandState, stop))), end_);

  b_.SetInsertPoint(turnOver);
  PHINode* stop = b_.CreatePHI(word, pauses_.size() + 1);
  const auto stopAt = [&](BasicBlock* block, std::uint32_t where) {
    block->getTerminator()->eraseFromParent();
    IRBuilder<>(block).CreateBr(turnOver);
    stop->addIncoming(b_.getInt32(where), block);
  };
  stopAt(end_, stopAtEnd);
  for (const Pause& pause : pauses_) {
    stopAt(pause.leave, pause.stop);
    resume->addCase(b_.getInt32(pause.stop), pause.resume);
  }
  if (!pauses_.empty())
    b_.CreateStore(stop, waveField(offsetof(StrandState, stop)));
  b_.CreateStore(b_.CreateOr(b_.read(someStops), stop), someStops);
  b_.CreateStore(b_.CreateAnd(b_.read(allStops), stop), allStops);
  Value* next = b_.ownField(b_.getPtrTy(), offsetof(StrandState, next));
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
