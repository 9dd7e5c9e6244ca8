// Prepares the second copy of each kernel, which `mppasim check` runs.
#pragma once

#include "runtime/compiler/passes/optimizer.h"

#include <span>
#include <vector>

namespace mppasim::compiler {

/// Records in an object that the programs which are linked from it need the second copies.
void wantAsWritten(llvm::Module& module);
bool wantsAsWritten(const llvm::Module& module);

/// Copies that call each other, in the same order.
std::vector<llvm::Function*> copyFunctions(std::span<llvm::Function* const> functions);

/// Before inlining, while the program's own code can still be told from the library's.
void markBeforeInlining(llvm::Function& function);

/// After inlining. The function is then no longer a kernel to the rest of the compiler.
void finishAsWritten(llvm::Function& kernel, Optimizer& optimizer);

} // namespace mppasim::compiler
