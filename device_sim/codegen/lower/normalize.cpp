// Reduces device IR to the few forms that the later passes handle.
//
// Handles (images, samplers, events) become i64. Block copies and fills, and accesses to whole
// structs, become plain loads and stores, so that each is charged and bounds-tested like any other.
// Constant expressions on variables become instructions, which Provenance can follow. LLVM's own
// passes then remove switches, merge the returns and make every cycle a natural loop.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"
#include "device_sim/codegen/lower/passes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// Copies and fills of up to this many pieces are written out; longer ones become loops.
constexpr std::uint64_t maxUnrolledPieces = 16;

bool isOnlyAHint(const IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::prefetch:
  case Intrinsic::trap:
  case Intrinsic::debugtrap:
  case Intrinsic::donothing: return true;
  default: return call.isAssumeLikeIntrinsic() && call.use_empty();
  }
}

/// A function's type is fixed, so one with handles in it gives way to a new function.
Function& withIntegerHandles(Function& old) {
  const auto erased = [](Type* type) {
    return type->isTargetExtTy() ? Type::getInt64Ty(type->getContext()) : type;
  };
  auto* type =
      FunctionType::get(erased(old.getReturnType()),
                        map_to_vector(old.getFunctionType()->params(), erased), old.isVarArg());
  if (type == old.getFunctionType())
    return old;
  Function& fresh = *Function::Create(type, old.getLinkage(), "", old.getParent());
  fresh.takeName(&old);
  fresh.copyAttributesFrom(&old);
  fresh.copyMetadata(&old, 0);
  fresh.splice(fresh.end(), &old);
  for (auto [from, to] : zip(old.args(), fresh.args())) {
    to.takeName(&from);
    from.mutateType(to.getType());
    from.replaceAllUsesWith(&to);
  }
  for (User* user : old.users())
    if (auto* call = dyn_cast<CallInst>(user); call && call->getCalledOperand() == &old)
      call->mutateFunctionType(type);
  old.replaceAllUsesWith(&fresh);
  old.eraseFromParent();
  return fresh;
}

/// Images, samplers and events become integers. Gives the kernel, which may be a new function.
Function& eraseHandleTypes(Function& original) {
  Function& kernel = withIntegerHandles(original);
  for (Function* other : to_vector(make_pointer_range(*kernel.getParent())))
    withIntegerHandles(*other);
  Type* bits = Type::getInt64Ty(kernel.getContext());
  const auto isHandle = [](const Value& value) { return value.getType()->isTargetExtTy(); };
  for (Instruction& instruction : instructions(kernel)) {
    if (isHandle(instruction))
      instruction.mutateType(bits);
    for (Use& operand : instruction.operands())
      if (isa<Constant>(operand) && isHandle(*operand))
        operand.set(Constant::getNullValue(bits));
  }
  for (Instruction* call : allInstructionsOf(kernel)) {
    if (is_contained({Primitive::Handle, Primitive::SamplerInitializer}, primitiveOf(*call))) {
      call->replaceAllUsesWith(IRBuilder<>(call).CreateZExt(call->getOperand(0), bits));
      call->eraseFromParent();
    }
  }
  return kernel;
}

/// The widest piece, of at most 8 bytes, that the alignments and the length allow.
std::uint64_t pieceSize(const MemIntrinsic& call) {
  Align align = std::min(call.getDestAlign().valueOrOne(), Align(8));
  if (const auto* transfer = dyn_cast<MemTransferInst>(&call))
    align = std::min(align, transfer->getSourceAlign().valueOrOne());
  const auto* length = dyn_cast<ConstantInt>(call.getLength());
  return length ? commonAlignment(align, length->getZExtValue()).value() : 1;
}

