// Takes out the keywords that the k1 dialect ignores, and remembers whom they were meant for.
#pragma once

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>

#include <optional>
#include <vector>

namespace mppasim::compiler::k1 {

class KeywordFilter {
public:
  explicit KeywordFilter(clang::Preprocessor& preprocessor) : preprocessor_(&preprocessor) {}

  /// False for a token that must be dropped.
  bool admit(clang::Token& token) {
    switch (token.getKind()) {
    case clang::tok::kw___constant:
    case clang::tok::kw___global:
    case clang::tok::kw___local:
    case clang::tok::kw___private: return admitAddressSpace(token);
    // They mean nothing in C, but OpenCL C forbids them.
    case clang::tok::kw_auto:
    case clang::tok::kw_register: return false;
    default: follow(token); return true;
    }
  }

  /// The keyword that was dropped from the declaration of the name at `location`.
  [[nodiscard]] const clang::Token* droppedBefore(clang::SourceLocation location) const {
    const auto found = dropped_.find(location);
    return found == dropped_.end() ? nullptr : &found->second;
  }

private:
  /// The declaration or statement that is being read in a pair of braces, or in the file.
  struct Level {
    unsigned parentheses = 0;
    bool isKernel = false;
    std::optional<clang::Token> keyword;
  };

  bool admitAddressSpace(clang::Token& token) {
    const clang::SourceManager& sources = preprocessor_->getSourceManager();
    if (sources.isInSystemHeader(sources.getSpellingLoc(token.getLocation())))
      return true;

    Level& level = levels_.back();
    const bool isConstant = token.is(clang::tok::kw___constant);
    if (level.parentheses > 0) {
      if (level.isKernel && isConstant)
        respell(token, "__global");
      return level.isKernel;
    }
    // Tables stay read-only, and sizes stay constant expressions.
    if (isConstant && levels_.size() == 1) {
      respell(token, "const");
      return true;
    }
    level.keyword = token;
    return false;
  }

  void respell(clang::Token& token, llvm::StringRef keyword) const {
    token.setIdentifierInfo(preprocessor_->getIdentifierInfo(keyword));
    token.setKind(token.getIdentifierInfo()->getTokenID());
  }

  void follow(const clang::Token& token) {
    Level& level = levels_.back();
    switch (token.getKind()) {
    case clang::tok::identifier:
      if (level.keyword)
        dropped_.try_emplace(token.getLocation(), *level.keyword);
      break;
    case clang::tok::kw___kernel: level.isKernel = true; break;
    case clang::tok::l_paren: ++level.parentheses; break;
    case clang::tok::r_paren: level.parentheses -= level.parentheses > 0 ? 1 : 0; break;
    case clang::tok::semi: level = {.parentheses = level.parentheses}; break;
    case clang::tok::l_brace:
      if (levels_.size() == 1 && previous_ == clang::tok::r_paren) // No `;` will end a function.
        level = {};
      levels_.emplace_back();
      break;
    case clang::tok::r_brace:
      if (levels_.size() > 1)
        levels_.pop_back();
      break;
    default: break;
    }
    previous_ = token.getKind();
  }

  clang::Preprocessor* preprocessor_;
  std::vector<Level> levels_ = std::vector<Level>(1);
  clang::tok::TokenKind previous_ = clang::tok::unknown;
  llvm::DenseMap<clang::SourceLocation, clang::Token> dropped_;
};

} // namespace mppasim::compiler::k1
