// What is done to Clang's syntax tree before its code generator sees it.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/Expr.h>

#include <string>
#include <vector>

namespace mppasim::compiler {

/// Sees each function before the code generator does, and makes sure that its body is emitted:
/// Clang leaves out an unused `inline` kernel, and an `inline` function that is also `noinline`.
class DefinitionKeeper final : public clang::ASTConsumer {
public:
  explicit DefinitionKeeper(std::vector<std::string>& kernels) : kernels_(kernels) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function == nullptr)
        continue;
      function->dropAttr<clang::NoInlineAttr>();
      function->dropAttr<clang::OptimizeNoneAttr>();
      if (!function->hasAttr<clang::OpenCLKernelAttr>())
        continue;
      function->setInlineSpecified(false);
      if (function->doesThisDeclarationHaveABody())
        kernels_.push_back(function->getNameAsString());
    }
    return true;
  }

private:
  std::vector<std::string>& kernels_;
};

/// Clang gives up on some expressions without a word, and its code generator then crashes on them.
class SilentErrorReporter final : public clang::ASTConsumer {
public:
  explicit SilentErrorReporter(clang::DiagnosticsEngine& diagnostics) : diagnostics_(diagnostics) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    std::vector<const clang::Stmt*> open;
    for (const clang::Decl* declaration : group) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      open.push_back(variable != nullptr ? variable->getInit() : declaration->getBody());
    }
    while (!open.empty() && !diagnostics_.hasErrorOccurred()) {
      const clang::Stmt* statement = open.back();
      open.pop_back();
      if (llvm::isa_and_present<clang::RecoveryExpr>(statement))
        diagnostics_.Report(statement->getBeginLoc(),
                            diagnostics_.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                         "this value doesn't suit its type"));
      else if (statement != nullptr)
        llvm::append_range(open, statement->children());
    }
    return true;
  }

private:
  clang::DiagnosticsEngine& diagnostics_;
};

} // namespace mppasim::compiler