void expandBlockOperation(MemIntrinsic& call) {
  IRBuilder<> builder(&call);
  const std::uint64_t size = pieceSize(call);
  Type* piece = builder.getIntNTy(size * 8);
  Value* count = builder.CreateUDiv(builder.CreateZExt(call.getLength(), builder.getInt64Ty()),
                                    builder.getInt64(size));
  auto* transfer = dyn_cast<MemTransferInst>(&call);
  Value* filler = nullptr;
  if (!transfer)
    filler = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(call).getValue(), piece),
                               builder.getInt(APInt::getSplat(size * 8, APInt(8, 1))));
  Value* backwards = nullptr;
  if (isa<MemMoveInst>(call))
    backwards = builder.CreateICmpUGT(
        builder.CreatePtrToInt(call.getRawDest(), builder.getInt64Ty()),
        builder.CreatePtrToInt(transfer->getRawSource(), builder.getInt64Ty()));

  const auto movePiece = [&](Value* index) {
    if (backwards)
      index = builder.CreateSelect(backwards, builder.CreateAdd(count, builder.CreateNot(index)),
                                   index);
    Value* value = filler;
    if (transfer)
      value = builder.CreateLoad(piece, builder.CreateGEP(piece, transfer->getRawSource(), index));
    builder.CreateStore(value, builder.CreateGEP(piece, call.getRawDest(), index));
  };

  const auto* known = dyn_cast<ConstantInt>(count);
  if (known && known->getZExtValue() <= maxUnrolledPieces) {
    for (std::uint64_t index = 0; index < known->getZExtValue(); ++index)
      movePiece(builder.getInt64(index));
  } else {
    Instruction* where = &call;
    if (!known)
      where = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), where, false);
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, where);
    builder.SetInsertPoint(body);
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    movePiece(index);
  }
  call.eraseFromParent();
}

unsigned memberCount(const Type* type) {
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

Value* loadByMembers(IRBuilder<>& builder, Type* type, Value* pointer) {
  if (!type->isAggregateType())
    return builder.CreateLoad(type, pointer);
  Value* whole = Constant::getNullValue(type);
  for (unsigned i = 0; i < memberCount(type); ++i)
    whole =
        builder.CreateInsertValue(whole,
                                  loadByMembers(builder, ExtractValueInst::getIndexedType(type, i),
                                                builder.CreateConstGEP2_32(type, pointer, 0, i)),
                                  i);
  return whole;
}

void storeByMembers(IRBuilder<>& builder, Value* value, Value* pointer) {
  Type* type = value->getType();
  if (!type->isAggregateType()) {
    builder.CreateStore(value, pointer);
    return;
  }
  for (unsigned i = 0; i < memberCount(type); ++i)
    storeByMembers(builder, builder.CreateExtractValue(value, i),
                   builder.CreateConstGEP2_32(type, pointer, 0, i));
}

void simplify(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  auto* load = dyn_cast<LoadInst>(&instruction);
  auto* store = dyn_cast<StoreInst>(&instruction);

  if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
    expandBlockOperation(*block);
  } else if (intrinsic && isOnlyAHint(*intrinsic)) {
    intrinsic->eraseFromParent();
  } else if (load && load->getType()->isAggregateType()) {
    load->replaceAllUsesWith(loadByMembers(builder, load->getType(), load->getPointerOperand()));
    load->eraseFromParent();
  } else if (store && store->getValueOperand()->getType()->isAggregateType()) {
    storeByMembers(builder, store->getValueOperand(), store->getPointerOperand());
    store->eraseFromParent();
  } else if (isa<UnreachableInst>(instruction)) {
    // A faulty kernel can get here, and must not run on into whatever code comes next.
    builder.CreateRetVoid();
    instruction.eraseFromParent();
  }
}

} // namespace

Function& normalize(Function& original, bool keepsDeadCode) {
  EliminateUnreachableBlocks(original);
  Function& kernel = eraseHandleTypes(original);
  for (Instruction* instruction : allInstructionsOf(kernel))
    simplify(*instruction);

  const SmallVector<Constant*> variables(make_pointer_range(kernel.getParent()->globals()));
  convertUsersOfConstantsToInstructions(variables, &kernel);

  if (!keepsDeadCode)
    runPasses(kernel, "dce");
  runPasses(kernel, "lower-switch,mergereturn,fix-irreducible,loop-simplify");
  assert(none_of(instructions(kernel), IsaPred<MemIntrinsic, SwitchInst>));
  return kernel;
}

} // namespace mppasim::codegen
