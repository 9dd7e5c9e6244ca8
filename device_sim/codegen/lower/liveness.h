// Which values hold a PE's registers from one block to the next.
#pragma once

#include "device_sim/codegen/lower/code_plan.h"

namespace mppasim::codegen {

/// How values lie in a PE's registers.
class RegisterLayout {
public:
  explicit RegisterLayout(const config::Device& device)
      : vectorWidth_(device.widths.vector), registerSize_(device.registers.size) {}

  static unsigned elementsOf(const llvm::Type* type);
  /// Constants, and addresses on the stack, are part of the operations that use them.
  static bool needsRegisters(const llvm::Value& value);

  /// A *part* of a vector is as many elements as one operation handles.
  [[nodiscard]] unsigned elementsInPart(const llvm::Type* type) const;
  [[nodiscard]] bool isPacked(const llvm::Type* type) const {
    return type->isVectorTy() && elementsInPart(type) > 1;
  }
  /// For that many of the type's elements. A pointer takes one, whatever its size in the IR.
  [[nodiscard]] unsigned registersFor(const llvm::Type* type, unsigned elements) const;
  /// The elements that are held apart: all of them, unless they are copies of one.
  [[nodiscard]] unsigned distinctElements(const llvm::Value& value) const;

private:
  Bytes vectorWidth_;
  Bytes registerSize_;
};

class Liveness {
public:
  Liveness(const llvm::Function& kernel, const CodePlan& plan, const RegisterLayout& registers);

  /// For a value that the block defines or reads.
  [[nodiscard]] bool isLiveOut(const llvm::Value& value, const llvm::BasicBlock& block) const {
    return liveOut_.contains({&block, &value});
  }
  /// The registers of the values that only pass through the block. Those that its loop doesn't use
  /// at all don't count, since they can wait on the stack for as long as the loop runs.
  [[nodiscard]] unsigned bystandersOf(const llvm::BasicBlock& block) const {
    return bystanders_.lookup(&block);
  }

private:
  llvm::DenseSet<std::pair<const llvm::BasicBlock*, const llvm::Value*>> liveOut_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> bystanders_;
};

} // namespace mppasim::codegen
