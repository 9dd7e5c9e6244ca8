// A group of several waves needs no fibers, because its code is split like a coroutine.
//
// A wave is first emitted as if it ran alone, with a suspend point at each barrier. Then a loop is
// built around the code: each round resumes every wave where it stopped, until all have ended. The
// engine is called at the end of a round only if the waves stopped at different barriers, or if
// something besides computing happened in it.
#include "device_sim/codegen/lockstep/wave_turns.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace mppasim::codegen {

using namespace llvm;

WaveTurns::WaveTurns(HostBuilder& builder, WaveClock& clock)
    : b_(builder), clock_(clock), points_(builder), wave_(builder.newVariable(builder.getPtrTy())) {
  assert(b_.GetInsertBlock()->isEntryBlock() && "no code has read the wave's state yet");
  b_.followWave(wave_);
}

void WaveTurns::end() {
  end_ = b_.newBlock("end");
  b_.CreateBr(end_);
  IRBuilder<>(end_).CreateRetVoid();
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
  if (!points_.all().empty()) {
    for (BasicBlock& block : function)
      SimplifyInstructionsInBlock(&block);
    points_.spillLiveValues();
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
  b_.CreateCondBr(points_.all().empty() ? b_.getTrue() : b_.read(isFirstRound), start, laterTurn);
  b_.SetInsertPoint(laterTurn);
  SwitchInst* resume =
      b_.CreateSwitch(b_.CreateLoad(word, waveField(offsetof(WaveState, stop))), end_);

  b_.SetInsertPoint(turnOver);
  PHINode* stop = b_.CreatePHI(word, points_.all().size() + 1);
  const auto stopAt = [&](BasicBlock* block, std::uint32_t where) {
    block->getTerminator()->eraseFromParent();
    IRBuilder<>(block).CreateBr(turnOver);
    stop->addIncoming(b_.getInt32(where), block);
  };
  stopAt(end_, stopAtEnd);
  for (const SuspendPoint& point : points_.all()) {
    stopAt(point.leave, point.stop);
    resume->addCase(b_.getInt32(point.stop), point.resume);
  }
  if (!points_.all().empty())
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
