// Keeps the declarations of the built-in functions that a program calls often.
#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace mppasim::compiler {

/// Clang declares every overload of a built-in anew for each call: for a long generated kernel that
/// takes seconds and a gigabyte. A name that stays declared can't be reused for a variable at file
/// scope, so this is done only once it has been called many times.
class BuiltinMemo {
public:
  explicit BuiltinMemo(clang::CompilerInstance& clang) : clang_(&clang) {}

  /// Takes the tokens in the order that the parser gets them.
  void see(const clang::Token& token) {
    constexpr unsigned often = 32;
    if (token.is(clang::tok::l_paren) && previous_ != nullptr && ++calls_[previous_] == often)
      declare(previous_, token.getLocation());
    previous_ = token.is(clang::tok::identifier) ? token.getIdentifierInfo() : nullptr;
  }

private:
  void declare(clang::IdentifierInfo* name, clang::SourceLocation location) {
    clang::Sema& sema = clang_->getSema();
    if (name->getBuiltinID() != 0 || sema.IdResolver.begin(name) != sema.IdResolver.end())
      return;
    clang::LookupResult overloads(sema, name, location, clang::Sema::LookupOrdinaryName);
    sema.LookupBuiltin(overloads);
    for (clang::NamedDecl* overload : overloads)
      sema.IdResolver.AddDecl(overload);
  }

  clang::CompilerInstance* clang_;
  clang::IdentifierInfo* previous_ = nullptr;
  llvm::DenseMap<const clang::IdentifierInfo*, unsigned> calls_;
};

} // namespace mppasim::compiler
