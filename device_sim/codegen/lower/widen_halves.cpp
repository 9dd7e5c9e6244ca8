// Computes on halves in a wider type, where the host's back end would round twice or give up.
//
// A float has more than twice a half's digits, so rounding a float's sum, product, quotient or root
// to a half gives the half's own. LLVM relies on that on hosts without halves. It does the same for
// `fma` and for a double's conversion, where it is wrong. Those go through a double here, which is
// rounded *to odd* on its way to a float, so that the last rounding still sees that it was inexact.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"

#include <llvm/IR/IntrinsicInst.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

bool holdsHalves(const Value* value) { return value->getType()->getScalarType()->isHalfTy(); }

Value* roundToHalf(IRBuilder<>& builder, Value* wide) {
  Type* type = wide->getType();
  if (type->getScalarType()->isDoubleTy()) {
    Type* floats = type->getWithNewType(builder.getFloatTy());
    Type* words = type->getWithNewType(builder.getInt32Ty());
    Value* nearest = builder.CreateFPTrunc(wide, floats);
    Value* again = builder.CreateFPExt(nearest, type);
    Value* isFurther = builder.CreateFCmpOGT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, again),
                                             builder.CreateUnaryIntrinsic(Intrinsic::fabs, wide));
    Value* truncated = builder.CreateSub(builder.CreateBitCast(nearest, words),
                                         builder.CreateZExt(isFurther, words));
    Value* isInexact = builder.CreateZExt(builder.CreateFCmpONE(again, wide), words);
    wide = builder.CreateBitCast(builder.CreateOr(truncated, isInexact), floats);
  }
  return builder.CreateFPTrunc(wide, type->getWithNewType(builder.getHalfTy()));
}

/// Gives what replaces the instruction, or null to keep it.
Value* inWiderType(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  const auto widened = [&](Value* value, Type* element) {
    return holdsHalves(value)
               ? builder.CreateFPExt(value, value->getType()->getWithNewType(element))
               : value;
  };
  if (isa<FPToSIInst, FPToUIInst>(instruction))
    instruction.setOperand(0, widened(instruction.getOperand(0), builder.getFloatTy()));
  if (!holdsHalves(&instruction))
    return nullptr;
  if (isa<FPTruncInst>(instruction))
    return roundToHalf(builder, instruction.getOperand(0));

  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (!call || id == Intrinsic::fabs || id == Intrinsic::copysign)
    return nullptr;
  Type* element = id == Intrinsic::fma || id == Intrinsic::fmuladd ? builder.getDoubleTy()
                                                                   : builder.getFloatTy();
  SmallVector<Value*> arguments;
  for (Value* argument : call->args())
    arguments.push_back(widened(argument, element));
  return roundToHalf(
      builder, builder.CreateIntrinsic(call->getType()->getWithNewType(element), id, arguments));
}

} // namespace

void widenHalves(Function& kernel) {
  for (Instruction* instruction : allInstructionsOf(kernel)) {
    if (Value* replacement = inWiderType(*instruction)) {
      instruction->replaceAllUsesWith(replacement);
      instruction->eraseFromParent();
    }
  }
}

} // namespace mppasim::codegen
