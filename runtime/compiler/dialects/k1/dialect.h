// The k1 dialect: C11 with OpenCL's keywords, as Kalray's first toolchain compiled kernels.
//
// Clang reads it as OpenCL C 3.0, which keeps the vectors and built-ins. The address-space keywords
// are taken out of the token stream, so every pointer is generic, as C's pointers are.
#pragma once

#include "device_sim/config/device.h"

#include <clang/AST/ASTConsumer.h>

#include <memory>
#include <string>
#include <vector>

namespace clang {
class CompilerInstance;
class Token;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace mppasim::compiler::k1 {

/// To follow Clang's other arguments, which they override.
std::vector<std::string> clangArguments(const config::OpenClOffer& offer);

/// Must get each declaration before the code generator does.
class Reader : public clang::ASTConsumer {
public:
  static std::unique_ptr<Reader> make(clang::CompilerInstance& clang, const config::Device& device);

  /// Takes the tokens in the order that the parser gets them, and may change them. False means that
  /// the parser must not get this one.
  virtual bool admit(clang::Token& token) = 0;
};

/// A call of a kernel passes plain pointers to parameters in named address spaces.
void castKernelArguments(llvm::Module& module);

} // namespace mppasim::compiler::k1
