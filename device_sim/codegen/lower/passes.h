// Runs LLVM's own passes. Kept apart because their headers are so slow to compile.
#pragma once

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace mppasim::codegen {

/// `pipeline` is a list of function passes, as for `opt -passes=`.
void runPasses(llvm::Function& function, const char* pipeline,
               llvm::TargetMachine* target = nullptr);

} // namespace mppasim::codegen
