// The compiler's own passes. Each one's file explains it, and pipeline.cpp gives their order. Those
// that take a log give false, or nothing, after adding an error to it.
#pragma once

#include "runtime/compiler/bitcode.h"

#include <llvm/IR/PassManager.h>

#include <optional>
#include <vector>

namespace llvm {
class ScalarEvolution;
} // namespace llvm

namespace mppasim::compiler {

// legality.cpp
bool checkUserCode(const llvm::Module& module, BuildLog& log);
bool checkReferences(const llvm::Module& module, BuildLog& log);
/// For an optimised kernel, so that code which can never run is no obstacle.
void checkInstructionSet(const llvm::Function& kernel, BuildLog& log);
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
void finalizeKernel(llvm::Function& kernel);

// guards.cpp
/// The divisor, converted value or vector index, unless it is proved to give a defined result.
llvm::Use* riskyOperandOf(llvm::Instruction& instruction);
/// A pass that replaces values by what scalar evolution says of them needs stronger guards.
void addGuards(llvm::Function& function, bool againstEvolution = false);
/// Stores to a private variable that may be overruns must be reported even if nothing reads them.
/// These keep them from LLVM's removal of unread variables, and of dead stores.
void keepDoubtfulVariables(llvm::Function& function, llvm::ScalarEvolution& evolution);
void keepDoubtfulStores(llvm::Function& function, llvm::ScalarEvolution& evolution);
/// Makes `x % p` a mask if `p` is a power of two or 0. LLVM's own way is wrong for 0.
void maskRemainders(llvm::Function& function);
void removeGuards(llvm::Function& function);

// constant_tables.cpp
void sealTables(llvm::Module& module, bool sealed);
void unsealTablesReadInBounds(llvm::Function& kernel, llvm::ScalarEvolution& evolution);
void foldConstants(llvm::Function& kernel);

void lowerClangBuiltins(llvm::Module& module);

// pin_vloads.cpp
void pinVloads(llvm::Function& kernel);
void unpinVloads(llvm::Function& kernel);

bool runConstructors(llvm::Module& module, BuildLog& log);
bool linkDeviceLibrary(llvm::Module& program, BuildLog& log);
void adaptForeignCalls(llvm::Module& module);
void straightenScopeExits(llvm::Function& function);
llvm::PreservedAnalyses resolveGenericPointers(llvm::Function& function,
                                               llvm::FunctionAnalysisManager& analyses);
/// Reports an error through the function's context.
llvm::PreservedAnalyses limitUnrolling(llvm::Function& function,
                                       llvm::FunctionAnalysisManager& analyses);
void allocateGroupScratch(llvm::Module& module);

} // namespace mppasim::compiler
