#include "device_sim/codegen/lockstep/lane_moves.h"

#include <llvm/Analysis/VectorUtils.h>

#include <bit>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// A vector load pays while it reads at most this many times what the lanes use.
constexpr unsigned sparsestVectorLoad = 4;

Value* concatenate(IRBuilderBase& builder, ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors.front() : concatenateVectors(builder, vectors);
}

constexpr unsigned quad = 4;

/// Takes each quarter of the four vectors as a row of a matrix, and transposes those matrices.
/// Hosts have an instruction for each of these shuffles.
Parts transposeQuarters(IRBuilderBase& builder, ArrayRef<Value*> rows) {
  const auto mix = [&](Value* first, Value* second, std::array<int, quad> pattern) {
    Lanes<int> indices{};
    for (unsigned lane = 0; lane < laneCount; ++lane)
      indices[lane] = pattern[lane % quad] + static_cast<int>(lane / quad * quad);
    return builder.CreateShuffleVector(first, second, indices);
  };
  constexpr int other = laneCount;
  Parts columns;
  for (const int half : {0, 2}) {
    const std::array interleaved{half, other + half, half + 1, other + half + 1};
    Value* upper = mix(rows[0], rows[1], interleaved);
    Value* lower = mix(rows[2], rows[3], interleaved);
    for (const int pair : {0, 2})
      columns.push_back(mix(upper, lower, {pair, pair + 1, other + pair, other + pair + 1}));
  }
  return columns;
}

/// The first element of each piece. The last piece overlaps the one before unless it is the only
/// one.
SmallVector<unsigned> startsOfQuads(unsigned elements) {
  SmallVector<unsigned> starts;
  for (unsigned start = 0; start < elements; start += quad)
    starts.push_back(std::min(start, elements - std::min(elements, quad)));
  return starts;
}

} // namespace

LaneMoves::LaneMoves(const WaveContext& context, Type* type, Value* stored, Value* mask)
    : b_(context.builder), values_(context.values), context_(context), type_(type),
      element_(type->getScalarType()), elements_(scalarsOf(type).size()),
      elementSize_(type->getScalarSizeInBits() / 8), stored_(stored), mask_(mask) {}

Parts LaneMoves::uniform(Value* address) {
  if (!stored_)
    return values_.split(b_.CreateAlignedLoad(type_, address, Align(1)));
  // The last work-item wins, as it does when they run in turn.
  b_.CreateAlignedStore(values_.inLane(stored_, values_.highestLane(mask_)), address, Align(1));
  return {};
}

bool LaneMoves::fitsVector(const Span& span) const {
  const auto lanes = ArrayRef(span.offsets).take_front(usedLanes());
  const Bytes size = Bytes{elements_} * elementSize_;
  if (movesInQuads() && elements_ > quad) // Its shuffles would be far slower.
    return false;
  if (!stored_)
    return span.length <= size * laneCount * sparsestVectorLoad &&
           all_of(lanes, [&](std::int64_t offset) { return offset % elementSize_ == 0; });

  // A store must cover the span exactly once.
  auto sorted = to_vector(lanes);
  sort(sorted);
  return all_of(enumerate(sorted), [&](const auto& lane) {
    return static_cast<Bytes>(lane.value()) == lane.index() * size;
  });
}

bool LaneMoves::fitsWord() const {
  return elements_ > 1 && std::has_single_bit(elements_) && elements_ * elementSize_ <= 4;
}

Parts LaneMoves::moveAsWords(function_ref<Parts(LaneMoves&)> move) {
  Type* word = b_.getIntNTy(8 * elements_ * elementSize_);
  LaneMoves words(context_, word, stored_, mask_);
  if (stored_)
    words.storedWords_ = values_.regroup(storedParts(), word);
  const Parts loaded = move(words);
  return stored_ ? Parts() : values_.regroup(loaded, element_);
}

Parts LaneMoves::dense(Value* address, const Span& span, bool ownMemory) {
  assert(fitsVector(span) && "a vector store would overwrite the gaps between lanes");
  const std::int64_t size = std::int64_t{elements_} * elementSize_;
  if (fitsWord() && all_of(span.offsets, [&](std::int64_t offset) { return offset % size == 0; }))
    return moveAsWords([&](LaneMoves& words) { return words.dense(address, span, ownMemory); });
  const unsigned length = span.length / elementSize_;
  const auto indexOf = [&](unsigned lane, unsigned element) {
    return static_cast<int>(span.offsets[lane] / elementSize_ + element);
  };

  if (!stored_) {
    Value* all = b_.CreateAlignedLoad(FixedVectorType::get(element_, length), address, Align(1));
    Parts parts;
    for (unsigned element = 0; element < elements_; ++element) {
      Lanes<int> indices{};
      for (unsigned lane = 0; lane < laneCount; ++lane)
        indices[lane] = indexOf(lane, element);
      parts.push_back(b_.CreateShuffleVector(all, indices));
    }
    return parts;
  }

  SmallVector<int> sources(length);
  SmallVector<int> owners(length);
  for (const int lane : seq<int>(usedLanes())) {
    for (unsigned element = 0; element < elements_; ++element) {
      sources[indexOf(lane, element)] = static_cast<int>(element * laneCount) + lane;
      owners[indexOf(lane, element)] = lane;
    }
  }
  storeVector(b_.CreateShuffleVector(concatenate(b_, storedParts()), sources), address,
              b_.CreateShuffleVector(values_.toConditions(mask_), owners), ownMemory);
  return {};
}

