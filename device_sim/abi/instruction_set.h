// Which of LLVM's intrinsics and atomics the device has. The compiler refuses the others.
#pragma once

#include "device_sim/abi/device_ir.h"
#include "device_sim/abi/kernel_layout.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

namespace mppasim::abi {

/// An intrinsic that the host computes. Its back end aborts on those that it lacks.
inline bool isArithmetic(const llvm::CallInst& call) {
  using namespace llvm;
  const Intrinsic::ID id = call.getIntrinsicID();
  if (isTriviallyVectorizable(id))
    return id != Intrinsic::canonicalize;
  return isa<WithOverflowInst, CmpIntrinsic>(call) || id == Intrinsic::ldexp ||
         id == Intrinsic::frexp || calleeNameOf(call).starts_with("llvm.vector.reduce.");
}

inline std::optional<AtomicOp> atomicOpOf(const llvm::AtomicRMWInst& update) {
  using llvm::AtomicRMWInst;
  switch (update.getOperation()) {
  case AtomicRMWInst::Xchg: return AtomicOp::Exchange;
  case AtomicRMWInst::Add: return AtomicOp::Add;
  case AtomicRMWInst::Sub: return AtomicOp::Subtract;
  case AtomicRMWInst::And: return AtomicOp::And;
  case AtomicRMWInst::Or: return AtomicOp::Or;
  case AtomicRMWInst::Xor: return AtomicOp::Xor;
  case AtomicRMWInst::Min: return AtomicOp::Min;
  case AtomicRMWInst::Max: return AtomicOp::Max;
  case AtomicRMWInst::UMin: return AtomicOp::UnsignedMin;
  case AtomicRMWInst::UMax: return AtomicOp::UnsignedMax;
  default: return std::nullopt;
  }
}

/// Why the device can't run the instruction. Empty if it can.
inline std::string obstacleTo(const llvm::Instruction& instruction) {
  using namespace llvm;
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction); update && !atomicOpOf(*update))
    return "the device has no atomic '" +
           AtomicRMWInst::getOperationName(update->getOperation()).str() + "'";
  if (Type* type = instruction.isAtomic() ? instruction.getAccessType() : nullptr)
    if (const std::uint64_t size = instruction.getDataLayout().getTypeStoreSize(type);
        size != 4 && size != 8)
      return "the device has only 32- and 64-bit atomics";
  if (primitiveOf(instruction) == Primitive::Printf)
    for (const Value* argument : cast<CallInst>(instruction).args())
      if (argument->getType()->isAggregateType() || argument->getType()->getScalarSizeInBits() > 64)
        return "printf can't print a struct or a number of more than 64 bits";
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      call && !isArithmetic(*call) && !isa<MemIntrinsic>(call) &&
      !(call->isAssumeLikeIntrinsic() && call->use_empty()))
    return "the compiler built-in behind '" + calleeNameOf(*call).str() + "' is not supported";
  return "";
}

} // namespace mppasim::abi
