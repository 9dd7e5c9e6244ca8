// An offset has 64 bits, but is usually a sum of scaled indices that have 32, and computing only
// its low half takes a fraction of the instructions. So the sum is split into a uniform part and a
// few varying terms. Each term's range comes from LLVM's value tracking, or else from a test at run
// time. The same ranges bound the whole sum, which is how a look-up in a small table is recognised.
#include "device_sim/codegen/lockstep/scattered_offsets.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

// Three parts within these add up to more than -2^31 and less than 2^32. So if the sum's low half
// is below 2^31, it is the whole sum.
constexpr std::size_t mostParts = 3;
constexpr std::int64_t lowestPart = -(1 << 29);
constexpr std::int64_t endOfPart = 1 << 30;

constexpr std::int64_t largestScale = 1 << 24;

ConstantRange rangeBetween(std::int64_t lowest, std::int64_t end) {
  return {APInt(64, lowest, true), APInt(64, end, true)};
}

/// `value` has the range's width, or is narrower and can hold its bounds.
Value* emitIsWithin(IRBuilderBase& builder, Value* value, const ConstantRange& range) {
  const auto constant = [&](const APInt& number) {
    return ConstantInt::get(value->getType(),
                            number.trunc(value->getType()->getScalarSizeInBits()));
  };
  return builder.CreateICmpULT(builder.CreateSub(value, constant(range.getLower())),
                               constant(range.getUpper() - range.getLower()));
}

} // namespace

ScatteredOffsets::ScatteredOffsets(HostBuilder& builder, WaveValues& values, Value* offset)
    : b_(builder), values_(values), offset_(offset) {
  assert(offset->getType()->isIntegerTy(64) && "lowering gives every offset 64 bits");
  split(offset, 1);
  if (varying_.size() + (uniform_.empty() ? 0 : 1) > mostParts) {
    uniform_.clear();
    varying_ = {{offset, 1}};
  }
}

void ScatteredOffsets::split(Value* value, std::int64_t scale) {
  using namespace PatternMatch;
  Value* left = nullptr;
  Value* right = nullptr;
  std::uint64_t factor = 0;
  const auto scalesBy = [&](std::uint64_t more) {
    return more != 0 && more <= static_cast<std::uint64_t>(largestScale / scale);
  };
  if (values_.isUniform(value)) {
    if (!match(value, m_Zero()))
      uniform_.push_back({value, scale});
  } else if (match(value, m_Add(m_Value(left), m_Value(right))) && varying_.size() < mostParts) {
    split(left, scale);
    split(right, scale);
  } else if (match(value, m_c_Mul(m_Value(left), m_ConstantInt(factor))) && scalesBy(factor)) {
    split(left, scale * static_cast<std::int64_t>(factor));
  } else if (match(value, m_Shl(m_Value(left), m_ConstantInt(factor))) && factor < 32 &&
             scalesBy(std::uint64_t{1} << factor)) {
    split(left, scale << factor);
  } else if (match(value, m_ZExtOrSExt(m_Value(left))) &&
             left->getType()->getIntegerBitWidth() <= 32) {
    varying_.push_back({left, scale, isa<SExtInst>(value)});
  } else {
    varying_.push_back({value, scale});
  }
}

ConstantRange ScatteredOffsets::Term::range() const {
  const DataLayout& layout = cast<Instruction>(value)->getDataLayout();
  const ConstantRange own =
      computeConstantRange(value, isSigned)
          .intersectWith(ConstantRange::fromKnownBits(computeKnownBits(value, layout), isSigned));
  return isSigned ? own.sextOrTrunc(64) : own.zextOrTrunc(64);
}

Value* ScatteredOffsets::emitUniformPart() {
  Value* sum = b_.getInt64(0);
  for (const Term& term : uniform_)
    sum = b_.CreateAdd(b_.CreateMul(values_.first(term.value), b_.getInt64(term.scale)), sum);
  return sum;
}

ScatteredOffsets::Narrow ScatteredOffsets::emitNarrow() {
  Type* type = laneVectorOf(b_.getInt32Ty());
  Value* uniform = emitUniformPart();
  Narrow narrow{b_.CreateVectorSplat(laneCount, b_.CreateTrunc(uniform, b_.getInt32Ty())),
                Constant::getAllOnesValue(laneVectorOf(b_.getInt1Ty())),
                emitIsWithin(b_, uniform, rangeBetween(lowestPart, endOfPart))};

  const bool isAlone = uniform_.empty() && varying_.size() == 1;
  for (const Term& term : varying_) {
    Value* lanes = values_.lanes(term.value);
    if (lanes->getType()->getScalarSizeInBits() < 32)
      lanes = b_.CreateIntCast(lanes, type, term.isSigned);
    const ConstantRange allowed =
        rangeBetween(isAlone || !term.isSigned ? 0 : lowestPart / term.scale,
                     (isAlone ? 2 * endOfPart : endOfPart) / term.scale);
    if (!allowed.contains(term.range()))
      narrow.inEachLane = b_.CreateAnd(emitIsWithin(b_, lanes, allowed), narrow.inEachLane);
    narrow.lanes =
        b_.CreateAdd(b_.CreateMul(b_.CreateTrunc(lanes, type), ConstantInt::get(type, term.scale)),
                     narrow.lanes);
  }
  return narrow;
}

std::optional<ScatteredOffsets::Extent> ScatteredOffsets::emitExtent(std::uint64_t longest) {
  ConstantRange sum(APInt(64, 0));
  for (const Term& term : varying_)
    sum = sum.add(term.range().multiply(APInt(64, term.scale)));
  if (sum.isEmptySet() || sum.isSizeLargerThan(longest))
    return std::nullopt;
  return Extent{b_.CreateAdd(emitUniformPart(), b_.getInt(sum.getLower())),
                (sum.getUpper() - sum.getLower() - 1).getZExtValue()};
}

bool ScatteredOffsets::mayBeConsecutive() const {
  if (values_.uniformityOf(offset_).hasSteps())
    return false;
  constexpr std::size_t mostSources = 64;
  bool followsId = false;
  SmallSetVector<Value*, 16> sources;
  sources.insert(offset_);
  for (std::size_t next = 0; next < sources.size();) { // The list grows meanwhile.
    Value* source = sources[next++];
    if (const Uniformity uniformity = values_.uniformityOf(source); uniformity.hasSteps()) {
      followsId |= uniformity.kind == Uniformity::Affine;
      continue;
    }
    auto& step = *cast<Instruction>(source);
    const bool spreadsLanes = step.getOpcode() == Instruction::Mul &&
                              none_of(step.operands(), IsaPred<Constant>) &&
                              any_of(step.operands(), [&](const Value* factor) {
                                return values_.uniformityOf(factor).kind == Uniformity::Affine;
                              });
    if (opOf(step) || spreadsLanes || sources.size() > mostSources)
      return false;
    sources.insert(step.value_op_begin(), step.value_op_end());
  }
  return followsId;
}

} // namespace mppasim::codegen
