// Makes generic the pointers that have an address space even with no keyword in a body.
#pragma once

#include <clang/AST/Attr.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>

#include <utility>

namespace mppasim::compiler::k1 {

/// Clang has no hook between a declaration and its first use. But the parser asks for a token in
/// between, so types are changed then.
class PlainPointers {
public:
  void see(const clang::Token& token, clang::Sema& sema) {
    if (std::exchange(previous_, token.getKind()) == clang::tok::r_paren)
      widenArrayParameters(*sema.getCurScope());

    clang::FunctionDecl* function = sema.getCurFunctionDecl();
    if (function == nullptr)
      return;
    if (std::exchange(function_, function) != function && isKernel(*function))
      widenParameters(*function);
    if (token.is(clang::tok::identifier))
      if (clang::FunctionDecl* callee = kernels_.lookup(token.getIdentifierInfo()))
        widenForCall(*callee);
  }

  /// After each function at file scope, and before its code is generated.
  void finish(clang::FunctionDecl& function) {
    for (const auto& [kernel, type] : signatures_)
      kernel->setType(type);
    signatures_.clear();
    if (isKernel(function))
      kernels_[function.getIdentifier()] = &function;
  }

private:
  static bool isKernel(const clang::FunctionDecl& function) {
    return function.hasAttr<clang::OpenCLKernelAttr>();
  }

  static clang::QualType widened(clang::QualType type, clang::ASTContext& context) {
    if (!type->isPointerType())
      return type;
    clang::Qualifiers qualifiers;
    const clang::QualType bare =
        context.getUnqualifiedArrayType(type->getPointeeType(), qualifiers);
    qualifiers.setAddressSpace(clang::LangAS::opencl_generic);
    return context.getQualifiedType(
        context.getPointerType(context.getQualifiedType(bare, qualifiers)), type.getQualifiers());
  }

  static void widen(clang::ParmVarDecl& parameter) {
    parameter.setType(widened(parameter.getType(), parameter.getASTContext()));
  }

  /// In OpenCL C, `float row[]` points to private memory.
  static void widenArrayParameters(const clang::Scope& scope) {
    if (!scope.isFunctionPrototypeScope())
      return;
    for (clang::Decl* declaration : scope.decls())
      if (auto* parameter = llvm::dyn_cast<clang::ParmVarDecl>(declaration))
        if (const clang::QualType pointee = parameter->getType()->getPointeeType();
            !pointee.isNull() && pointee.getAddressSpace() == clang::LangAS::opencl_private)
          widen(*parameter);
  }

  /// Only for the body: the kernel's own type still tells the runtime what each argument is.
  static void widenParameters(clang::FunctionDecl& kernel) {
    for (clang::ParmVarDecl* parameter : kernel.parameters())
      widen(*parameter);
  }

  void widenForCall(clang::FunctionDecl& kernel) {
    const auto* type = kernel.getType()->getAs<clang::FunctionProtoType>();
    if (type == nullptr || !signatures_.try_emplace(&kernel, kernel.getType()).second)
      return;
    clang::ASTContext& context = kernel.getASTContext();
    llvm::SmallVector<clang::QualType> parameters;
    for (const clang::QualType parameter : type->param_types())
      parameters.push_back(widened(parameter, context));
    kernel.setType(
        context.getFunctionType(type->getReturnType(), parameters, type->getExtProtoInfo()));
  }

  clang::tok::TokenKind previous_ = clang::tok::unknown;
  const clang::FunctionDecl* function_ = nullptr;
  llvm::DenseMap<const clang::IdentifierInfo*, clang::FunctionDecl*> kernels_;
  llvm::DenseMap<clang::FunctionDecl*, clang::QualType> signatures_; ///< To be put back.
};

} // namespace mppasim::compiler::k1
