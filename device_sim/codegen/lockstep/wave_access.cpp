// A load or store gets inline code for its usual case, in which all active lanes are in bounds of
// one region. Whenever a test fails, the engine does the whole access lane by lane, and reports
// what is out of bounds. The offset's uniformity picks the inline form:
//
// - A *span* has its lanes at constant distances within at most two pages. It takes one bounds test
//   and two page look-ups, and is a scalar access, a vector access with a shuffle, or a gather.
// - A *table*, as in `t[x & 255]`, is a range that no offset can leave. It is tested as a whole.
// - Other offsets are tested in each lane, after a test of whether they happen to form a span.
// - Private variables are interleaved by lane, so a uniform index makes a vector access.
//
// page_tests.cpp emits the tests for residency, and lane_moves.cpp the moves themselves.
#include "device_sim/codegen/lockstep/wave_access.h"

#include "device_sim/codegen/lockstep/lane_moves.h"
#include "device_sim/codegen/lockstep/page_tests.h"
#include "device_sim/codegen/lockstep/records.h"
#include "device_sim/codegen/lockstep/scattered_offsets.h"

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// Wider values would make more inline code than they are worth.
constexpr Bytes widestScattered = 64;
constexpr Bytes longestTable = 64 << 10;

class AccessEmitter {
public:
  AccessEmitter(CallInst& op, Value* mask, const WaveContext& context)
      : context_(context), b_(context.builder), values_(context.values), op_(op),
        site_(b_.siteOf(op)), offset_(op.getArgOperand(2)),
        stored_(site_.kind == SiteKind::Store ? op.getArgOperand(3) : nullptr),
        type_(stored_ ? stored_->getType() : op.getType()), mask_(mask),
        moves_(context, type_, stored_, mask) {}

  void emit() {
    byEngine_ = b_.newBlock("by.engine");
    const std::optional<Parts> inlined = emitInline();
    if (inlined)
      b_.countAccess(op_, region_, mask_);
    else
      b_.CreateBr(byEngine_);
    BasicBlock* inlineEnd = b_.GetInsertBlock();

    b_.SetInsertPoint(byEngine_);
    Parts result = callEngine();
    if (inlined)
      result = joinWith(std::move(result), inlineEnd, *inlined);
    if (loadsOneValue())
      values_.define(op_, {.first = values_.join(type_, result)});
    else if (!stored_)
      values_.define(op_, {.parts = std::move(result)});
  }

private:
  [[nodiscard]] bool loadsOneValue() const { return !stored_ && values_.isUniform(&op_); }

  /// Goes on inline if `condition` holds, and leaves the access to the engine if not.
  void require(Value* condition) {
    BasicBlock* next = b_.newBlock();
    b_.branchLikely(condition, next, byEngine_);
    b_.SetInsertPoint(next);
  }

  std::optional<Parts> emitInline() {
    if (site_.space == Space::Any || !values_.isUniform(op_.getArgOperand(1)))
      return std::nullopt;
    region_ = values_.first(op_.getArgOperand(1));
    if (site_.space == Space::Private)
      return emitPrivate();
    if (const std::optional<Span> span = findSpan())
      return emitSpan(*span);
    // The lanes of a load that is uniform can't be gathered; only an odd page size leads here.
    if (site_.value.size() > widestScattered || loadsOneValue())
      return std::nullopt;
    return emitScattered();
  }

  /// Merges what the current block gives with what `other` gave at the end of `otherEnd`.
  Parts joinWith(Parts own, BasicBlock* otherEnd, const Parts& other) {
    BasicBlock* ownEnd = b_.GetInsertBlock();
    BasicBlock* after = b_.newBlock();
    b_.CreateBr(after);
    IRBuilder<>(otherEnd).CreateBr(after);
    b_.SetInsertPoint(after);
    for (auto [part, otherPart] : zip(own, other)) {
      PHINode* either = b_.CreatePHI(part->getType(), 2);
      either->addIncoming(part, ownEnd);
      either->addIncoming(otherPart, otherEnd);
      part = either;
    }
    return own;
  }

