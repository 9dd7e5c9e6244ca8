// The fixed sequences of LLVM's scalar passes.
#pragma once

#include <memory>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace mppasim::compiler {

/// For the functions of one module.
class Optimizer {
public:
  Optimizer();
  ~Optimizer();
  Optimizer(const Optimizer&) = delete;
  Optimizer& operator=(const Optimizer&) = delete;

  /// Moves variables into registers: all that is done under `-cl-opt-disable`.
  void promoteVariables(llvm::Function& function);
  /// Changes no access, only the address spaces that they name.
  void resolveGenericPointers(llvm::Function& function);
  void optimize(llvm::Function& kernel);

private:
  class Passes;
  std::unique_ptr<Passes> passes_;
};

void removeUnusedSymbols(llvm::Module& module);

} // namespace mppasim::compiler
