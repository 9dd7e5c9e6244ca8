// Gives generic pointers their real address space back, wherever it is known before the run.
#pragma once

#include <llvm/IR/PassManager.h>

namespace mppasim::compiler {

/// A kernel then costs what it would with named address spaces, and the engines know which memory
/// each access goes to. A function without generic pointers is only scanned.
struct ResolveGenericPointers : llvm::PassInfoMixin<ResolveGenericPointers> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses);
};

} // namespace mppasim::compiler
