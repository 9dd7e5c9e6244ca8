// Keeps a faulty kernel's behaviour defined, and its faults visible, through optimisation.
//
// LLVM deletes code that it can prove undefined, and the device could then not report it. So before
// LLVM's passes, each scalar variable starts as a `freeze poison`, an arbitrary but fixed value;
// `unreachable` becomes a return; and a constant offset that lies outside its variable is hidden
// behind an opaque call. After them, `finalizeKernel` shows those offsets again. It also drops the
// fast-math flags, which would let the engines compute different bits, and gives every access a
// line.
#include "runtime/compiler/passes/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

/// Returns its argument, which the optimiser doesn't know.
constexpr StringLiteral hiddenOffsetName = "mppasim.hidden_offset";

Value* hideOffset(IRBuilder<>& builder, const APInt& offset) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  CallInst* call = builder.CreateCall(
      module.getOrInsertFunction(hiddenOffsetName, builder.getInt64Ty(), builder.getInt64Ty()),
      builder.getInt(offset));
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

void hideIfWild(Instruction& access, Use& address) {
  const DataLayout& layout = access.getModule()->getDataLayout();
  APInt offset(64, 0);
  Value* base =
      address->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
  std::uint64_t size = 0;
  if (!isa<AllocaInst, GlobalVariable>(base) || base->getType() != address->getType() ||
      !getObjectSize(base, size, layout, nullptr))
    return;
  const std::uint64_t width = layout.getTypeStoreSize(getLoadStoreType(&access));
  if (width <= size && offset.ule(size - width))
    return;
  IRBuilder<> builder(&access);
  address.set(builder.CreatePtrAdd(base, hideOffset(builder, offset)));
}

/// An access that the optimiser made, or merged from several, takes the line of the nearest
/// instruction that it shares a value with.
void borrowLine(Instruction& access) {
  constexpr std::size_t searchLimit = 32;
  SmallSetVector<Instruction*, searchLimit> related;
  related.insert(&access);
  const auto add = [&related](Value* value) {
    if (auto* instruction = dyn_cast<Instruction>(value))
      related.insert(instruction);
  };
  for (std::size_t i = 0; i < std::min(related.size(), searchLimit); ++i) {
    Instruction* candidate = related[i];
    if (abi::hasLine(*candidate)) {
      access.setDebugLoc(candidate->getDebugLoc());
      return;
    }
    if (isa<AllocaInst>(candidate))
      continue;
    for_each(candidate->operand_values(), add);
    for_each(candidate->users(), add);
  }
  if (DISubprogram* scope = access.getFunction()->getSubprogram())
    access.setDebugLoc(DILocation::get(access.getContext(), scope->getLine(), 0, scope));
}

} // namespace

std::vector<Instruction*> lifetimeStartsOf(AllocaInst& variable) {
  std::vector<Instruction*> starts{
      &*variable.getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca()};
  for (User* user : variable.users())
    if (auto* marker = dyn_cast<IntrinsicInst>(user);
        marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_start)
      starts.push_back(marker->getNextNode());
  return starts;
}

void freezeUninitializedVariables(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  std::vector<std::pair<AllocaInst*, Instruction*>> starts;
  for (Instruction& instruction : make_range(entry.begin(), entry.getFirstNonPHIOrDbgOrAlloca())) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable == nullptr || !isAllocaPromotable(variable))
      continue;
    if (const Type* type = variable->getAllocatedType();
        !type->isAggregateType() && !type->isTargetExtTy())
      for (Instruction* start : lifetimeStartsOf(*variable))
        starts.emplace_back(variable, start);
  }
  for (const auto& [variable, start] : starts) {
    IRBuilder<> builder(start);
    builder.CreateStore(builder.CreateFreeze(PoisonValue::get(variable->getAllocatedType())),
                        variable);
  }
}

void returnInsteadOfUnreachable(Function& function) {
  Type* type = function.getReturnType();
  for (BasicBlock& block : function) {
    auto* end = dyn_cast<UnreachableInst>(block.getTerminator());
    if (end == nullptr)
      continue;
    IRBuilder<> builder(end);
    if (type->isVoidTy())
      builder.CreateRetVoid();
    else
      builder.CreateRet(builder.CreateFreeze(PoisonValue::get(type)));
    end->eraseFromParent();
  }
}

void hideWildOffsets(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (isa<LoadInst>(instruction))
      hideIfWild(instruction, instruction.getOperandUse(LoadInst::getPointerOperandIndex()));
    else if (isa<StoreInst>(instruction))
      hideIfWild(instruction, instruction.getOperandUse(StoreInst::getPointerOperandIndex()));
  }
}

void finalizeKernel(Function& kernel) {
  assert(isKernel(kernel));
  returnInsteadOfUnreachable(kernel);
  for (const char* freedom :
       {"unsafe-fp-math", "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math",
        "approx-func-fp-math", "less-precise-fpmad"})
    kernel.removeFnAttr(freedom);

  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    if (abi::calleeNameOf(instruction) == hiddenOffsetName) {
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    } else if (isa<FreezeInst>(instruction) && instruction.use_empty()) {
      instruction.eraseFromParent();
    } else {
      if (isa<FPMathOperator>(instruction))
        instruction.copyFastMathFlags(FastMathFlags());
      if (instruction.mayReadOrWriteMemory() && !abi::hasLine(instruction))
        borrowLine(instruction);
    }
  }
}

} // namespace mppasim::compiler
