#include "device_sim/codegen/lockstep/wave_values.h"

namespace mppasim::codegen {

using namespace llvm;

namespace {

SmallVector<Type*, 4> membersOf(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return SmallVector<Type*, 4>(vector->getNumElements(), vector->getElementType());
  if (auto* array = dyn_cast<ArrayType>(type))
    return SmallVector<Type*, 4>(array->getNumElements(), array->getElementType());
  return SmallVector<Type*, 4>(type->subtypes());
}

bool isScalar(const Type* type) { return !type->isVectorTy() && !type->isAggregateType(); }

} // namespace

SmallVector<Type*, 4> scalarsOf(Type* type) {
  if (isScalar(type))
    return {type};
  SmallVector<Type*, 4> scalars;
  for (Type* member : membersOf(type))
    scalars.append(scalarsOf(member));
  return scalars;
}

VectorType* laneVectorOf(Type* scalar) { return FixedVectorType::get(scalar, laneCount); }

void WaveValues::define(const Value& value, Entry entry) {
  assert(uniformityOf(&value).hasSteps() == (entry.first != nullptr) &&
         uniformityOf(&value).needsVectors() == (entry.emitParts || !entry.parts.empty()) &&
         "a value is emitted in the form that the analysis chose");
  entries_[&value] = std::move(entry);
}

WaveValues::Entry WaveValues::entryAs(const Uniformity& phi, Value* value) {
  return {phi.hasSteps() ? first(value) : nullptr, phi.exact ? nullptr : stepsHold(value),
          phi.needsVectors() ? parts(value) : Parts()};
}

Value* WaveValues::first(Value* value) {
  assert(uniformityOf(value).hasSteps() && "a varying value's first lane may be idle");
  if (!isa<Instruction>(value))
    return value;
  if (const std::optional<std::int64_t> constant = uniformityOf(value).first)
    return ConstantInt::get(value->getType(), *constant, true);
  return entries_[value].first;
}

Value* WaveValues::stepsHold(Value* value) {
  return uniformityOf(value).exact ? b_.getTrue() : entries_[value].stepsHold;
}

Parts WaveValues::parts(Value* value) {
  const Uniformity uniformity = uniformityOf(value);
  if (uniformity.needsVectors()) {
    const Entry entry = entries_.lookup(value);
    return entry.emitParts ? entry.emitParts() : entry.parts;
  }
  Parts result = split(first(value));
  for (Value*& part : result)
    part = b_.CreateVectorSplat(laneCount, part);
  if (uniformity.kind == Uniformity::Affine)
    result[0] = b_.CreateAdd(result[0], constantLanes(value->getType(), uniformity.steps));
  return result;
}

Value* WaveValues::inLane(Value* value, Value* lane) {
  if (isUniform(value))
    return first(value);
  Parts scalars = parts(value);
  for (Value*& scalar : scalars)
    scalar = b_.CreateExtractElement(scalar, lane);
  return join(value->getType(), scalars);
}

Parts WaveValues::split(Value* value) {
  Type* type = value->getType();
  if (isScalar(type))
    return {value};
  Parts scalars;
  for (const unsigned i : seq<unsigned>(membersOf(type).size()))
    scalars.append(split(type->isVectorTy() ? b_.CreateExtractElement(value, i)
                                            : b_.CreateExtractValue(value, i)));
  return scalars;
}

Value* WaveValues::join(Type* type, ArrayRef<Value*> scalars) {
  if (isScalar(type))
    return scalars.front();
  Value* whole = PoisonValue::get(type);
  for (const auto [i, memberType] : enumerate(membersOf(type))) {
    Value* member = join(memberType, scalars);
    scalars = scalars.drop_front(scalarsOf(memberType).size());
    whole = type->isVectorTy() ? b_.CreateInsertElement(whole, member, i)
                               : b_.CreateInsertValue(whole, member, i);
  }
  return whole;
}

Parts WaveValues::regroup(ArrayRef<Value*> parts, Type* scalar) {
  const unsigned fromBits = parts.front()->getType()->getScalarSizeInBits();
  const unsigned toBits = scalar->getScalarSizeInBits();
  Type* from = laneVectorOf(b_.getIntNTy(fromBits));
  Type* to = laneVectorOf(b_.getIntNTy(toBits));
  Parts result;
  for (std::uint64_t bit = 0; bit < parts.size() * fromBits; bit += toBits) {
    Value* part = b_.CreateBitCast(parts[bit / fromBits], from);
    part = b_.CreateZExtOrTrunc(b_.CreateLShr(part, bit % fromBits), to);
    for (unsigned filled = fromBits; filled < toBits; filled += fromBits) {
      Value* more = b_.CreateZExt(b_.CreateBitCast(parts[(bit + filled) / fromBits], from), to);
      part = b_.CreateOr(part, b_.CreateShl(more, filled));
    }
    result.push_back(b_.CreateBitCast(part, laneVectorOf(scalar)));
  }
  return result;
}

Value* WaveValues::toMask(Value* conditions) {
  if (auto* constant = dyn_cast<Constant>(conditions)) {
    LaneMask mask = 0;
    for (unsigned lane = 0; lane < laneCount; ++lane)
      mask |= LaneMask{constant->getAggregateElement(lane)->isOneValue()} << lane;
    return b_.getInt32(mask);
  }
  return b_.CreateZExt(b_.CreateBitCast(conditions, b_.getIntNTy(laneCount)), b_.getInt32Ty());
}

Value* WaveValues::toConditions(Value* mask) {
  if (const auto* constant = dyn_cast<ConstantInt>(mask)) {
    LaneOffsets bits{};
    for (unsigned lane = 0; lane < laneCount; ++lane)
      bits[lane] = constant->getValue()[lane];
    return constantLanes(b_.getInt1Ty(), bits);
  }
  return b_.CreateBitCast(b_.CreateTrunc(mask, b_.getIntNTy(laneCount)),
                          laneVectorOf(b_.getInt1Ty()));
}

Value* WaveValues::holdsFor(Value* mask, Value* conditions) {
  return b_.CreateICmpEQ(b_.CreateAnd(toMask(conditions), mask), mask);
}

Value* WaveValues::lowestLane(Value* mask) {
  return b_.CreateBinaryIntrinsic(Intrinsic::cttz, mask, b_.getTrue());
}

Value* WaveValues::highestLane(Value* mask) {
  return b_.CreateSub(b_.getInt32(31),
                      b_.CreateBinaryIntrinsic(Intrinsic::ctlz, mask, b_.getTrue()));
}

Constant* WaveValues::constantLanes(Type* scalar, const LaneOffsets& values) {
  SmallVector<Constant*, laneCount> lanes;
  for (const std::int64_t value : values)
    lanes.push_back(ConstantInt::get(scalar, value, true));
  return ConstantVector::get(lanes);
}

} // namespace mppasim::codegen
