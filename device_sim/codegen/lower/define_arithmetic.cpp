// Gives every arithmetic instruction a defined result, the same on every host.
//
// Undefined arithmetic must not trap, must not let the host's optimiser remove a bounds test, and
// must give both engines the same value. Idle lanes compute on any values at all, so this matters
// for correct kernels too. Shift counts and vector indices are brought into range, a division that
// would trap divides by 1, and a conversion out of range gives the lowest integer. Undefined
// constants become 0, and the flags that could make poison are dropped.
#include "device_sim/codegen/lower/lower.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

namespace mppasim::codegen {

using namespace llvm;

namespace {

Constant* withoutUndef(Constant* constant) {
  Type* type = constant->getType();
  if (isa<UndefValue>(constant))
    return Constant::getNullValue(type);
  if (!isa<ConstantAggregate>(constant))
    return constant;
  SmallVector<Constant*> members;
  for (Value* member : constant->operands())
    members.push_back(withoutUndef(cast<Constant>(member)));
  if (auto* record = dyn_cast<StructType>(type))
    return ConstantStruct::get(record, members);
  if (auto* array = dyn_cast<ArrayType>(type))
    return ConstantArray::get(array, members);
  return ConstantVector::get(members);
}

/// Each visit gives the value that replaces the instruction, or null if it was fixed in place.
class Definer : public InstVisitor<Definer, Value*> {
public:
  explicit Definer(Instruction& instruction) : builder_(&instruction) {}

  static Value* visitInstruction(Instruction& /*other*/) { return nullptr; }

  Value* visitBinaryOperator(BinaryOperator& operation) {
    Value* left = operation.getOperand(0);
    Value* right = operation.getOperand(1);
    // Sums are what the lockstep engine looks for in addresses.
    if (const auto* either = dyn_cast<PossiblyDisjointInst>(&operation);
        either && either->isDisjoint())
      return builder_.CreateAdd(left, right);
    if (operation.isShift())
      operation.setOperand(1, below(right, operation.getType()->getScalarSizeInBits()));
    else if (operation.isIntDivRem())
      operation.setOperand(1, safeDivisor(operation.getOpcode(), left, right));
    return nullptr;
  }

  Value* visitExtractElementInst(ExtractElementInst& extract) { return boundIndex(extract, 1); }
  Value* visitInsertElementInst(InsertElementInst& insert) { return boundIndex(insert, 2); }

  static Value* visitShuffleVectorInst(ShuffleVectorInst& shuffle) {
    SmallVector<int> mask(shuffle.getShuffleMask());
    std::ranges::replace(mask, PoisonMaskElem, 0);
    shuffle.setShuffleMask(mask);
    return nullptr;
  }

  Value* visitFPToSIInst(FPToSIInst& cast) { return toSigned(cast.getOperand(0), cast.getType()); }

  Value* visitFPToUIInst(FPToUIInst& cast) {
    Value* real = cast.getOperand(0);
    const unsigned bits = cast.getType()->getScalarSizeInBits();
    if (bits < 32)
      return toSigned(real, cast.getType());
    // The upper half of the range is the lower half of the signed one.
    Constant* range = ConstantFP::get(real->getType(), std::ldexp(1.0, static_cast<int>(bits)));
    Constant* half = ConstantFP::get(real->getType(), std::ldexp(0.5, static_cast<int>(bits)));
    Value* wrapped =
        builder_.CreateFSub(builder_.CreateUnaryIntrinsic(Intrinsic::floor, real), range);
    return toSigned(builder_.CreateSelect(builder_.CreateFCmpOGE(real, half), wrapped, real),
                    cast.getType());
  }

