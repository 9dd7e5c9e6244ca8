// Where an SSA value is live, found by walking back from its uses.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace mppasim::codegen {

/// For a phi, the block that the value comes from.
inline llvm::BasicBlock* blockOfUse(const llvm::Use& use) {
  auto* user = llvm::cast<llvm::Instruction>(use.getUser());
  auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

/// The blocks at whose start the value is live.
inline llvm::SmallPtrSet<llvm::BasicBlock*, 16> blocksEnteredBy(llvm::Instruction& value) {
  llvm::SmallPtrSet<llvm::BasicBlock*, 16> live;
  llvm::SmallVector<llvm::BasicBlock*> open(llvm::map_range(value.uses(), blockOfUse));
  while (!open.empty())
    if (llvm::BasicBlock* block = open.pop_back_val();
        block != value.getParent() && live.insert(block).second)
      llvm::append_range(open, llvm::predecessors(block));
  return live;
}

} // namespace mppasim::codegen
