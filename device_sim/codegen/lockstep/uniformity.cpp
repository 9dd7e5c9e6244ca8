// Uniformity analysis finds the values that need no vector, and the accesses that need no gather.
//
// It is an optimistic data-flow analysis over the lattice unknown > uniform, affine > varying.
// Local ids are the source of affine values. Their steps are constants, because code is made for
// each `WaveMapping`. Sums, and products by constants, carry steps along exactly. An extension, a
// right shift or a mask does so only if no lane wraps around, as the index of `a[(int)id + n]` may.
// Such a result is *inexact*: the code tests the steps at run time, and has a slow path.
//
// This file has the transfer functions. Control flow also makes values vary, so the iteration to a
// fixed point is in linearization.cpp.
#include "device_sim/codegen/lockstep/uniformity.h"

#include "device_sim/codegen/lower/ops.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/PatternMatch.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

constexpr Uniformity anyVarying{.kind = Uniformity::Varying};
constexpr Uniformity anyUniform{.kind = Uniformity::Uniform};

bool isSmallInteger(const Type& type) {
  return type.isIntegerTy() && type.getIntegerBitWidth() <= 64;
}

/// Combines steps in unsigned arithmetic, which wraps as the kernel's does.
template <typename Combine>
Uniformity combineSteps(const Uniformity& a, const Uniformity& b, Combine combine) {
  Uniformity result{.kind = Uniformity::Affine, .exact = a.exact && b.exact};
  for (unsigned lane = 0; lane < laneCount; ++lane)
    result.steps[lane] = static_cast<std::int64_t>(combine(
        static_cast<std::uint64_t>(a.steps[lane]), static_cast<std::uint64_t>(b.steps[lane])));
  return result;
}

Uniformity scaled(const Uniformity& uniformity, std::uint64_t factor) {
  return combineSteps(uniformity, anyUniform, [&](auto step, auto) { return step * factor; });
}

/// Keeps the steps, as inexact ones, if they are so small that few waves straddle an end of the
/// range.
Uniformity withinRange(Uniformity uniformity, const LinearRange& range, unsigned shift) {
  if (uniformity.spread() > (range.highest - range.lowest).getZExtValue() / laneCount)
    return anyVarying;
  for (std::int64_t& step : uniformity.steps) {
    if (step & maskTrailingOnes<std::uint64_t>(shift))
      return anyVarying;
    step >>= shift;
  }
  return {.kind = Uniformity::Affine, .steps = uniformity.steps, .exact = false};
}

/// The most that can be said of a value that is either `a` or `b` in all lanes.
Uniformity meet(const Uniformity& a, const Uniformity& b) {
  if (a.kind == Uniformity::Unknown || b.kind == Uniformity::Unknown)
    return a.kind == Uniformity::Unknown ? b : a;
  if (a.kind != b.kind || a.steps != b.steps)
    return anyVarying;
  return {a.kind, a.steps, a.exact && b.exact, a.first == b.first ? a.first : std::nullopt};
}

} // namespace

LaneOffsets evenSteps(std::uint64_t stride) {
  LaneOffsets steps{};
  for (unsigned lane = 0; lane < laneCount; ++lane)
    steps[lane] = static_cast<std::int64_t>(lane * stride);
  return steps;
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

Uniformity UniformityAnalysis::of(const Value* value) const {
  if (isa<Instruction>(value))
    return known_.lookup(value);
  const auto* integer = dyn_cast<ConstantInt>(value);
  if (integer && isSmallInteger(*integer->getType()))
    return {.kind = Uniformity::Uniform, .first = integer->getSExtValue()};
  return anyUniform;
}

bool UniformityAnalysis::update(const Instruction& instruction) {
  return !instruction.getType()->isVoidTy() && lowerTo(instruction, derive(instruction));
}

bool UniformityAnalysis::lowerTo(const Instruction& instruction, const Uniformity& uniformity) {
  Uniformity& known = known_[&instruction];
  const Uniformity before = std::exchange(known, meet(known, uniformity));
  assert((known.kind != Uniformity::Uniform || (known.exact && known.spread() == 0)) &&
         "a uniform value has no steps, and needs no test at run time");
  return known != before;
}

Uniformity UniformityAnalysis::derive(const Instruction& instruction) const {
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    Uniformity merged;
    for (const Value* incoming : phi->incoming_values())
      merged = meet(merged, of(incoming));
    merged.first.reset();
    return merged;
  }

  const std::optional<Op> op = opOf(instruction);
  if (op == Op::Query)
    return ofQuery(cast<CallInst>(instruction));
  if (op == Op::Serve)
    return anyVarying;
  if (op == Op::Meet)
    return anyUniform;
  if (op == Op::Load) {
    // The same private address names other memory in each lane.
    const Space space = layout_.sites[constantOperand(cast<CallInst>(instruction), 0)].space;
    if (space == Space::Private || space == Space::Any)
      return anyVarying;
  }

  if (const std::optional<Uniformity> constant = fold(instruction))
    return *constant;
  if (all_of(instruction.operands(), [&](const Value* operand) { return isUniform(operand); }))
    return anyUniform;
  if (isSmallInteger(*instruction.getType()) && !op &&
      all_of(instruction.operands(), [&](const Value* operand) { return of(operand).hasSteps(); }))
    return settle(ofLinear(instruction), *instruction.getType());
  return anyVarying;
}