  Value* visitIntrinsicInst(IntrinsicInst& call) {
    switch (call.getIntrinsicID()) {
    case Intrinsic::fmuladd: // The device fuses, whether the host would or not.
      return builder_.CreateIntrinsic(Intrinsic::fma, {call.getType()},
                                      SmallVector<Value*>(call.args()));
    case Intrinsic::maxnum: return choose(CmpInst::FCMP_OGT, call);
    case Intrinsic::minnum: return choose(CmpInst::FCMP_OLT, call);
    case Intrinsic::ctlz:
    case Intrinsic::cttz:
    case Intrinsic::abs: call.setArgOperand(1, builder_.getFalse()); return nullptr;
    default: return nullptr;
    }
  }

private:
  /// LLVM 19 takes `maxnum(fabs(x), -1)` for positive, though a NaN gives -1, and an index made of
  /// its bits would escape the bounds test.
  Value* choose(CmpInst::Predicate isBetter, IntrinsicInst& call) {
    Value* left = call.getArgOperand(0);
    Value* right = call.getArgOperand(1);
    Value* better = builder_.CreateSelect(builder_.CreateFCmp(isBetter, left, right), left, right);
    return builder_.CreateSelect(builder_.CreateFCmpUNO(right, right), left, better);
  }

  Value* below(Value* value, unsigned limit) {
    Constant* largest = ConstantInt::get(value->getType(), limit - 1);
    if (isPowerOf2_32(limit))
      return builder_.CreateAnd(value, largest);
    return builder_.CreateSelect(builder_.CreateICmpULT(value, largest), value, largest);
  }

  Value* boundIndex(Instruction& instruction, unsigned operand) {
    const auto* vector = cast<FixedVectorType>(instruction.getOperand(0)->getType());
    Value* index =
        builder_.CreateZExtOrTrunc(instruction.getOperand(operand), builder_.getInt32Ty());
    instruction.setOperand(operand, below(index, vector->getNumElements()));
    return nullptr;
  }

  /// Dividing by zero, or the lowest number by -1, divides by 1 instead.
  Value* safeDivisor(unsigned opcode, Value* dividend, Value* divisor) {
    Type* type = divisor->getType();
    Value* traps = builder_.CreateIsNull(divisor);
    Value* isMinusOne = builder_.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
    if ((opcode == Instruction::SDiv || opcode == Instruction::SRem) &&
        !PatternMatch::match(isMinusOne, PatternMatch::m_Zero()))
      traps = builder_.CreateOr(
          traps, builder_.CreateAnd(isMinusOne, builder_.CreateICmpEQ(dividend, lowest(type))));
    return builder_.CreateSelect(traps, ConstantInt::get(type, 1), divisor);
  }

  static Constant* lowest(Type* type) {
    return ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
  }

  /// Out of range gives the lowest `int` or `long`, cut to the result's size.
  Value* toSigned(Value* real, Type* result) {
    const unsigned bits = std::max(result->getScalarSizeInBits(), 32U);
    Type* wide = result->getWithNewBitWidth(bits);
    Value* fits = builder_.CreateFCmpOLT(
        builder_.CreateUnaryIntrinsic(Intrinsic::fabs, real),
        ConstantFP::get(real->getType(), std::ldexp(0.5, static_cast<int>(bits))));
    return builder_.CreateTrunc(
        builder_.CreateSelect(fits, builder_.CreateFPToSI(real, wide), lowest(wide)), result);
  }

  IRBuilder<> builder_;
};

} // namespace

void defineArithmetic(Function& kernel) {
  const unsigned blockNumbers = kernel.getContext().getMDKindID(blockMetadata);
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    for (Use& operand : instruction.operands())
      if (auto* constant = dyn_cast<Constant>(operand))
        operand.set(withoutUndef(constant));

    if (Value* replacement = Definer(instruction).visit(instruction)) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
      continue;
    }
    instruction.dropPoisonGeneratingAnnotations();
    instruction.dropUBImplyingAttrsAndUnknownMetadata(blockNumbers);
    if (isa<FPMathOperator>(instruction))
      instruction.copyFastMathFlags(FastMathFlags());
  }
  assert(none_of(instructions(kernel), std::mem_fn(&Instruction::hasPoisonGeneratingFlags)));
}

} // namespace mppasim::codegen
