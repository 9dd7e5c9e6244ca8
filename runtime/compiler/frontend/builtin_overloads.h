// Declares the overloads of a built-in function where Clang's own way of finding them falls short.
#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace mppasim::compiler {

/// Clang declares a built-in's overloads anew for each call, and only if the name has no other
/// declaration. So a program's own overload would hide them all, and a long generated kernel takes
/// seconds and a gigabyte. In those two cases, this keeps them declared. It withdraws them whenever
/// the name occurs outside a function, so that they never clash with what the program declares.
class BuiltinOverloads {
public:
  explicit BuiltinOverloads(clang::CompilerInstance& clang) : clang_(&clang) {}

  /// Takes the tokens in the order that the parser gets them.
  void see(const clang::Token& token) {
    constexpr unsigned often = 32;
    if (!token.is(clang::tok::identifier))
      return;
    clang::Sema& sema = clang_->getSema();
    clang::IdentifierInfo* identifier = token.getIdentifierInfo();
    // Clang's own built-ins have no overloads, but it also counts the C library's names among them.
    if (const unsigned id = identifier->getBuiltinID();
        id != 0 && !sema.Context.BuiltinInfo.isPredefinedLibFunction(id))
      return;
    Name& name = names_[identifier];
    if (sema.CurContext == nullptr || sema.CurContext->isFileContext()) {
      for (clang::NamedDecl* overload : name.declared)
        sema.IdResolver.RemoveDecl(overload);
      name.declared.clear();
      name.isLookedUp = false;
    } else if (!name.isLookedUp) {
      const llvm::SmallVector<clang::NamedDecl*> own(sema.IdResolver.decls(identifier));
      if (own.empty() ? ++name.uses >= often : areOverloads(own))
        declare(name, token, own);
    }
  }

private:
  struct Name {
    unsigned uses = 0;
    bool isLookedUp = false;
    std::vector<clang::NamedDecl*> declared;
  };

  /// Anything else hides the built-ins, as in C. A dialect's headers do so on purpose.
  [[nodiscard]] bool areOverloads(llvm::ArrayRef<clang::NamedDecl*> own) const {
    const auto isOwnFunction = [this](const clang::Decl* one) {
      return llvm::isa<clang::FunctionDecl>(one) &&
             !clang_->getSourceManager().isInSystemHeader(one->getLocation());
    };
    return llvm::all_of(own, isOwnFunction) &&
           llvm::any_of(own, std::mem_fn(&clang::Decl::hasAttr<clang::OverloadableAttr>));
  }

  /// The program's own function takes the place of a built-in with the same parameters.
  void declare(Name& name, const clang::Token& token, llvm::ArrayRef<clang::NamedDecl*> own) {
    clang::Sema& sema = clang_->getSema();
    clang::LookupResult overloads(sema, token.getIdentifierInfo(), token.getLocation(),
                                  clang::Sema::LookupOrdinaryName);
    sema.LookupBuiltin(overloads);
    name.isLookedUp = true;
    for (clang::NamedDecl* overload : overloads) {
      if (llvm::all_of(own, [&](clang::NamedDecl* one) {
            return sema.IsOverload(one->getAsFunction(), overload->getAsFunction(), false);
          })) {
        sema.IdResolver.AddDecl(overload);
        name.declared.push_back(overload);
      }
    }
  }

  clang::CompilerInstance* clang_;
  llvm::DenseMap<const clang::IdentifierInfo*, Name> names_;
};

} // namespace mppasim::compiler
