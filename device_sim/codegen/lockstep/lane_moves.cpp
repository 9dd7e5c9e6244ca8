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

} // namespace

LaneMoves::LaneMoves(const WaveContext& context, Type* type, Value* stored, Value* mask)
    : b_(context.builder), values_(context.values), context_(context), type_(type),
      element_(type->getScalarType()), elements_(scalarsOf(type).size()),
      elementSize_(type->getScalarSizeInBits() / 8), stored_(stored), mask_(mask) {}

bool LaneMoves::allLanesRun() const { return mask_ == b_.getInt32(firstLanes(laneCount)); }

Parts LaneMoves::uniform(Value* address) {
  if (!stored_)
    return values_.split(b_.CreateAlignedLoad(type_, address, Align(1)));
  // The last work-item wins, as it does when they run in turn.
  b_.CreateAlignedStore(values_.inLane(stored_, values_.highestLane(mask_)), address, Align(1));
  return {};
}

bool LaneMoves::fitsVector(const Span& span) const {
  const auto lanes = ArrayRef(span.offsets).take_front(std::popcount(context_.wave.lanes));
  const Bytes size = Bytes{elements_} * elementSize_;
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

Parts LaneMoves::dense(Value* address, const Span& span, bool ownMemory) {
  assert(fitsVector(span) && "a vector store would overwrite the gaps between lanes");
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
  for (const int lane : seq(std::popcount(context_.wave.lanes))) {
    for (unsigned element = 0; element < elements_; ++element) {
      sources[indexOf(lane, element)] = static_cast<int>(element * laneCount) + lane;
      owners[indexOf(lane, element)] = lane;
    }
  }
  storeVector(b_.CreateShuffleVector(concatenate(b_, values_.parts(stored_)), sources), address,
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
  if (stored_) {
    scatter(values_.parts(stored_), base, offsets);
    return {};
  }
  Value* all = gather(type_, base, offsets);
  Parts parts;
  for (unsigned element = 0; element < elements_; ++element)
    parts.push_back(b_.CreateShuffleVector(all, createStrideMask(element, elements_, laneCount)));
  return parts;
}

Parts LaneMoves::sliced(Value* base, Value* offsets) {
  const Parts stored = stored_ ? values_.parts(stored_) : Parts();
  offsets = b_.CreateMul(offsets, ConstantInt::get(offsets->getType(), laneCount));
  const bool sameForAll = !offsets->getType()->isVectorTy();
  if (sameForAll)
    base = b_.CreatePtrAdd(base, offsets);
  else
    offsets =
        b_.CreateAdd(offsets, values_.constantLanes(b_.getInt32Ty(), evenSteps(elementSize_)));

  Parts loaded;
  for (unsigned element = 0; element < elements_; ++element) {
    Value* slice = b_.CreateConstGEP1_32(b_.getInt8Ty(), base, element * elementSize_ * laneCount);
    if (stored_ && sameForAll)
      storeVector(stored[element], slice, values_.toConditions(mask_), true);
    else if (stored_)
      scatter(stored[element], slice, offsets);
    else if (sameForAll)
      loaded.push_back(b_.CreateAlignedLoad(laneVectorOf(element_), slice, Align(1)));
    else
      loaded.push_back(gather(element_, slice, offsets));
  }
  return loaded;
}

/// Gives the lanes' values one after the other, in one vector.
Value* LaneMoves::gather(Type* type, Value* base, Value* offsets) {
  Value* conditions = values_.toConditions(mask_);
  if (context_.host.hasFastGather && type == element_ && elementSize_ >= 4)
    return b_.CreateMaskedGather(laneVectorOf(type), b_.CreatePtrAdd(base, offsets), Align(1),
                                 conditions, Constant::getNullValue(laneVectorOf(type)));

  offsets = b_.CreateSelect(conditions, offsets, Constant::getNullValue(offsets->getType()));
  SmallVector<Value*, laneCount> loaded;
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    Value* offset = b_.CreateZExt(b_.CreateExtractElement(offsets, lane), b_.getInt64Ty());
    loaded.push_back(b_.CreateAlignedLoad(type, b_.CreatePtrAdd(base, offset), Align(1)));
  }
  return type->isVectorTy() ? concatenate(b_, loaded) : values_.join(laneVectorOf(type), loaded);
}

void LaneMoves::scatter(ArrayRef<Value*> parts, Value* base, Value* offsets) {
  Value* conditions = values_.toConditions(mask_);
  if (context_.host.hasFastGather && parts.size() == 1 && elementSize_ >= 4) {
    b_.CreateMaskedScatter(parts.front(), b_.CreatePtrAdd(base, offsets), Align(1), conditions);
    return;
  }

  // Idle lanes store to the scratch rows, which is cheaper than a branch for each.
  Value* addresses = b_.CreatePtrAdd(base, offsets);
  if (!allLanesRun())
    addresses = b_.CreateSelect(conditions, addresses,
                                b_.CreateVectorSplat(laneCount, b_.scratchRow(FirstDataRow)));
  Value* all = concatenate(b_, parts);
  for (const int lane : seq(std::popcount(context_.wave.lanes))) {
    Value* value =
        parts.size() == 1
            ? b_.CreateExtractElement(all, lane)
            : b_.CreateShuffleVector(all, createStrideMask(lane, laneCount, parts.size()));
    Value* address = allLanesRun() ? b_.CreatePtrAdd(base, b_.CreateExtractElement(offsets, lane))
                                   : b_.CreateExtractElement(addresses, lane);
    b_.CreateAlignedStore(value, address, Align(1));
  }
}

} // namespace mppasim::codegen
