#include "runtime/compiler/passes/scope_exits.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace mppasim::compiler {
namespace {

/// The way from the store of an exit's number to the last switch on it.
struct ExitRoute {
  llvm::BasicBlock* target = nullptr;
  llvm::SmallVector<llvm::Instruction*> markers; ///< Those on the way, outside the store's block.
};

ExitRoute followExit(llvm::StoreInst& store, const llvm::ConstantInt& number) {
  const auto readsNumber = [&store](const llvm::Value* value) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
    return load != nullptr && load->getPointerOperand() == store.getPointerOperand() &&
           load->hasOneUse() && load->user_back() == load->getNextNode();
  };
  ExitRoute route;
  llvm::SmallVector<llvm::Instruction*> markers;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> visited{store.getParent()};
  llvm::Instruction* step = store.getNextNode();
  while (true) {
    llvm::BasicBlock* next = nullptr;
    auto* choice = llvm::dyn_cast<llvm::SwitchInst>(step);
    if (choice != nullptr && readsNumber(choice->getCondition()))
      next = choice->findCaseValue(&number)->getCaseSuccessor();
    else if (llvm::isa<llvm::BranchInst>(step))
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

void takeRoute(llvm::BasicBlock& block, const ExitRoute& route) {
  llvm::Instruction* old = block.getTerminator();
  for (const llvm::Instruction* marker : route.markers)
    marker->clone()->insertBefore(old);
  for (llvm::BasicBlock* successor : llvm::successors(old))
    successor->removePredecessor(&block);
  llvm::ReplaceInstWithInst(old, llvm::BranchInst::Create(route.target));
}

} // namespace

void straightenScopeExits(llvm::Function& function) {
  llvm::Value* slot = function.getValueSymbolTable()->lookup("cleanup.dest.slot");
  if (slot == nullptr)
    return;
  for (llvm::User* user : slot->users()) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    const auto* number =
        store != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(store->getValueOperand()) : nullptr;
    if (number == nullptr)
      continue;
    if (const ExitRoute route = followExit(*store, *number); route.target != nullptr)
      takeRoute(*store->getParent(), route);
  }
  llvm::EliminateUnreachableBlocks(function);
}

} // namespace mppasim::compiler
