// Folds reads of `__constant` variables, but only those that stay inside them.
//
// LLVM folds a read past a table's end to poison, and turns `table[i] == 7` into a test of `i` that
// is right only within bounds. So while a program is compiled its tables are *sealed*: marked as
// initialised from outside, which hides their contents from LLVM. `foldConstants` runs between
// LLVM's passes and does the folding for them. Some passes gain more from the contents: the
// unroller, for one, takes on longer loops if their reads will fold. For those, a table is unsealed
// if all of the kernel's reads of it are proved to be in bounds.
#include "runtime/compiler/passes/bounds.h"
#include "runtime/compiler/passes/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

GlobalVariable* asTable(Value* value) {
  auto* variable = dyn_cast<GlobalVariable>(value);
  return variable != nullptr && variable->isConstant() ? variable : nullptr;
}

Constant* foldRead(LoadInst& load) {
  const DataLayout& layout = load.getDataLayout();
  APInt offset(64, 0);
  GlobalVariable* table = asTable(load.getPointerOperand()->stripAndAccumulateConstantOffsets(
      layout, offset, /*AllowNonInbounds=*/true));
  if (table == nullptr || !load.isSimple() ||
      isPlainlyOutside(*load.getPointerOperand(), layout.getTypeStoreSize(load.getType()), layout))
    return nullptr;
  return ConstantFoldLoadFromConst(table->getInitializer(), load.getType(), offset, layout);
}

/// An element of an array that was never set reads as `undef`, and LLVM deletes what follows a
/// branch on that. The device takes it for 0. Copies of it, as of padding, may still be dropped.
void defineOperands(Instruction& instruction) {
  if (isa<CmpInst, BinaryOperator, GetElementPtrInst, BranchInst, SwitchInst>(instruction))
    for (Use& operand : instruction.operands())
      if (isa<UndefValue>(operand))
        operand = Constant::getNullValue(operand->getType());
  for (const Access& access : accessesOf(instruction))
    if (isa<UndefValue>(*access.address))
      *access.address = Constant::getNullValue((*access.address)->getType());
}

} // namespace

void sealTables(llvm::Module& module, bool sealed) {
  for (GlobalVariable& variable : module.globals())
    if (variable.isConstant())
      variable.setExternallyInitialized(sealed);
}

void unsealTablesReadInBounds(Function& kernel, ScalarEvolution& evolution) {
  MapVector<GlobalVariable*, bool> isSafe;
  for (Instruction& user : instructions(kernel)) {
    if (isa<GetElementPtrInst, PHINode, SelectInst, ICmpInst>(user))
      continue;
    for (const Value* operand : user.operand_values()) {
      if (!operand->getType()->isPointerTy())
        continue;
      for (Value* variable : variablesBehind(*operand)) {
        GlobalVariable* table = asTable(variable);
        if (table == nullptr)
          continue;
        // A table of pointers would lead LLVM to reads that haven't been seen here.
        const auto [entry, isNew] = isSafe.try_emplace(table, true);
        entry->second = entry->second && isa<LoadInst>(user) &&
                        !(isNew && table->getInitializer()->needsRelocation()) &&
                        staysInside(accessesOf(user).front(), *table, evolution);
      }
    }
  }
  for (const auto& [table, safe] : isSafe)
    table->setExternallyInitialized(!safe);
}

void foldConstants(Function& kernel) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    defineOperands(instruction);
    Constant* result = nullptr;
    if (auto* load = dyn_cast<LoadInst>(&instruction))
      result = foldRead(*load);
    else if (all_of(instruction.operands(), IsaPred<Constant>) && !isa<PHINode>(instruction) &&
             !instruction.mayHaveSideEffects() && riskyOperandOf(instruction) == nullptr)
      result = ConstantFoldInstruction(&instruction, kernel.getDataLayout());
    if (result != nullptr) {
      instruction.replaceAllUsesWith(result);
      instruction.eraseFromParent();
    }
  }
}

} // namespace mppasim::compiler
