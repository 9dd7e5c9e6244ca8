// The compiler's own passes. Each one's file explains it, and pipeline.cpp gives their order. Those
// that take a log give false, or nothing, after adding an error to it.
#pragma once

#include "runtime/compiler/bitcode.h"

#include <llvm/IR/PassManager.h>

#include <optional>
#include <vector>

namespace mppasim::compiler {

// legality.cpp
bool checkUserCode(const llvm::Module& module, BuildLog& log);
bool checkReferences(const llvm::Module& module, BuildLog& log);
/// The defined functions, each after all that it calls.
std::optional<std::vector<llvm::Function*>> orderCalleesFirst(llvm::Module& module, BuildLog& log);

// blocks.cpp
/// For Clang's output, which compares queues and events in a way that isn't valid IR.
void repairHandleComparisons(llvm::Module& module);
void lowerBlocks(llvm::Module& module);
bool isChildKernel(const llvm::Function& function);

// safeguards.cpp
/// The points at which the variable has no value: the function's entry, and its lifetime's starts.
std::vector<llvm::Instruction*> lifetimeStartsOf(llvm::AllocaInst& variable);
void freezeUninitializedVariables(llvm::Function& function);
void returnInsteadOfUnreachable(llvm::Function& function);
void hideWildOffsets(llvm::Function& function);
void finalizeKernel(llvm::Function& kernel);

bool linkDeviceLibrary(llvm::Module& program, BuildLog& log);
void straightenScopeExits(llvm::Function& function);
llvm::PreservedAnalyses resolveGenericPointers(llvm::Function& function,
                                               llvm::FunctionAnalysisManager& analyses);
/// Reports an error through the function's context.
llvm::PreservedAnalyses limitUnrolling(llvm::Function& function,
                                       llvm::FunctionAnalysisManager& analyses);
void allocateGroupScratch(llvm::Module& module);

} // namespace mppasim::compiler
