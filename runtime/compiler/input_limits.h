// How large an input the compiler takes. Past these, a build fails with a message.
#pragma once

#include <cstddef>

namespace mppasim::compiler {

/// Of the source, and of each header.
constexpr std::size_t maxSourceBytes = std::size_t{16} << 20;
constexpr std::size_t maxSpirvBytes = std::size_t{64} << 20;
/// All that the preprocessor handles, with macros expanded.
constexpr std::size_t maxProgramTokens = 20'000'000;
/// Of one statement, or of one element of an initialiser list.
constexpr std::size_t maxStatementTokens = 100'000;
constexpr unsigned maxBracketDepth = 2048;
/// Of one function, with all that it calls inlined and its loops unrolled as its hints ask.
constexpr std::size_t maxInstructions = 1'000'000;
/// Of one loop's body. A hint that asks for more gets this many, and the build goes on.
constexpr unsigned maxUnrolledCopies = 4096;

constexpr std::size_t compilerStackBytes = std::size_t{256} << 20;
/// The parser's share. The rest is for the walks over the syntax tree, whose frames may be larger.
constexpr std::size_t parserStackBytes = compilerStackBytes / 8;

} // namespace mppasim::compiler
