// Gives a kernel a defined start and end, however it is optimised.
//
// LLVM deletes code that it can prove undefined, and the device could then not report it. So before
// LLVM's passes, each scalar variable starts as a `freeze poison`, an arbitrary but fixed value,
// and `unreachable` becomes a return. guards.cpp does the rest while they run. After them,
// `finalizeKernel` drops the fast-math flags, which would let the engines compute different bits,
// and gives every access a line.
#include "runtime/compiler/passes/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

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

/// A square root that may be approximate can cost less. The lowering drops that flag too.
FastMathFlags flagsForCosts(const Instruction& arithmetic) {
  const auto* call = dyn_cast<IntrinsicInst>(&arithmetic);
  FastMathFlags flags;
  flags.setApproxFunc(call != nullptr && call->getIntrinsicID() == Intrinsic::sqrt &&
                      call->hasApproxFunc());
  return flags;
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

void finalizeKernel(Function& kernel) {
  assert(isKernel(kernel));
  removeGuards(kernel);
  returnInsteadOfUnreachable(kernel);
  for (const char* freedom :
       {"unsafe-fp-math", "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math",
        "approx-func-fp-math", "less-precise-fpmad"})
    kernel.removeFnAttr(freedom);

  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    if (isa<FreezeInst>(instruction) && instruction.use_empty()) {
      instruction.eraseFromParent();
    } else {
      if (isa<FPMathOperator>(instruction))
        instruction.copyFastMathFlags(flagsForCosts(instruction));
      if (instruction.mayReadOrWriteMemory() && !abi::hasLine(instruction))
        borrowLine(instruction);
    }
  }
}

} // namespace mppasim::compiler
