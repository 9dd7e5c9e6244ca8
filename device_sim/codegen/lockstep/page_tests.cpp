// An access needs the engine only if it changes a PE's cache, and these tests tell when it can't.
// For a span, they look its two pages up in the engine's table of the lanes that hold each page.
// For scattered lanes that would be a gather. So each such site has a `Window`: for each lane, the
// offsets around its previous access that are in bounds and resident. An eviction voids all
// windows.
#include "device_sim/codegen/lockstep/page_tests.h"

#include "device_sim/codegen/lockstep/host_prefetch.h"

namespace mppasim::codegen {

using namespace llvm;

Value* PageTests::areResident(Value* inBounds, Value* start, Bytes length) {
  Value* first = b_.CreateSelect(inBounds, pagedAt(start), b_.getInt64(0));
  return b_.CreateAnd(inBounds, holdPages(first, length));
}

Value* PageTests::pagedAt(Value* offset) {
  return b_.CreateAdd(b_.regionField(b_.getInt64Ty(), region_, offsetof(Region, pagedAt)), offset);
}

/// Whether every active lane holds both pages that a range may cover.
Value* PageTests::holdPages(Value* first, Bytes length) {
  assert(length <= b_.pageSize() && "a longer range may cover a third page");
  Value* table = b_.fixedField(b_.getPtrTy(), offsetof(WaveState, holders));
  const auto holdersOf = [&](Value* byte) {
    return b_.CreateLoad(b_.getInt32Ty(), b_.CreateGEP(b_.getInt32Ty(), table, b_.pageOf(byte)));
  };
  Value* holders = holdersOf(first);
  holders = b_.CreateAnd(holders, holdersOf(b_.CreateAdd(first, b_.getInt64(length - 1))));
  Value* needed = b_.CreateShl(mask_, opOf(op_) == Op::Store ? laneCount : 0);
  return b_.CreateICmpEQ(b_.CreateAnd(holders, needed), needed);
}

void PageTests::touchSpan(Value* start, const Span& span) {
  if (!values_.isUniform(op_.getArgOperand(2)))
    prefetchLaterRow(op_, context_);
  Value* first = pagedAt(start);
  b_.unlessLikely(holdPages(first, span.length), [&] {
    SpanLanes lanes{.length = static_cast<std::uint16_t>(span.length)};
    std::ranges::copy(span.offsets, lanes.offsets.begin());
    GlobalVariable* constant =
        b_.CreateGlobalString({reinterpret_cast<const char*>(&lanes), sizeof lanes}, "span");
    constant->setAlignment(Align(alignof(SpanLanes)));
    context_.clock.publishBeforeAccess();
    b_.callBack(offsetof(Callbacks, touchSpan), b_.getVoidTy(),
                {op_.getArgOperand(0), mask_, first, constant, region_});
  });
}

void PageTests::touchLanes(Value* offsets, function_ref<void()> requireBounds) {
  Type* type = laneVectorOf(b_.getInt32Ty());
  Value* window = b_.CreateConstGEP1_64(ArrayType::get(b_.getInt8Ty(), sizeof(Window)),
                                        b_.fixedField(b_.getPtrTy(), offsetof(WaveState, windows)),
                                        constantOperand(op_, 0));
  const auto read = [&](Type* what, std::size_t field) {
    return b_.CreateLoad(what, b_.CreatePtrAdd(window, b_.getInt64(field)));
  };
  Value* stamp = b_.CreateLoad(b_.getInt64Ty(),
                               b_.fixedField(b_.getPtrTy(), offsetof(WaveState, evictionStamp)));
  Value* isCurrent = b_.CreateICmpEQ(read(b_.getInt64Ty(), offsetof(Window, key)),
                                     b_.CreateAdd(stamp, b_.CreateZExt(region_, b_.getInt64Ty())));

  Value* distance = b_.CreateSub(offsets, read(type, offsetof(Window, first)));
  Value* inside = b_.CreateICmpULT(distance, read(type, offsetof(Window, count)));
  b_.unlessLikely(b_.CreateAnd(isCurrent, values_.holdsFor(mask_, inside)), [&] {
    requireBounds();
    prefetchLaterIndices(op_, context_);
    b_.writeRow(OffsetRow, offsets);
    context_.clock.publishBeforeAccess();
    b_.callBack(offsetof(Callbacks, touchLanes), b_.getVoidTy(),
                {op_.getArgOperand(0), mask_, region_});
  });
}

} // namespace mppasim::codegen
