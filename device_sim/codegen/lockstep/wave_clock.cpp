#include "device_sim/codegen/lockstep/wave_clock.h"

#include "device_sim/codegen/lockstep/timed_log.h"

namespace mppasim::codegen {

using namespace llvm;

void WaveClock::charge(Value* cycles, Value* mask) {
  if (mask == live_)
    b_.charge(cycles);
  else
    chargeLanes(cycles, mask);
}

void WaveClock::chargeLanes(Value* cycles, Value* mask) {
  Value* each = b_.CreateVectorSplat(laneCount, b_.CreateTrunc(cycles, b_.getInt32Ty()));
  Value* due =
      b_.CreateSelect(values_.toConditions(mask), each, Constant::getNullValue(each->getType()));
  b_.CreateStore(b_.CreateAdd(b_.read(laneCycles_), due), laneCycles_);
}

Value* WaveClock::takeLaneCycles() {
  Value* cycles = b_.read(laneCycles_);
  b_.CreateStore(Constant::getNullValue(cycles->getType()), laneCycles_);
  return cycles;
}

Value* WaveClock::takeAll() {
  chargeLanes(b_.takeCycles(), live_);
  return takeLaneCycles();
}

void WaveClock::publish() {
  b_.publishCycles();
  Value* own = takeLaneCycles();
  b_.CreateStore(own, b_.field(offsetof(WaveState, pendingLaneCycles)));
  b_.CreateStore(values_.toMask(b_.CreateIsNotNull(own)),
                 b_.field(offsetof(WaveState, lanesWithOwnCycles)));
}

void WaveClock::addQuietPhase() {
  Value* slowest = b_.CreateZExt(b_.CreateIntMaxReduce(takeLaneCycles()), b_.getInt64Ty());
  Value* total = b_.field(offsetof(WaveState, quietCycles));
  b_.CreateStore(
      b_.CreateAdd(b_.CreateLoad(b_.getInt64Ty(), total), b_.CreateAdd(b_.takeCycles(), slowest)),
      total);
}

void WaveClock::endPhase(Value* mayBeQuiet, function_ref<void()> callEngine) {
  BasicBlock* quiet = b_.newBlock("quiet");
  BasicBlock* disturbed = b_.newBlock("disturbed");
  BasicBlock* after = b_.newBlock();
  Value* flag = b_.CreateLoad(b_.getInt32Ty(), b_.field(offsetof(WaveState, disturbed)));
  b_.branchLikely(b_.CreateAnd(b_.CreateIsNull(flag), mayBeQuiet), quiet, disturbed);

  b_.SetInsertPoint(quiet);
  if (b_.layout().logsAccesses)
    appendToLog(b_, {takeAll()});
  else
    addQuietPhase();
  b_.CreateBr(after);

  b_.SetInsertPoint(disturbed);
  publish();
  callEngine();
  b_.CreateBr(after);
  b_.SetInsertPoint(after);
}

void WaveClock::endRound(Value* mayBeQuiet) {
  endPhase(mayBeQuiet, [&] { b_.callBack(offsetof(Callbacks, endRound), b_.getVoidTy(), {}); });
}

} // namespace mppasim::codegen
