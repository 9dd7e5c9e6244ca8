#include "device_sim/codegen/lockstep/shape.h"

#include "device_sim/codegen/lower/ops.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/PatternMatch.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

constexpr VectorShape varyingShape{.kind = VectorShape::Varying};
constexpr VectorShape uniformShape{.kind = VectorShape::Uniform};

bool isSmallInteger(const Type& type) {
  return type.isIntegerTy() && type.getIntegerBitWidth() <= 64;
}

/// Combines steps in unsigned arithmetic, which wraps as the kernel's does.
template <typename Combine>
VectorShape combineSteps(const VectorShape& a, const VectorShape& b, Combine combine) {
  VectorShape result{.kind = VectorShape::Affine, .exact = a.exact && b.exact};
  for (unsigned lane = 0; lane < laneCount; ++lane)
    result.steps[lane] = static_cast<std::int64_t>(combine(
        static_cast<std::uint64_t>(a.steps[lane]), static_cast<std::uint64_t>(b.steps[lane])));
  return result;
}

VectorShape scaled(const VectorShape& shape, std::uint64_t factor) {
  return combineSteps(shape, uniformShape, [&](auto step, auto) { return step * factor; });
}

/// Steps survive where few waves straddle an end of the range.
VectorShape withinRange(VectorShape shape, const LinearRange& range, unsigned shift) {
  const auto [lowest, highest] = std::ranges::minmax(shape.steps);
  const std::uint64_t spread = static_cast<std::uint64_t>(highest) - lowest;
  if (spread > (range.highest - range.lowest).getZExtValue() / laneCount)
    return varyingShape;
  for (std::int64_t& step : shape.steps) {
    if (step & maskTrailingOnes<std::uint64_t>(shift))
      return varyingShape;
    step >>= shift;
  }
  return {.kind = VectorShape::Affine, .steps = shape.steps, .exact = false};
}

} // namespace

VectorShape meet(const VectorShape& a, const VectorShape& b) {
  if (a.kind == VectorShape::Unknown || b.kind == VectorShape::Unknown)
    return a.kind == VectorShape::Unknown ? b : a;
  if (a.kind != b.kind || a.steps != b.steps)
    return varyingShape;
  return {a.kind, a.steps, a.exact && b.exact, a.first == b.first ? a.first : std::nullopt};
}

std::optional<LinearRange> linearRangeOf(const Instruction& instruction) {
  using namespace PatternMatch;
  if (!isa<BinaryOperator, CastInst>(instruction))
    return std::nullopt;
  const unsigned bits = instruction.getOperand(0)->getType()->getScalarSizeInBits();
  const APInt* mask = nullptr;
  if (isa<SExtInst>(instruction) || match(&instruction, m_AShr(m_Value(), m_ConstantInt())))
    return LinearRange{APInt::getSignedMinValue(bits), APInt::getSignedMaxValue(bits), true};
  if (isa<ZExtInst>(instruction) || match(&instruction, m_LShr(m_Value(), m_ConstantInt())))
    return LinearRange{APInt::getZero(bits), APInt::getMaxValue(bits)};
  // A mask may also clear low bits, as long as the steps have none of them set.
  if (match(&instruction, m_And(m_Value(), m_APInt(mask))) && mask->isShiftedMask())
    return LinearRange{APInt::getZero(bits), APInt::getLowBitsSet(bits, mask->getActiveBits())};
  return std::nullopt;
}

VectorShape Shapes::of(const Value* value) const {
  if (isa<Instruction>(value))
    return shapes_.lookup(value);
  const auto* integer = dyn_cast<ConstantInt>(value);
  if (integer && isSmallInteger(*integer->getType()))
    return {.kind = VectorShape::Uniform, .first = integer->getSExtValue()};
  return uniformShape;
}

bool Shapes::update(const Instruction& instruction) {
  return !instruction.getType()->isVoidTy() && lowerTo(instruction, derive(instruction));
}

bool Shapes::makeVarying(const Instruction& instruction) {
  return lowerTo(instruction, varyingShape);
}

bool Shapes::lowerTo(const Instruction& instruction, const VectorShape& shape) {
  VectorShape& known = shapes_[&instruction];
  const VectorShape before = std::exchange(known, meet(known, shape));
  return known != before;
}

VectorShape Shapes::derive(const Instruction& instruction) const {
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    VectorShape merged;
    for (const Value* incoming : phi->incoming_values())
      merged = meet(merged, of(incoming));
    merged.first.reset();
    return merged;
  }

  const std::optional<Op> op = opOf(instruction);
  if (op == Op::Query)
    return ofQuery(cast<CallInst>(instruction));
  if (op == Op::Serve)
    return varyingShape;
  if (op == Op::Load) {
    // The same private address is another place in each lane.
    const Space space = layout_.sites[constantOperand(cast<CallInst>(instruction), 0)].space;
    if (space == Space::Private || space == Space::Any)
      return varyingShape;
  }

  if (const std::optional<VectorShape> constant = fold(instruction))
    return *constant;
  if (all_of(instruction.operands(), [&](const Value* operand) { return isUniform(operand); }))
    return uniformShape;
  if (isSmallInteger(*instruction.getType()) && !op &&
      all_of(instruction.operands(), [&](const Value* operand) { return of(operand).hasSteps(); }))
    return settle(ofLinear(instruction), *instruction.getType());
  return varyingShape;
}

