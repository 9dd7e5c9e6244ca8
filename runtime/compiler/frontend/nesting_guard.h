// Ends a parse before its input can exhaust the stack or the memory of the process.
#pragma once

#include "runtime/compiler/input_limits.h"

#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

namespace mppasim::compiler {

/// Clang limits the depth of brackets, but not that of operators, statements or macros.
class NestingGuard {
public:
  explicit NestingGuard(clang::Preprocessor& preprocessor) : preprocessor_(&preprocessor) {}

  /// Takes every token as it is lexed, and past a limit changes it.
  void see(const clang::Token& token, bool forParser) {
    ++allTokens_;
    if (forParser)
      measureStatement(token.getKind());
    if (!tripped_)
      checkLimits(token.getLocation());
    // A fatal error stops nothing. The parser needs the end of the file, and the preprocessor a
    // token that it has no use for.
    if (tripped_ && (forParser || !token.isOneOf(clang::tok::eod, clang::tok::eof)))
      replace(const_cast<clang::Token&>(token), forParser ? clang::tok::eof : clang::tok::semi);
  }

private:
  static std::uintptr_t stackPosition() {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  }

  static void replace(clang::Token& token, clang::tok::TokenKind kind) {
    const clang::SourceLocation location = token.getLocation();
    token.startToken();
    token.setKind(kind);
    token.setLocation(location);
  }

  /// `a + b + ...` is parsed in a loop, but makes a tree as deep as it is long.
  void measureStatement(clang::tok::TokenKind kind) {
    ++statementTokens_;
    if (kind == clang::tok::semi)
      inInitializer_ = false;
    else if (kind == clang::tok::l_brace && previous_ == clang::tok::equal)
      inInitializer_ = true;
    if (kind == clang::tok::semi || (inInitializer_ && kind == clang::tok::comma))
      statementTokens_ = 0;
    previous_ = kind;
  }

  void checkLimits(clang::SourceLocation location) {
    if (allTokens_ > maxProgramTokens)
      trip(location, fmt::format("the program expands to more than {} tokens", maxProgramTokens));
    else if (statementTokens_ > maxStatementTokens)
      trip(location, fmt::format("the statement is longer than {} tokens", maxStatementTokens));
    else if (stackPosition() + parserStackBytes < stackStart_)
      trip(location, "the code is nested too deeply");
  }

  void trip(clang::SourceLocation location, const std::string& message) {
    clang::DiagnosticsEngine& diagnostics = preprocessor_->getDiagnostics();
    diagnostics.Report(location, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
        << message;
    tripped_ = true;
  }

  clang::Preprocessor* preprocessor_;
  std::uintptr_t stackStart_ = stackPosition();
  std::size_t allTokens_ = 0;
  std::size_t statementTokens_ = 0;
  clang::tok::TokenKind previous_ = clang::tok::unknown;
  bool inInitializer_ = false;
  bool tripped_ = false;
};

} // namespace mppasim::compiler
