// The names that Coolidge's compiler knows without any header.
#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace mppasim::compiler::native {

class ToolchainNames {
public:
  explicit ToolchainNames(clang::CompilerInstance& clang) : clang_(&clang) {}

  /// Takes the tokens in the order that the parser gets them, and may change them.
  void see(clang::Token& token) const {
    if (!token.is(clang::tok::identifier))
      return;
    const llvm::StringRef name = token.getIdentifierInfo()->getName();
    if (name.starts_with("__builtin_kvx_")) // Those that work are macros, and never get here.
      refuseIntrinsic(token);
    else if (name.starts_with("PAPI_"))
      offerPapi(token);
  }

private:
  void refuseIntrinsic(const clang::Token& token) const {
    clang::DiagnosticsEngine& diagnostics = clang_->getDiagnostics();
    diagnostics.Report(
        token.getLocation(),
        diagnostics.getCustomDiagID(
            clang::DiagnosticsEngine::Fatal,
            "mppasim doesn't support Kalray's intrinsic %0; write it in plain arithmetic"))
        << token.getIdentifierInfo();
  }

  /// papi.h declares a kernel's names with a prefix, since a portable one may have its own
  /// stand-ins.
  void offerPapi(clang::Token& token) const {
    clang::Sema& sema = clang_->getSema();
    const auto isDeclared = [&](const clang::IdentifierInfo* identifier) {
      return !sema.IdResolver.decls(identifier).empty();
    };
    clang::IdentifierInfo* own = token.getIdentifierInfo();
    clang::IdentifierInfo* prefixed =
        clang_->getPreprocessor().getIdentifierInfo(("__" + own->getName()).str());
    if (sema.getCurFunctionDecl() != nullptr && !isDeclared(own) && isDeclared(prefixed))
      token.setIdentifierInfo(prefixed);
  }

  clang::CompilerInstance* clang_;
};

} // namespace mppasim::compiler::native
