// What is done to Clang's syntax tree before its code generator sees it.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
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

/// Visits the statements and expressions of the definitions, parents first, without recursion.
inline void forEachStatement(clang::DeclGroupRef group,
                             llvm::function_ref<void(clang::Stmt&)> visit) {
  std::vector<clang::Stmt*> worklist;
  for (clang::Decl* declaration : group) {
    auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    worklist.push_back(variable != nullptr ? variable->getInit() : declaration->getBody());
  }
  while (!worklist.empty()) {
    clang::Stmt* statement = worklist.back();
    worklist.pop_back();
    if (statement == nullptr)
      continue;
    visit(*statement);
    llvm::append_range(worklist, statement->children());
    if (auto* block = llvm::dyn_cast<clang::BlockExpr>(statement))
      worklist.push_back(block->getBody());
  }
}

/// Clang gives up on some expressions without a word, and its code generator then crashes on them.
class SilentErrorReporter final : public clang::ASTConsumer {
public:
  explicit SilentErrorReporter(clang::DiagnosticsEngine& diagnostics) : diagnostics_(diagnostics) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    forEachStatement(group, [this](const clang::Stmt& statement) {
      if (llvm::isa<clang::RecoveryExpr>(statement) && !diagnostics_.hasErrorOccurred())
        diagnostics_.Report(statement.getBeginLoc(),
                            diagnostics_.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                         "this value doesn't suit its type"));
    });
    return true;
  }

private:
  clang::DiagnosticsEngine& diagnostics_;
};

/// The code generator folds `1 / 0` and `(int)1e20f` to poison. This makes them `1 / (int){0}` and
/// `(int)(float){1e20f}`, which reach the device as instructions.
class UndefinedConstantKeeper final : public clang::ASTConsumer {
public:
  void Initialize(clang::ASTContext& context) override { context_ = &context; }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    if (context_->getDiagnostics().hasErrorOccurred() ||
        llvm::none_of(group, std::mem_fn(&clang::Decl::hasBody)))
      return true;
    forEachStatement(group, [this](clang::Stmt& statement) {
      if (auto* division = llvm::dyn_cast<clang::BinaryOperator>(&statement)) {
        if (llvm::is_contained({clang::BO_Div, clang::BO_Rem}, division->getOpcode()) &&
            isDoubtfulDivisor(*division->getRHS()))
          division->setRHS(throughMemory(*division->getRHS()));
      } else if (auto* cast = llvm::dyn_cast<clang::CastExpr>(&statement)) {
        if (cast->getCastKind() == clang::CK_FloatingToIntegral &&
            cast->getSubExpr()->isEvaluatable(*context_) && !cast->isEvaluatable(*context_))
          cast->setSubExpr(throughMemory(*cast->getSubExpr()));
      }
    });
    return true;
  }

private:
  [[nodiscard]] bool isDoubtfulDivisor(const clang::Expr& divisor) const {
    clang::Expr::EvalResult result;
    return divisor.getType()->hasIntegerRepresentation() &&
           divisor.EvaluateAsRValue(result, *context_) &&
           (!result.Val.isInt() || result.Val.getInt().isZero() || result.Val.getInt().isAllOnes());
  }

  clang::Expr* throughMemory(clang::Expr& value) const {
    const clang::QualType type = value.getType();
    auto* literal = new (*context_)
        clang::CompoundLiteralExpr(value.getBeginLoc(), context_->getTrivialTypeSourceInfo(type),
                                   type, clang::VK_LValue, &value, /*fileScope=*/false);
    return clang::ImplicitCastExpr::Create(*context_, type, clang::CK_LValueToRValue, literal,
                                           nullptr, clang::VK_PRValue, {});
  }

  clang::ASTContext* context_ = nullptr;
};

} // namespace mppasim::compiler
