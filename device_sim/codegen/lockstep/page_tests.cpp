// An access needs the engine only if it changes a PE's cache, and these tests tell when it can't.
// For a span, they look its two pages up in the engine's table of the lanes that hold each page.
// For scattered lanes that would be a gather. So each such site has a `Window`: for each lane, the
// offsets around its previous access that are in bounds and resident. An eviction from any region
// with windows voids them all. Where nearly every access faults, the engine has them logged, and
// takes them in batches. A site that `isLogged` has no test at all.
#include "device_sim/codegen/lockstep/page_tests.h"

#include "device_sim/codegen/lockstep/host_prefetch.h"
#include "device_sim/codegen/lockstep/timed_log.h"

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

void PageTests::logWithTime(Value* start, Value* offsets, std::uint32_t spread) {
  appendToLog(b_, {context_.clock.takeAll(), mask_, op_.getArgOperand(0), region_, pagedAt(start),
                   offsets, spread});
}

void PageTests::touchSpan(Value* start, const Span& span) {
  const Site& site = b_.siteOf(op_);
  if (site.space == Space::Global && !values_.isUniform(op_.getArgOperand(2)))
    prefetchLaterRow(op_, context_);
  if (site.isLogged)
    return logWithTime(start, values_.constantLanes(b_.getInt32Ty(), span.offsets),
                       span.length - site.value.size());
  Value* first = pagedAt(start);
  b_.unlessLikely(holdPages(first, span.length), [&] {
    SpanLanes lanes{.length = static_cast<std::uint16_t>(span.length),
                    .size = static_cast<std::uint16_t>(site.value.size())};
    std::ranges::copy(span.offsets, lanes.offsets.begin());
    GlobalVariable* constant =
        b_.CreateGlobalString({reinterpret_cast<const char*>(&lanes), sizeof lanes}, "span");
    constant->setAlignment(Align(alignof(SpanLanes)));
    const auto callEngine = [&] {
      b_.callBack(offsetof(Callbacks, touchSpan), b_.getVoidTy(),
                  {op_.getArgOperand(0), mask_, first, constant, region_});
    };
    logOr(start, values_.constantLanes(b_.getInt32Ty(), span.offsets), true, callEngine);
  });
}

void PageTests::touchLanes(Value* offsets, function_ref<void()> requireBounds) {
  const auto prefetch = [&] {
    if (b_.siteOf(op_).space == Space::Global)
      prefetchLaterIndices(op_, context_);
  };
  if (b_.siteOf(op_).isLogged) {
    requireBounds();
    prefetch();
    return logWithTime(b_.getInt64(0), offsets, TimedAccess::scattered);
  }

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
    prefetch();
    logOr(b_.getInt64(0), offsets, false, [&] {
      b_.writeRow(OffsetRow, offsets);
      b_.callBack(offsetof(Callbacks, touchLanes), b_.getVoidTy(),
                  {op_.getArgOperand(0), mask_, region_, b_.getInt32(b_.siteOf(op_).value.size())});
    });
  });
}

void PageTests::logOr(Value* start, Value* offsets, bool isSpan, function_ref<void()> callEngine) {
  if (b_.timesAccesses()) {
    context_.clock.publish();
    return callEngine();
  }
  const auto at = [&](Value* start, std::size_t field) {
    return b_.CreatePtrAdd(start, b_.getInt64(field));
  };
  Value* log = b_.fixedField(b_.getPtrTy(), offsetof(WaveState, log));
  Value* entry = b_.CreateLoad(b_.getPtrTy(), at(log, offsetof(AccessLog, next)));
  Value* end = b_.CreateLoad(b_.getPtrTy(), at(log, offsetof(AccessLog, end)));
  BasicBlock* logged = b_.newBlock("logged");
  BasicBlock* full = b_.newBlock();
  BasicBlock* after = b_.newBlock();
  b_.branchLikely(b_.CreateICmpNE(entry, end), logged, full);

  b_.SetInsertPoint(logged);
  b_.CreateAlignedStore(offsets, at(entry, offsetof(LoggedAccess, offsets)), Align(8));
  b_.CreateStore(pagedAt(start), at(entry, offsetof(LoggedAccess, pagedAt)));
  const unsigned flags = unsigned{opOf(op_) == Op::Store} | unsigned{isSpan} << 8;
  // This also sets the two flags after `lanes`.
  b_.CreateStore(b_.CreateOr(mask_, flags << laneCount), at(entry, offsetof(LoggedAccess, lanes)));
  b_.CreateStore(b_.getInt32(b_.siteOf(op_).value.size()), at(entry, offsetof(LoggedAccess, size)));
  b_.CreateStore(at(entry, sizeof(LoggedAccess)), at(log, offsetof(AccessLog, next)));
  b_.CreateStore(b_.getInt32(1), b_.field(offsetof(WaveState, disturbed)));
  b_.CreateBr(after);

  b_.SetInsertPoint(full);
  callEngine();
  b_.CreateBr(after);
  b_.SetInsertPoint(after);
}

} // namespace mppasim::codegen
