// Lets `event_t events[2] = {0, 0};` compile.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <array>

namespace mppasim::compiler {

/// Clang 19 takes 0 for an event everywhere but in braces, where it needs a cast. This adds it.
class EventArrayCasts {
public:
  explicit EventArrayCasts(clang::Preprocessor& preprocessor) : preprocessor_(&preprocessor) {}

  /// Takes the tokens in the order that the parser gets them, and may change the latest.
  void see(clang::Token& token) {
    const bool startsElement = depth_ != 0 && previous_.isOneOf(l_brace, comma, equal);
    if (token.is(identifier) && parentheses_ == 0 && token.getIdentifierInfo()->isStr("event_t"))
      type_ = token;
    else if (token.is(l_brace) && type_ && (depth_ != 0 || previous_.is(equal)))
      ++depth_;
    else if (token.is(r_brace) && depth_ != 0)
      --depth_;
    else if (token.isOneOf(l_brace, semi) && depth_ == 0)
      type_.reset();
    else if (startsElement && parentheses_ == 0 && type_ && isZero(token))
      castToEvent(token, *type_);

    if (token.isOneOf(l_paren, r_paren))
      parentheses_ += token.is(l_paren) ? 1 : -1;
    previous_ = token;
  }

private:
  using enum clang::tok::TokenKind;

  [[nodiscard]] bool isZero(const clang::Token& token) const {
    return token.is(numeric_constant) && preprocessor_->getSpelling(token) == "0";
  }

  void castToEvent(clang::Token& number, const clang::Token& type) {
    const auto punctuation = [&](clang::tok::TokenKind kind) {
      clang::Token made{};
      made.setKind(kind);
      made.setLocation(number.getLocation());
      return made;
    };
    const std::array rest{type, punctuation(r_paren), number};
    auto owned = std::make_unique<clang::Token[]>(rest.size());
    llvm::copy(rest, owned.get());
    preprocessor_->EnterTokenStream(std::move(owned), rest.size(), /*DisableMacroExpansion=*/true,
                                    /*IsReinject=*/false);
    number = punctuation(l_paren);
  }

  clang::Preprocessor* preprocessor_;
  clang::Token previous_{};
  std::optional<clang::Token> type_; ///< Within a declaration of events.
  unsigned depth_ = 0;               ///< Of the braces of its initialiser.
  int parentheses_ = 0;
};

} // namespace mppasim::compiler
