#include "runtime/compiler/passes/safeguards.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace mppasim::compiler {
namespace {

/// Returns its argument, which the optimiser doesn't know.
constexpr llvm::StringLiteral hiddenOffsetName = "mppasim.hidden_offset";

llvm::Value* hideOffset(llvm::IRBuilder<>& builder, const llvm::APInt& offset) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::CallInst* call = builder.CreateCall(
      module.getOrInsertFunction(hiddenOffsetName, builder.getInt64Ty(), builder.getInt64Ty()),
      builder.getInt(offset));
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

void hideIfWild(llvm::Instruction& access, llvm::Use& address) {
  const llvm::DataLayout& layout = access.getModule()->getDataLayout();
  llvm::APInt offset(64, 0);
  llvm::Value* base =
      address->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
  std::uint64_t size = 0;
  if (!llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(base) ||
      base->getType() != address->getType() || !llvm::getObjectSize(base, size, layout, nullptr))
    return;
  const std::uint64_t width = layout.getTypeStoreSize(llvm::getLoadStoreType(&access));
  if (width <= size && offset.ule(size - width))
    return;
  llvm::IRBuilder<> builder(&access);
  address.set(builder.CreatePtrAdd(base, hideOffset(builder, offset)));
}

bool hasLine(const llvm::Instruction& instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

/// An access that the optimiser made, or merged from several, takes the line of the nearest
/// instruction that it shares a value with.
void borrowLine(llvm::Instruction& access) {
  constexpr std::size_t searchLimit = 32;
  llvm::SmallSetVector<llvm::Instruction*, searchLimit> related;
  related.insert(&access);
  const auto add = [&related](llvm::Value* value) {
    if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(value))
      related.insert(instruction);
  };
  for (std::size_t i = 0; i < std::min(related.size(), searchLimit); ++i) {
    llvm::Instruction* candidate = related[i];
    if (hasLine(*candidate)) {
      access.setDebugLoc(candidate->getDebugLoc());
      return;
    }
    if (llvm::isa<llvm::AllocaInst>(candidate))
      continue;
    llvm::for_each(candidate->operand_values(), add);
    llvm::for_each(candidate->users(), add);
  }
  if (llvm::DISubprogram* scope = access.getFunction()->getSubprogram())
    access.setDebugLoc(llvm::DILocation::get(access.getContext(), scope->getLine(), 0, scope));
}

} // namespace

void freezeUninitializedVariables(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::Instruction* const start = &*entry.getFirstNonPHIOrDbgOrAlloca();
  std::vector<std::pair<llvm::AllocaInst*, llvm::Instruction*>> births;
  for (llvm::Instruction& instruction : llvm::make_range(entry.begin(), start->getIterator())) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable == nullptr || !llvm::isAllocaPromotable(variable))
      continue;
    const llvm::Type* type = variable->getAllocatedType();
    if (type->isAggregateType() || type->isTargetExtTy())
      continue;
    births.emplace_back(variable, start);
    for (llvm::User* user : variable->users())
      if (auto* marker = llvm::dyn_cast<llvm::IntrinsicInst>(user);
          marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
        births.emplace_back(variable, marker->getNextNode());
  }
  for (const auto& [variable, birth] : births) {
    llvm::IRBuilder<> builder(birth);
    builder.CreateStore(builder.CreateFreeze(llvm::PoisonValue::get(variable->getAllocatedType())),
                        variable);
  }
}

void returnInsteadOfUnreachable(llvm::Function& function) {
  llvm::Type* type = function.getReturnType();
  for (llvm::BasicBlock& block : function) {
    auto* end = llvm::dyn_cast<llvm::UnreachableInst>(block.getTerminator());
    if (end == nullptr)
      continue;
    llvm::IRBuilder<> builder(end);
    if (type->isVoidTy())
      builder.CreateRetVoid();
    else
      builder.CreateRet(builder.CreateFreeze(llvm::PoisonValue::get(type)));
    end->eraseFromParent();
  }
}

void hideWildOffsets(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::isa<llvm::LoadInst>(instruction))
      hideIfWild(instruction, instruction.getOperandUse(llvm::LoadInst::getPointerOperandIndex()));
    else if (llvm::isa<llvm::StoreInst>(instruction))
      hideIfWild(instruction, instruction.getOperandUse(llvm::StoreInst::getPointerOperandIndex()));
  }
}

void sealKernel(llvm::Function& kernel) {
  returnInsteadOfUnreachable(kernel);
  for (const char* freedom :
       {"unsafe-fp-math", "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math",
        "approx-func-fp-math", "less-precise-fpmad"})
    kernel.removeFnAttr(freedom);

  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->getCalledOperand()->getName() == hiddenOffsetName) {
      instruction.replaceAllUsesWith(call->getArgOperand(0));
      instruction.eraseFromParent();
    } else if (llvm::isa<llvm::FreezeInst>(instruction) && instruction.use_empty()) {
      instruction.eraseFromParent();
    } else {
      if (llvm::isa<llvm::FPMathOperator>(instruction))
        instruction.copyFastMathFlags(llvm::FastMathFlags());
      if (instruction.mayReadOrWriteMemory() && !hasLine(instruction))
        borrowLine(instruction);
    }
  }
}

} // namespace mppasim::compiler
