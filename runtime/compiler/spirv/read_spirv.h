// The front end for SPIR-V.
#pragma once

#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/options.h"
#include "runtime/compiler/source_files.h"

namespace mppasim::compiler {

/// Gives a module like those that Clang makes, or null if the log got an error. Must run on the
/// compiler's thread. Throws std::runtime_error.
std::unique_ptr<llvm::Module> readSpirv(std::string_view spirv, const Options& options,
                                        llvm::LLVMContext& context, Dependencies& dependencies,
                                        BuildLog& log);

} // namespace mppasim::compiler