void LaneMoves::storeVector(Value* vector, Value* address, Value* conditions, bool ownMemory) {
  const auto* constant = dyn_cast<Constant>(conditions);
  if (constant && constant->isAllOnesValue()) {
    b_.CreateAlignedStore(vector, address, Align(1));
  } else if (ownMemory) {
    Value* old = b_.CreateAlignedLoad(vector->getType(), address, Align(1));
    b_.CreateAlignedStore(b_.CreateSelect(conditions, vector, old), address, Align(1));
  } else {
    // Masked stores are slow on some hosts, and most guards let all lanes through.
    BasicBlock* all = b_.newBlock("all");
    BasicBlock* some = b_.newBlock("some");
    BasicBlock* after = b_.newBlock();
    b_.CreateCondBr(b_.CreateICmpEQ(mask_, context_.allLanes()), all, some);
    b_.SetInsertPoint(all);
    b_.CreateAlignedStore(vector, address, Align(1));
    b_.CreateBr(after);
    b_.SetInsertPoint(some);
    b_.CreateMaskedStore(vector, address, Align(1), conditions);
    b_.CreateBr(after);
    b_.SetInsertPoint(after);
  }
}

Parts LaneMoves::scattered(Value* base, Value* offsets) {
  if (fitsWord())
    return moveAsWords([&](LaneMoves& words) { return words.scattered(base, offsets); });
  if (stored_) {
    if (movesInQuads())
      storeQuads(storedParts(), addressesOf(base, offsets));
    else
      scatter(storedParts(), base, offsets);
    return {};
  }
  if (movesInQuads())
    return loadQuads(addressesOf(base, offsets));
  Value* all = gather(type_, base, offsets);
  Parts parts;
  for (unsigned element = 0; element < elements_; ++element)
    parts.push_back(b_.CreateShuffleVector(all, createStrideMask(element, elements_, laneCount)));
  return parts;
}

Parts LaneMoves::sliced(Value* base, Value* offsets, Bytes slice) {
  const Parts stored = stored_ ? storedParts() : Parts();
  const auto constant = [&](Bytes number) { return ConstantInt::get(offsets->getType(), number); };
  Parts loaded;
  for (unsigned element = 0; element < elements_; ++element) {
    Value* offset = b_.CreateAdd(offsets, constant(Bytes{element} * elementSize_));
    Value* within = slice == elementSize_ ? constant(0) : b_.CreateAnd(offset, slice - 1);
    Value* slices = b_.CreateMul(b_.CreateSub(offset, within), constant(laneCount));
    if (!offsets->getType()->isVectorTy()) {
      loaded.push_back(moveInSlice(stored_ ? stored[element] : nullptr,
                                   b_.CreatePtrAdd(base, slices), within, slice));
      continue;
    }
    Value* places = b_.CreateAdd(b_.CreateAdd(slices, within),
                                 values_.constantLanes(b_.getInt32Ty(), evenSteps(slice)));
    if (stored_)
      scatter(stored[element], base, places);
    else
      loaded.push_back(gather(element_, base, places));
  }
  return stored_ ? Parts() : loaded;
}

/// Loads or stores an element that is so far `within` the slice of every lane.
Value* LaneMoves::moveInSlice(Value* stored, Value* slices, Value* within, Bytes slice) {
  const bool fills = slice == elementSize_;
  Type* whole = laneVectorOf(fills ? element_ : b_.getIntNTy(8 * slice));
  Value* moved = stored ? stored : b_.CreateAlignedLoad(whole, slices, Align(1));
  if (!fills) {
    Type* bits = laneVectorOf(b_.getIntNTy(8 * elementSize_));
    Value* shift = b_.CreateVectorSplat(
        laneCount, b_.CreateTrunc(b_.CreateShl(within, 3), whole->getScalarType()));
    if (!stored)
      return b_.CreateBitCast(b_.CreateTrunc(b_.CreateLShr(moved, shift), bits),
                              laneVectorOf(element_));
    const auto inPlace = [&](Value* part) {
      return b_.CreateShl(b_.CreateZExt(b_.CreateBitCast(part, bits), whole), shift);
    };
    Value* kept = b_.CreateNot(inPlace(Constant::getAllOnesValue(bits)));
    Value* others = b_.CreateAnd(b_.CreateAlignedLoad(whole, slices, Align(1)), kept);
    moved = b_.CreateOr(others, inPlace(stored));
  }
  if (stored)
    storeVector(moved, slices, values_.toConditions(mask_), true);
  return moved;
}

