// Warns of the variables that mean something else, or do harm, in the k1 dialect.
#pragma once

#include "device_sim/config/device.h"
#include "runtime/compiler/dialects/k1/keyword_filter.h"

#include <clang/AST/ASTContext.h>
#include <fmt/format.h>

namespace mppasim::compiler::k1 {

class VariableWarnings {
public:
  VariableWarnings(const KeywordFilter& keywords, const config::Device& device)
      : keywords_(&keywords), device_(&device) {}

  void inspect(const clang::Decl& declaration) const {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    if (variable == nullptr || variable->isInvalidDecl() || llvm::isa<clang::ParmVarDecl>(variable))
      return;
    warnOfKeyword(*variable);
    if (variable->hasLocalStorage())
      warnOfSize(*variable);
  }

private:
  /// The keyword that was meant for the variable itself, not for what it points to.
  [[nodiscard]] const clang::Token* keywordOf(const clang::VarDecl& variable) const {
    const clang::QualType element = variable.getASTContext().getBaseElementType(variable.getType());
    if (element->isPointerType() || element->isSamplerT())
      return nullptr;
    const clang::Token* keyword = keywords_->droppedBefore(variable.getLocation());
    for (const clang::Type* type = variable.getType().getTypePtr(); !keyword && type;) {
      if (const auto* alias = type->getAs<clang::TypedefType>()) {
        keyword = keywords_->droppedBefore(alias->getDecl()->getLocation());
        type = alias->desugar().getTypePtr();
      } else {
        type = type->getArrayElementTypeNoTypeQual();
      }
    }
    return keyword;
  }

  void warnOfKeyword(const clang::VarDecl& variable) const {
    const clang::Token* keyword = keywordOf(variable);
    const bool isOnStack = variable.hasLocalStorage();
    if (keyword == nullptr || (!isOnStack && keyword->is(clang::tok::kw___global)))
      return;
    warn(variable,
         fmt::format("'{}' is ignored outside a kernel's parameters: '{}' is {}",
                     clang::tok::getKeywordSpelling(keyword->getKind()), variable.getNameAsString(),
                     isOnStack ? "private to each work-item, and on its stack"
                               : "in global memory"));
  }

  /// Even if our optimiser then removes the variable, and so lets the kernel run.
  void warnOfSize(const clang::VarDecl& variable) const {
    const auto size = variable.getASTContext().getTypeSizeInCharsIfKnown(variable.getType());
    if (!size || size->getQuantity() + device_->stackFrame <= device_->stackSize)
      return;
    warn(variable, fmt::format("stack overflow: '{}' takes {} bytes, but the stack has only {}, of "
                               "which the kernel's frame takes {}",
                               variable.getNameAsString(), size->getQuantity(), device_->stackSize,
                               device_->stackFrame));
  }

  /// Clang doesn't apply -w and -Werror to diagnostics that aren't its own.
  static void warn(const clang::VarDecl& variable, const std::string& message) {
    using Engine = clang::DiagnosticsEngine;
    Engine& engine = variable.getASTContext().getDiagnostics();
    if (engine.getIgnoreAllWarnings())
      return;
    const Engine::Level level = engine.getWarningsAsErrors() ? Engine::Error : Engine::Warning;
    engine.Report(variable.getLocation(), engine.getCustomDiagID(level, "%0")) << message;
  }

  const KeywordFilter* keywords_;
  const config::Device* device_;
};

} // namespace mppasim::compiler::k1
