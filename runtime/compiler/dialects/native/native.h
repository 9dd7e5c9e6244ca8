// Native functions: C and C++ that kernels call, as Coolidge's toolchain allows.
//
// Clang compiles them for the same target as kernels, so both agree on how values are passed. Their
// pointers are generic. Once they are inlined, the optimiser finds each one's real address space,
// and nothing tells them from a kernel's own code any more.
#pragma once

#include "runtime/compiler/compiler.h"
#include "runtime/compiler/options.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace mppasim::compiler::native {

/// What kernels need in order to declare native functions, and to call PAPI.
std::vector<std::string> kernelArguments();

std::vector<std::string> clangArguments(Language language, const Options& options);
/// Before anything is parsed.
void makePointersGeneric(clang::CompilerInstance& clang);
/// Puts variables into the device's address spaces, and marks the functions as foreign.
void finishModule(llvm::Module& module);

} // namespace mppasim::compiler::native