  Parts emitScattered() {
    ScatteredOffsets known(b_, values_, offset_);
    Value* offsets = requireNarrow(known);
    const auto emitChecks = [&] {
      b_.isPaged(site_) ? pages().touchLanes(offsets, [&] { requireBounds(offsets); })
                        : requireBounds(offsets);
    };

    // A table that is wholly resident needs no test for each lane.
    const Bytes size = site_.value.size();
    const Bytes longest = site_.isLogged ? 0 : b_.isPaged(site_) ? b_.pageSize() : longestTable;
    if (const auto table = longest < size ? std::nullopt : known.emitExtent(longest - size)) {
      b_.unlessLikely(isResident(table->lowest, table->spread + size), emitChecks);
      return moves_.scattered(data(), offsets);
    }

    const Span row{.offsets = evenSteps(size), .length = size * laneCount};
    if (context_.wave.lanes != firstLanes(laneCount) || row.length > longestInline() ||
        !moves_.fitsVector(row) || !known.mayBeConsecutive()) {
      emitChecks();
      return moves_.scattered(data(), offsets);
    }
    BasicBlock* together = b_.newBlock("together");
    BasicBlock* apart = b_.newBlock("apart");
    Value* start =
        b_.CreateSExt(b_.CreateExtractElement(offsets, std::uint64_t{0}), b_.getInt64Ty());
    b_.CreateCondBr(areInRow(offsets, start, row), together, apart);

    b_.SetInsertPoint(together);
    if (b_.isPaged(site_))
      pages().touchSpan(start, row);
    const Parts dense = movesOfAllLanes().dense(b_.CreatePtrAdd(data(), start), row, false);
    BasicBlock* denseEnd = b_.GetInsertBlock();

    b_.SetInsertPoint(apart);
    emitChecks();
    return joinWith(moves_.scattered(data(), offsets), denseEnd, dense);
  }

  /// Whether all lanes run, lie as `row` says from `start` on, and are in bounds.
  Value* areInRow(Value* offsets, Value* start, const Span& row) {
    Value* starts = b_.CreateSub(offsets, values_.constantLanes(b_.getInt32Ty(), row.offsets));
    Value* alike =
        values_.toMask(b_.CreateICmpEQ(starts, b_.CreateShuffleVector(offsets, Lanes<int>{})));
    return b_.CreateAnd(b_.CreateICmpEQ(b_.CreateAnd(alike, mask_), context_.allLanes()),
                        b_.CreateICmpULT(start, narrowLimit(row.length)));
  }

  /// Whether a range of at most a page is in bounds, and the active lanes may use all of it.
  Value* isResident(Value* start, Bytes length) {
    Value* inBounds = b_.CreateICmpULT(start, narrowLimit(length));
    return !b_.isPaged(site_) ? inBounds : pages().areResident(inBounds, start, length);
  }

  [[nodiscard]] LaneMoves movesOfAllLanes() const {
    return {context_, type_, stored_, context_.allLanes()};
  }

  /// A span whose pages are tested may cover two at most.
  [[nodiscard]] Bytes longestInline() const {
    return b_.isPaged(site_) && !site_.isLogged ? std::min(longestSpan, b_.pageSize())
                                                : longestSpan;
  }

  [[nodiscard]] PageTests pages() const { return {context_, op_, mask_, region_}; }

  Value* data() { return b_.regionData(region_); }

  [[nodiscard]] std::optional<Span> findSpan() const {
    const Uniformity uniformity = values_.uniformityOf(offset_);
    const Bytes spread = uniformity.spread();
    if (!uniformity.hasSteps() || spread > longestInline() ||
        spread + site_.value.size() > longestInline())
      return std::nullopt;
    Span span{.start = std::ranges::min(uniformity.steps), .length = spread + site_.value.size()};
    std::ranges::transform(uniformity.steps, span.offsets.begin(),
                           [&](std::int64_t step) { return step - span.start; });
    return span;
  }

