// Carries the shadows of check_state.h through arithmetic.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>

namespace mppasim::codegen {

struct Shadow {
  llvm::Value* bits = nullptr;
  llvm::Value* origin = nullptr;
};

/// For a block, the value on which it branches.
using BranchConditions = llvm::DenseMap<const llvm::BasicBlock*, llvm::Value*>;

class Shadows {
public:
  /// Only what depends on one of the `sources` gets any code. An unset condition among
  /// `silentBranches` is not reported, so it makes unset what the branch decides.
  Shadows(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Instruction*> sources,
          const BranchConditions& silentBranches);

  [[nodiscard]] llvm::Type* typeFor(llvm::Type* type) const;
  [[nodiscard]] bool isSuspect(const llvm::Value* value) const { return suspects_.contains(value); }
  [[nodiscard]] Shadow of(llvm::Value* value) const;
  void set(llvm::Value* source, Shadow shadow) { shadows_[source] = shadow; }

  /// Builds an instruction's shadow from those of its operands. Call it in reverse post-order.
  void derive(llvm::Instruction& instruction);
  void completePhis();

  /// One bit that says whether any of the operands has unset bits, and the origin of one that has.
  /// Both are null if none is suspect.
  Shadow anyOf(llvm::ArrayRef<llvm::Value*> operands);

private:
  using Edge = std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>;

  void findDeciders(llvm::Function& kernel, const BranchConditions& branches);

  llvm::IRBuilderBase& b_;
  llvm::DenseSet<const llvm::Value*> suspects_;
  llvm::DenseMap<llvm::Value*, Shadow> shadows_;
  std::vector<llvm::PHINode*> phis_;
  /// The conditions of the silent branches that decide whether an edge is taken.
  llvm::DenseMap<Edge, llvm::SmallVector<llvm::Value*, 2>> deciders_;
};

} // namespace mppasim::codegen
