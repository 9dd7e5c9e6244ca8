// What the two kinds of checked code both make of a lowered kernel's ops and marks.
#pragma once

#include "device_sim/codegen/check/shadows.h"
#include "device_sim/codegen/host_builder.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>

namespace mppasim::codegen {

/// Of an op that the checker has to do with.
inline std::optional<SiteKind> checkedKindOf(const HostBuilder& b,
                                             const llvm::Instruction& instruction) {
  const std::optional<Op> op = opOf(instruction);
  if (!op || !llvm::is_contained({Op::Load, Op::Store, Op::Serve, Op::Barrier, Op::Meet}, *op))
    return std::nullopt;
  return b.siteOf(llvm::cast<llvm::CallInst>(instruction)).kind;
}

inline as_written::Mark markOf(const llvm::Instruction& op) {
  return static_cast<as_written::Mark>(constantOperand(llvm::cast<llvm::CallInst>(op), 1));
}

inline BranchConditions findLibraryBranches(const HostBuilder& b, const llvm::Function& kernel) {
  BranchConditions conditions;
  for (const llvm::Instruction& op : instructions(kernel))
    if (checkedKindOf(b, op) == SiteKind::Check && markOf(op) == as_written::Mark::LibraryBranch &&
        !llvm::isa<llvm::Constant>(op.getOperand(2)))
      conditions[op.getParent()] = op.getOperand(2);
  return conditions;
}

/// The order in which `Shadows` wants them.
inline std::vector<llvm::Instruction*> inReversePostOrder(llvm::Function& kernel) {
  std::vector<llvm::Instruction*> all;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&kernel))
    append_range(all, make_pointer_range(*block));
  return all;
}

/// Whether what an Index, Element or InScope mark guards against has happened.
inline llvm::Value* emitIsViolated(llvm::IRBuilderBase& b, as_written::Mark mark,
                                   llvm::ArrayRef<llvm::Value*> operands) {
  if (mark != as_written::Mark::InScope)
    return b.CreateICmpUGE(operands.drop_back().back(), operands.back());
  llvm::Value* isThatVariable = b.CreateICmpEQ(operands[1], operands[3]);
  return b.CreateAnd(isThatVariable, b.CreateIsNull(operands[0]));
}

} // namespace mppasim::codegen
