// Finds the accesses that may reach a private variable after its scope has ended.
//
// Each variable gets a flag that its lifetime markers set and clear, and each access that may be to
// it gets a Mark::InScope with the flag's value. Once the flags are in registers nearly all of
// those values are constantly true, and their marks are dropped again.
#include "runtime/compiler/checked/marks.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

AllocaInst* createScopeFlag(AllocaInst& variable) {
  IRBuilder<> builder(&variable.getParent()->front());
  AllocaInst* flag = builder.CreateAlloca(builder.getInt1Ty());
  builder.SetInsertPointPastAllocas(variable.getFunction());
  builder.CreateStore(builder.getTrue(), flag);
  for (User* user : variable.users()) {
    if (auto* marker = dyn_cast<LifetimeIntrinsic>(user)) {
      builder.SetInsertPoint(marker);
      builder.CreateStore(builder.getInt1(marker->getIntrinsicID() == Intrinsic::lifetime_start),
                          flag);
    }
  }
  return flag;
}

} // namespace

void markUsesAfterScope(Function& kernel, ArrayRef<AllocaInst*> variables) {
  MapVector<const Value*, std::pair<AllocaInst*, AllocaInst*>> flags;
  for (AllocaInst* variable : variables)
    if (any_of(variable->users(), IsaPred<LifetimeIntrinsic>))
      flags[variable] = {variable, createScopeFlag(*variable)};
  if (flags.empty())
    return;

  std::vector<CallInst*> marks;
  for (const PointerAccess& access : pointerAccessesOf(kernel)) {
    SmallVector<const Value*> roots;
    getUnderlyingObjects(access.pointer, roots, nullptr, 0);
    MarkBuilder builder(*access.instruction);
    for (const Value* root : roots)
      if (const auto [variable, flag] = flags.lookup(root); flag != nullptr)
        marks.push_back(builder.mark(Mark::InScope, {builder.CreateLoad(builder.getInt1Ty(), flag),
                                                     access.pointer, variable}));
  }

  DominatorTree dominators(kernel);
  PromoteMemToReg(to_vector(make_second_range(make_second_range(flags))), dominators);
  for (CallInst* mark : marks)
    if (mark->getArgOperand(1) == ConstantInt::getTrue(kernel.getContext()))
      mark->eraseFromParent();
}

} // namespace mppasim::compiler
