// What the stages share about LLVM modules: names, reading and writing.
#pragma once

#include "device_sim/abi/device_ir.h"
#include "runtime/compiler/build_log.h"

#include <memory>
#include <string>
#include <string_view>

namespace mppasim::compiler {

constexpr std::string_view deviceTriple = "spir64";
/// Clang sets it to "false" for a kernel whose last work-groups may be smaller.
constexpr std::string_view uniformGroupsAttribute = "uniform-work-group-size";

/// Marks a function that was written in C or C++, or that came as SPIR-V.
constexpr std::string_view foreignAttribute = "mppasim.foreign";
/// The section that `__attribute__((mppa_native))` gives a declaration.
constexpr std::string_view nativeSection = "mppa_native";

/// Whether it is the program's own, and no built-in. Only SPIR-V may come without lines.
bool isUserFunction(const llvm::Function& function);
bool isKernel(const llvm::Function& function);
/// Whether device IR may call a function of this name without defining it.
bool isProvidedByDevice(std::string_view name);

std::string writeBitcode(const llvm::Module& module);
/// Null, with an error in the log, if it isn't bitcode.
std::unique_ptr<llvm::Module> readBitcode(std::string_view bitcode, llvm::LLVMContext& context,
                                          BuildLog& log);
/// Runs LLVM's verifier.
bool checkWellFormed(const llvm::Module& module, BuildLog& log);

} // namespace mppasim::compiler