  Parts emitSpan(const Span& span) {
    const bool isUniform = values_.isUniform(offset_);
    const bool isVector = !isUniform && moves_.fitsVector(span);
    Value* start = requireStart(span);
    Value* inBounds = site_.space == Space::Local && isVector
                          ? activeLanesInBounds(start, span)
                          : b_.CreateICmpULT(start, b_.offsetLimit(region_, span.length));
    require(inBounds);
    // Without a masked store, a branch for each lane would be no faster than the engine.
    if (stored_ && isVector && site_.space == Space::Global && site_.value.elementSize < 4 &&
        !context_.host.masksBytes) {
      require(b_.CreateICmpEQ(mask_, context_.allLanes()));
      pages().touchSpan(start, span);
      return movesOfAllLanes().dense(b_.CreatePtrAdd(data(), start), span, false);
    }
    if (b_.isPaged(site_))
      pages().touchSpan(start, span);

    Value* address = b_.CreatePtrAdd(data(), start);
    if (isUniform)
      return moves_.uniform(address);
    if (isVector)
      return moves_.dense(address, span, site_.space == Space::Local);
    // Idle lanes are in bounds too, so they may as well load.
    return (stored_ ? moves_ : movesOfAllLanes())
        .scattered(address, values_.constantLanes(b_.getInt32Ty(), span.offsets));
  }

  /// The offset at which the span starts, if the active lanes really lie as it says.
  Value* requireStart(const Span& span) {
    Value* start = b_.CreateAdd(values_.first(offset_), b_.getInt64(span.start));
    Value* stepsHold = values_.stepsHold(offset_);
    if (isa<Constant>(stepsHold) || mask_ == context_.allLanes()) {
      require(stepsHold);
      return start;
    }

    // It may be only idle lanes that wrapped, as in `if (id >= n) a[id - n]` with unsigned ids.
    BasicBlock* before = b_.GetInsertBlock();
    BasicBlock* retested = nullptr;
    Value* fromActiveLane = nullptr;
    b_.unlessLikely(stepsHold, [&] {
      Value* starts = b_.CreateSub(values_.lanes(offset_),
                                   values_.constantLanes(b_.getInt64Ty(), span.offsets));
      fromActiveLane = b_.CreateExtractElement(starts, values_.lowestLane(mask_));
      require(values_.holdsFor(
          mask_, b_.CreateICmpEQ(starts, b_.CreateVectorSplat(laneCount, fromActiveLane))));
      retested = b_.GetInsertBlock();
    });
    PHINode* either = b_.CreatePHI(start->getType(), 2);
    either->addIncoming(start, before);
    either->addIncoming(fromActiveLane, retested);
    return either;
  }

  /// In local memory, idle lanes may be out of bounds: think of `if (id < n) a[id] += a[id + n]`.
  Value* activeLanesInBounds(Value* start, const Span& span) {
    const std::int64_t stride = span.offsets[1];
    const bool isEven = all_of(seq(std::popcount(context_.wave.lanes)),
                               [&](int lane) { return span.offsets[lane] == lane * stride; });
    if (!isEven || mask_ == context_.allLanes())
      return b_.CreateICmpULT(start, b_.offsetLimit(region_, span.length));
    const auto isInBounds = [&](Value* lane) {
      Value* step = b_.CreateMul(b_.CreateZExt(lane, b_.getInt64Ty()), b_.getInt64(stride));
      return b_.CreateICmpULT(b_.CreateAdd(start, step),
                              b_.offsetLimit(region_, site_.value.size()));
    };
    Value* lowest = isInBounds(values_.lowestLane(mask_));
    return b_.CreateAnd(lowest, isInBounds(values_.highestLane(mask_)));
  }

  /// The lanes' offsets as i32. They are the true ones if they pass `requireBounds`.
  Value* requireNarrow(ScatteredOffsets& offsets) {
    const ScatteredOffsets::Narrow narrow = offsets.emitNarrow();
    require(isa<Constant>(narrow.inEachLane) && cast<Constant>(narrow.inEachLane)->isAllOnesValue()
                ? narrow.inAll
                : b_.CreateAnd(values_.holdsFor(mask_, narrow.inEachLane), narrow.inAll));
    return narrow.lanes;
  }

  /// As `HostBuilder::offsetLimit`, for an access that must end below 2^31.
  Value* narrowLimit(Bytes size) {
    return b_.CreateBinaryIntrinsic(Intrinsic::umin, b_.offsetLimit(region_, size),
                                    b_.getInt64(std::numeric_limits<std::int32_t>::max() - size));
  }