VectorShape Shapes::ofQuery(const CallInst& query) const {
  const auto what = static_cast<Query>(constantOperand(query, 0));
  const std::uint64_t dimension = constantOperand(query, 1);
  if ((what == Query::LocalSize || what == Query::EnqueuedLocalSize) && wave_.wholeGroup)
    return {.kind = VectorShape::Uniform, .first = (*wave_.wholeGroup)[dimension]};
  if (what != Query::LocalId)
    return uniformShape;
  const std::optional<LaneOffsets>& steps = wave_.localIdSteps[dimension];
  if (!steps)
    return varyingShape;
  VectorShape shape{.kind = VectorShape::Affine, .steps = *steps};
  if (wave_.wholeGroup)
    shape.first = 0;
  return settle(shape, *query.getType());
}

/// Evaluates integer arithmetic on constants, such as the local id of a one-wave group, by lane.
std::optional<VectorShape> Shapes::fold(const Instruction& instruction) const {
  if (!isSmallInteger(*instruction.getType()) ||
      !isa<BinaryOperator, CastInst, ICmpInst, SelectInst>(instruction) ||
      !all_of(instruction.operands(), [&](const Value* v) { return of(v).first.has_value(); }))
    return std::nullopt;

  VectorShape result{.kind = VectorShape::Affine};
  std::uint64_t first = 0;
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    SmallVector<Constant*, 3> operands;
    for (const Value* operand : instruction.operands()) {
      const VectorShape shape = of(operand);
      operands.push_back(
          ConstantInt::get(operand->getType(), static_cast<std::uint64_t>(shape.first.value_or(0)) +
                                                   shape.steps[lane]));
    }
    const auto* value = dyn_cast_or_null<ConstantInt>(ConstantFoldInstOperands(
        const_cast<Instruction*>(&instruction), operands, instruction.getDataLayout()));
    if (!value)
      return std::nullopt;
    if (lane == 0)
      result.first = first = value->getSExtValue();
    result.steps[lane] = static_cast<std::int64_t>(value->getSExtValue() - first);
  }
  return settle(result, *instruction.getType());
}

VectorShape Shapes::ofLinear(const Instruction& instruction) const {
  VectorShape a = of(instruction.getOperand(0));
  const VectorShape b =
      instruction.getNumOperands() > 1 ? of(instruction.getOperand(1)) : uniformShape;
  a.first.reset();
  const auto constantOf = [](const VectorShape& shape) {
    return shape.kind == VectorShape::Uniform ? shape.first : std::nullopt;
  };
  const std::optional<std::int64_t> constant = constantOf(b);

  if (const std::optional<LinearRange> range = linearRangeOf(instruction)) {
    const std::uint64_t bits = constant.value_or(0);
    if (instruction.getOpcode() != Instruction::And)
      return withinRange(a, *range, bits);
    const VectorShape shifted = withinRange(a, *range, countr_zero(bits));
    return shifted.hasSteps() ? scaled(shifted, std::uint64_t{1} << countr_zero(bits)) : shifted;
  }

  switch (instruction.getOpcode()) {
  case Instruction::Add: return combineSteps(a, b, std::plus());
  case Instruction::Sub: return combineSteps(a, b, std::minus());
  case Instruction::Trunc:
  case Instruction::Freeze: return a;
  case Instruction::Xor: return constant == -1 ? scaled(a, -1) : varyingShape;
  case Instruction::Shl: return constant ? scaled(a, std::uint64_t{1} << *constant) : varyingShape;
  case Instruction::Mul:
    if (const std::optional<std::int64_t> factor = constantOf(of(instruction.getOperand(0))))
      return scaled(b, *factor);
    return constant ? scaled(a, *constant) : varyingShape;
  case Instruction::Select: {
    VectorShape either = meet(b, of(instruction.getOperand(2)));
    either.first.reset();
    return a.kind == VectorShape::Uniform ? either : varyingShape;
  }
  default: return varyingShape;
  }
}

VectorShape Shapes::settle(VectorShape shape, const Type& type) const {
  if (!shape.hasSteps())
    return varyingShape;
  for (unsigned lane = 0; lane < laneCount; ++lane)
    shape.steps[lane] =
        (wave_.lanes >> lane) & 1 ? SignExtend64(shape.steps[lane], type.getIntegerBitWidth()) : 0;
  if (shape.steps != LaneOffsets{})
    return shape;
  shape.kind = VectorShape::Uniform;
  return shape.exact ? shape : varyingShape;
}

} // namespace mppasim::codegen