/// Idle lanes load from `base` and store to the scratch rows, which is cheaper than a branch for
/// each.
LaneMoves::Addresses LaneMoves::addressesOf(Value* base, Value* offsets) {
  Value* conditions = values_.toConditions(mask_);
  Value* places = b_.CreateSelect(conditions, offsets, Constant::getNullValue(offsets->getType()));
  const bool usesScratch = stored_ && mask_ != context_.allLanes();
  if (usesScratch)
    places = b_.CreateSelect(conditions, b_.CreatePtrAdd(base, offsets),
                             b_.CreateVectorSplat(laneCount, b_.scratchRow(FirstDataRow)));
  return [=, this](unsigned lane) {
    Value* place = b_.CreateExtractElement(places, lane);
    return usesScratch ? place : b_.CreatePtrAdd(base, b_.CreateZExt(place, b_.getInt64Ty()));
  };
}

Parts LaneMoves::loadQuads(const Addresses& addressOf) {
  const unsigned width = std::min(elements_, quad);
  Parts parts(elements_);
  for (const unsigned start : startsOfQuads(elements_)) {
    Parts rows;
    for (unsigned row = 0; row < quad; ++row) {
      Parts quarters;
      for (unsigned lane = row; lane < laneCount; lane += quad) {
        Value* piece =
            b_.CreateAlignedLoad(FixedVectorType::get(element_, width),
                                 b_.CreateConstGEP1_32(element_, addressOf(lane), start), Align(1));
        quarters.push_back(
            b_.CreateShuffleVector(piece, createSequentialMask(0, width, quad - width)));
      }
      rows.push_back(concatenate(b_, quarters));
    }
    std::copy_n(transposeQuarters(b_, rows).begin(), width, parts.begin() + start);
  }
  return parts;
}

void LaneMoves::storeQuads(ArrayRef<Value*> parts, const Addresses& addressOf) {
  const unsigned width = std::min(elements_, quad);
  for (const unsigned start : startsOfQuads(elements_)) {
    Parts columns(parts.slice(start, width));
    columns.resize(quad, columns.back());
    const Parts rows = transposeQuarters(b_, columns);
    for (unsigned lane = 0; lane < usedLanes(); ++lane)
      b_.CreateAlignedStore(
          b_.CreateShuffleVector(rows[lane % quad],
                                 createSequentialMask(lane / quad * quad, width, 0)),
          b_.CreateConstGEP1_32(element_, addressOf(lane), start), Align(1));
  }
}

/// Gives the lanes' values one after the other, in one vector.
Value* LaneMoves::gather(Type* type, Value* base, Value* offsets) {
  if (context_.host.hasFastGather && type == element_ && elementSize_ >= 4)
    return b_.CreateMaskedGather(laneVectorOf(type), b_.CreatePtrAdd(base, offsets), Align(1),
                                 values_.toConditions(mask_),
                                 Constant::getNullValue(laneVectorOf(type)));
  SmallVector<Value*, laneCount> loaded;
  const Addresses addressOf = addressesOf(base, offsets);
  for (unsigned lane = 0; lane < laneCount; ++lane)
    loaded.push_back(b_.CreateAlignedLoad(type, addressOf(lane), Align(1)));
  return type->isVectorTy() ? concatenate(b_, loaded) : values_.join(laneVectorOf(type), loaded);
}

void LaneMoves::scatter(ArrayRef<Value*> parts, Value* base, Value* offsets) {
  if (context_.host.hasFastGather && parts.size() == 1 && elementSize_ >= 4) {
    b_.CreateMaskedScatter(parts.front(), b_.CreatePtrAdd(base, offsets), Align(1),
                           values_.toConditions(mask_));
    return;
  }
  Value* all = concatenate(b_, parts);
  const Addresses addressOf = addressesOf(base, offsets);
  for (unsigned lane = 0; lane < usedLanes(); ++lane) {
    Value* value =
        parts.size() == 1
            ? b_.CreateExtractElement(all, lane)
            : b_.CreateShuffleVector(all, createStrideMask(lane, laneCount, parts.size()));
    b_.CreateAlignedStore(value, addressOf(lane), Align(1));
  }
}

} // namespace mppasim::codegen