  void requireBounds(Value* offsets) {
    Value* limit = b_.CreateTrunc(narrowLimit(site_.value.size()), b_.getInt32Ty());
    require(
        values_.holdsFor(mask_, b_.CreateICmpULT(offsets, b_.CreateVectorSplat(laneCount, limit))));
  }

  Value* requirePrivateOffsets() {
    ScatteredOffsets known(b_, values_, offset_);
    Value* offsets = requireNarrow(known);
    requireBounds(offsets);
    return offsets;
  }

  std::optional<Parts> emitPrivate() {
    const auto* index = dyn_cast<ConstantInt>(op_.getArgOperand(1));
    if (!index)
      return std::nullopt;
    const RegionInfo& variable = b_.layout().regions[index->getZExtValue()];
    Value* base = b_.CreatePtrAdd(b_.ownField(b_.getPtrTy(), offsetof(WaveState, privateMemory)),
                                  b_.getInt64(variable.offset * laneCount));

    if (variable.slice < site_.value.elementSize || variable.slice > sizeof(std::uint64_t)) {
      if (variable.slice < variable.size || site_.value.size() > widestScattered)
        return std::nullopt;
      Value* offsets = requirePrivateOffsets();
      return moves_.scattered(
          base,
          b_.CreateAdd(offsets, values_.constantLanes(b_.getInt32Ty(), evenSteps(variable.slice))));
    }

    const auto isAligned = [&](Value* offset) {
      return b_.CreateIsNull(b_.CreateAnd(offset, site_.value.elementSize - 1));
    };
    if (values_.isUniform(offset_)) {
      Value* offset = values_.first(offset_);
      Value* inBounds = b_.CreateICmpULT(offset, b_.offsetLimit(region_, site_.value.size()));
      require(b_.CreateAnd(inBounds, isAligned(offset)));
      return moves_.sliced(base, offset, variable.slice);
    }
    Value* offsets = requirePrivateOffsets();
    require(values_.holdsFor(mask_, isAligned(offsets)));
    return moves_.sliced(base, offsets, variable.slice);
  }

  Parts callEngine() {
    const Parts stored = stored_ ? values_.parts(stored_) : Parts();
    const unsigned elements = site_.value.elements;
    const unsigned atOnce = op_.hasMetadata(recordMetadata) ? 1 : elements;
    Value* offsets = values_.lanes(offset_);
    b_.writeRow(RegionRow, values_.lanes(op_.getArgOperand(1)));
    Parts loaded;
    for (unsigned first = 0; first < elements; first += atOnce) {
      b_.writeRow(OffsetRow,
                  b_.CreateAdd(offsets, ConstantInt::get(offsets->getType(),
                                                         Bytes{first} * site_.value.elementSize)));
      for (unsigned i = 0; stored_ && i < atOnce; ++i)
        b_.writeRow(FirstDataRow + i, stored[first + i]);
      context_.clock.publishBeforeAccess();
      b_.callBack(offsetof(Callbacks, accessLanes), b_.getVoidTy(),
                  {b_.getInt32(constantOperand(op_, 0) + first), mask_});
      for (unsigned i = 0; !stored_ && i < atOnce; ++i) {
        Value* lanes = b_.readRow(FirstDataRow + i, laneVectorOf(type_->getScalarType()));
        loaded.push_back(loadsOneValue() ? b_.CreateExtractElement(lanes, values_.lowestLane(mask_))
                                         : lanes);
      }
    }
    return loaded;
  }

  const WaveContext& context_;
  HostBuilder& b_;
  WaveValues& values_;
  CallInst& op_;
  const Site& site_;
  Value* offset_;
  Value* stored_;
  Type* type_;
  Value* mask_;
  LaneMoves moves_;
  Value* region_ = nullptr;
  BasicBlock* byEngine_ = nullptr;
};

} // namespace

void emitAccess(CallInst& op, Value* mask, const WaveContext& context) {
  assert((opOf(op) == Op::Load || opOf(op) == Op::Store) && "only these are accesses");
  AccessEmitter(op, mask, context).emit();
}

} // namespace mppasim::codegen
