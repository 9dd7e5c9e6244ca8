// Restores the control flow that the source has.
//
// Clang leaves a scope through one shared block, which ends its variables' lifetimes and then
// switches on a number that each `break`, `continue` or `return` has stored. That would cost
// cycles, and make uniform loops look divergent. This follows each stored number through the
// switches, and sends the exit straight to its target. It copies nothing but lifetime markers, and
// must run while variables are still in memory.
#include "runtime/compiler/passes/passes.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

/// The way from the store of an exit's number to the last switch on it.
struct ExitRoute {
  BasicBlock* target = nullptr;
  SmallVector<Instruction*> markers; ///< Those on the way, outside the store's block.
};

ExitRoute followExit(StoreInst& store, const ConstantInt& number) {
  const auto readsNumber = [&store](const Value* value) {
    const auto* load = dyn_cast<LoadInst>(value);
    return load != nullptr && load->getPointerOperand() == store.getPointerOperand() &&
           load->hasOneUse() && load->user_back() == load->getNextNode();
  };
  ExitRoute route;
  SmallVector<Instruction*> markers;
  SmallPtrSet<const BasicBlock*, 8> visited{store.getParent()};
  Instruction* step = store.getNextNode();
  while (true) {
    BasicBlock* next = nullptr;
    auto* choice = dyn_cast<SwitchInst>(step);
    if (choice != nullptr && readsNumber(choice->getCondition()))
      next = choice->findCaseValue(&number)->getCaseSuccessor();
    else if (isa<BranchInst>(step))
      next = step->getParent()->getSingleSuccessor();

    if (next != nullptr && next->phis().empty()) {
      if (choice != nullptr)
        route = {next, markers};
      if (!visited.insert(next).second)
        return route;
      step = &next->front();
    } else if (step->isLifetimeStartOrEnd() || readsNumber(step)) {
      if (step->isLifetimeStartOrEnd() && step->getParent() != store.getParent())
        markers.push_back(step);
      step = step->getNextNode();
    } else {
      return route;
    }
  }
}

void takeRoute(BasicBlock& block, const ExitRoute& route) {
  assert(route.target->phis().empty() && "a phi would lack a value for the new edge");
  Instruction* old = block.getTerminator();
  for (const Instruction* marker : route.markers)
    marker->clone()->insertBefore(old);
  for (BasicBlock* successor : successors(old))
    successor->removePredecessor(&block);
  ReplaceInstWithInst(old, BranchInst::Create(route.target));
}

} // namespace

void straightenScopeExits(Function& function) {
  Value* slot = function.getValueSymbolTable()->lookup("cleanup.dest.slot");
  if (slot == nullptr)
    return;
  for (User* user : slot->users()) {
    auto* store = dyn_cast<StoreInst>(user);
    const auto* number =
        store != nullptr ? dyn_cast<ConstantInt>(store->getValueOperand()) : nullptr;
    if (number == nullptr)
      continue;
    if (const ExitRoute route = followExit(*store, *number); route.target != nullptr)
      takeRoute(*store->getParent(), route);
  }
  EliminateUnreachableBlocks(function);
}

} // namespace mppasim::compiler
