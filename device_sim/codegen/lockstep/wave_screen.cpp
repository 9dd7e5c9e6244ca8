#include "device_sim/codegen/lockstep/wave_screen.h"

#include "device_sim/abi/screen_state.h"

namespace mppasim::codegen {

using namespace llvm;

namespace {

void callScreen(HostBuilder& b, std::size_t member, ArrayRef<Value*> arguments) {
  Value* screen = b.fixedField(b.getPtrTy(), offsetof(WaveState, screen));
  b.callWithState(b.CreateLoad(b.getPtrTy(), b.CreatePtrAdd(screen, b.getInt64(member))),
                  b.getVoidTy(), arguments);
}

void callNote(HostBuilder& b, ScreenNote note, Value* mask, Value* value) {
  callScreen(b, offsetof(ScreenState, note),
             {b.getInt32(static_cast<unsigned>(note)), mask, value});
}

void doubtUnless(Value* conditions, Value* mask, const WaveContext& context) {
  HostBuilder& b = context.builder;
  b.unlessLikely(context.values.holdsFor(mask, conditions),
                 [&] { callNote(b, ScreenNote::Doubt, mask, b.getInt64(0)); });
}

} // namespace

void emitScreenAccess(CallInst& op, Value* mask, const WaveContext& context) {
  HostBuilder& b = context.builder;
  WaveValues& values = context.values;
  Value* regions = op.getArgOperand(1);
  Value* region = values.inLane(regions, values.lowestLane(mask));
  if (!values.isUniform(regions))
    doubtUnless(b.CreateICmpEQ(values.lanes(regions), b.CreateVectorSplat(laneCount, region)), mask,
                context);
  b.writeRow(OffsetRow, values.lanes(op.getArgOperand(2)));
  callScreen(b, offsetof(ScreenState, access),
             {op.getArgOperand(0), mask, b.CreateTrunc(region, b.getInt32Ty())});
}

void emitScreenNote(CallInst& op, Value* mask, const WaveContext& context) {
  HostBuilder& b = context.builder;
  WaveValues& values = context.values;
  const auto note = static_cast<ScreenNote>(constantOperand(op, 1));
  Value* operand = op.getArgOperand(2);
  if (note == ScreenNote::Doubt)
    doubtUnless(b.CreateIsNull(values.lanes(operand)), mask, context);
  else if (note != ScreenNote::Iteration || !context.wave.wholeGroup) // A wave's lanes agree on it.
    callNote(b, note, mask, values.inLane(operand, values.lowestLane(mask)));
}

} // namespace mppasim::codegen
