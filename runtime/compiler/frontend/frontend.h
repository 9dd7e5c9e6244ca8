// Clang, in process: OpenCL C to unoptimised LLVM IR.
#pragma once

#include "runtime/compiler/build_log.h"
#include "runtime/compiler/options.h"
#include "runtime/compiler/source_files.h"

#include <memory>

namespace llvm {
class Module;
} // namespace llvm

namespace mppasim::compiler {

struct TranslationUnit {
  std::string_view source;
  std::span<const Header> headers;
  Options options;
  const config::Device& device;
  bool isForChecks = false; ///< It then keeps its variables and types.
};

/// Null if the log got an error. Must run on the compiler's thread.
std::unique_ptr<llvm::Module> runFrontend(const TranslationUnit& unit, llvm::LLVMContext& context,
                                          Dependencies& dependencies, BuildLog& log);

} // namespace mppasim::compiler
