// Makes `__has_builtin` answer for the device, and not for Clang.
#pragma once

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

namespace mppasim::compiler {

/// Clang offers every built-in that it knows, most of which need a C library or a host. For one
/// that isn't listed here, it is asked about a name that it doesn't know instead.
class BuiltinQueries final : public clang::PPCallbacks {
public:
  explicit BuiltinQueries(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    const llvm::StringRef macro = name.getIdentifierInfo()->getName();
    isAsking_ = macro == "__has_builtin" || macro == "__has_constexpr_builtin";
  }

  /// Takes every token as it is read, and may change it.
  void see(clang::Token& token) {
    if (!isAsking_ || token.is(clang::tok::l_paren))
      return;
    isAsking_ = false;
    if (token.is(clang::tok::identifier) && token.getIdentifierInfo()->getBuiltinID() != 0 &&
        !works(token.getIdentifierInfo()->getName()))
      token.setIdentifierInfo(preprocessor_.getIdentifierInfo("unsupported"));
  }

private:
  static bool works(llvm::StringRef name) {
    const auto matches = [&name](const llvm::Twine& pattern) {
      return llvm::Regex(("^(" + pattern + ")$").str()).match(name);
    };
    if (!name.starts_with("__")) // These are OpenCL C's own.
      return true;
    if (!name.consume_front("__builtin_"))
      return matches("__arithmetic_fence|__sync_.*|__((c11|opencl|hip|scoped)_)?atomic_.*") &&
             !matches(".*nand.*|.*_(1|2|16)|.*_is_lock_free|__atomic_(test_and_set|clear)");
    return matches("(a?(sin|cos|tan)h?|atan2|cbrt|erfc?|exp(2|10|m1)?|hypot|[lt]gamma|powi?|sqrt|"
                   "log(2|10|1p|b)?|ceil|floor|trunc|nearbyint|roundeven|l?l?(rint|round)|copysign|"
                   "fabs|fdim|fma|fmax|fmin|fmod|frexp|ldexp|nextafter|remainder|canonicalize|"
                   "signbit|huge_val|inf|nans?|(load|store)_half)f?|is[a-z_]+|fpclassify") ||
           matches("l?l?abs|(clz|ctz|clrsb|ffs|parity|popcount)(s|l|ll|g)?|(add|sub)c(b|s|l|ll)?|"
                   "(bswap|bitreverse|rotate(left|right))[0-9]+|[su]?(add|sub|mul)l?l?_overflow") ||
           matches("(elementwise|reduce|nontemporal)_.*|(convert|shuffle)vector|align_(up|down)|"
                   "mem(cpy|move|set)(_inline)?|(dynamic_)?object_size|addressof|launder") ||
           matches("assume(_aligned)?|expect.*|unpredictable|unreachable|prefetch|annotation|"
                   "constant_p|classify_type|nondeterministic_value");
  }

  clang::Preprocessor& preprocessor_;
  bool isAsking_ = false;
};

} // namespace mppasim::compiler
