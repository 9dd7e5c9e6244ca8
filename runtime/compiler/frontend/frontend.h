// Clang, in process: a source to unoptimised LLVM IR.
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
  Language language = Language::OpenCl;
  std::string_view fileName = mainFileName;

  [[nodiscard]] bool isNative() const { return language != Language::OpenCl; }
  [[nodiscard]] bool isK1() const { return !isNative() && device.dialect == config::Dialect::K1; }
};

/// Throws OptionError.
std::vector<std::string> clangArguments(const TranslationUnit& unit);

/// Null if the log got an error. Must run on the compiler's thread.
std::unique_ptr<llvm::Module> runFrontend(const TranslationUnit& unit, llvm::LLVMContext& context,
                                          Dependencies& dependencies, BuildLog& log);

} // namespace mppasim::compiler