Uniformity UniformityAnalysis::ofQuery(const CallInst& query) const {
  const auto what = static_cast<Query>(constantOperand(query, 0));
  const std::uint64_t dimension = constantOperand(query, 1);
  if ((what == Query::LocalSize || what == Query::EnqueuedLocalSize) && wave_.wholeGroup)
    return {.kind = Uniformity::Uniform, .first = (*wave_.wholeGroup)[dimension]};
  if (what == Query::SubGroupLocalId) // A wave is a sub-group.
    return settle({.kind = Uniformity::Affine, .steps = evenSteps(1), .first = 0},
                  *query.getType());
  if (what != Query::LocalId)
    return anyUniform;
  const std::optional<LaneOffsets>& steps = wave_.localIdSteps[dimension];
  if (!steps)
    return anyVarying;
  Uniformity uniformity{.kind = Uniformity::Affine, .steps = *steps};
  if (wave_.wholeGroup)
    uniformity.first = 0;
  return settle(uniformity, *query.getType());
}

/// Evaluates integer arithmetic on constants, such as the local id of a one-wave group, by lane.
std::optional<Uniformity> UniformityAnalysis::fold(const Instruction& instruction) const {
  if (!isSmallInteger(*instruction.getType()) ||
      !isa<BinaryOperator, CastInst, ICmpInst, SelectInst>(instruction) ||
      !all_of(instruction.operands(), [&](const Value* v) { return of(v).first.has_value(); }))
    return std::nullopt;

  Uniformity result{.kind = Uniformity::Affine};
  std::uint64_t first = 0;
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    SmallVector<Constant*, 3> operands;
    for (const Value* operand : instruction.operands()) {
      const Uniformity uniformity = of(operand);
      operands.push_back(ConstantInt::get(operand->getType(),
                                          static_cast<std::uint64_t>(uniformity.first.value_or(0)) +
                                              uniformity.steps[lane]));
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

Uniformity UniformityAnalysis::ofLinear(const Instruction& instruction) const {
  Uniformity a = of(instruction.getOperand(0));
  const Uniformity b =
      instruction.getNumOperands() > 1 ? of(instruction.getOperand(1)) : anyUniform;
  a.first.reset();
  const auto constantOf = [](const Uniformity& uniformity) {
    return uniformity.kind == Uniformity::Uniform ? uniformity.first : std::nullopt;
  };
  const std::optional<std::int64_t> constant = constantOf(b);

  if (const std::optional<LinearRange> range = linearRangeOf(instruction)) {
    const std::uint64_t bits = constant.value_or(0);
    if (instruction.getOpcode() != Instruction::And)
      return withinRange(a, *range, bits);
    const Uniformity shifted = withinRange(a, *range, countr_zero(bits));
    return shifted.hasSteps() ? scaled(shifted, std::uint64_t{1} << countr_zero(bits)) : shifted;
  }

  switch (instruction.getOpcode()) {
  case Instruction::Add: return combineSteps(a, b, std::plus());
  case Instruction::Sub: return combineSteps(a, b, std::minus());
  case Instruction::Trunc:
  case Instruction::Freeze: return a;
  case Instruction::Xor: return constant == -1 ? scaled(a, -1) : anyVarying;
  case Instruction::Shl: return constant ? scaled(a, std::uint64_t{1} << *constant) : anyVarying;
  case Instruction::Mul:
    if (const std::optional<std::int64_t> factor = constantOf(of(instruction.getOperand(0))))
      return scaled(b, *factor);
    return constant ? scaled(a, *constant) : anyVarying;
  case Instruction::Select: {
    Uniformity either = meet(b, of(instruction.getOperand(2)));
    either.first.reset();
    return a.kind == Uniformity::Uniform ? either : anyVarying;
  }
  default: return anyVarying;
  }
}

Uniformity UniformityAnalysis::settle(Uniformity uniformity, const Type& type) const {
  if (!uniformity.hasSteps())
    return anyVarying;
  for (unsigned lane = 0; lane < laneCount; ++lane)
    uniformity.steps[lane] = (wave_.lanes >> lane) & 1
                                 ? SignExtend64(uniformity.steps[lane], type.getIntegerBitWidth())
                                 : 0;
  if (uniformity.steps != LaneOffsets{})
    return uniformity;
  uniformity.kind = Uniformity::Uniform;
  return uniformity.exact ? uniformity : anyVarying;
}

} // namespace mppasim::codegen
