// Small operations on text, which don't depend on the locale.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mppasim {

std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);
/// `text` with `to` in place of every `from`, which must not be empty.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
// These are for UTF-8. A byte that is no part of a valid sequence is a character of its own.
constexpr bool continuesCharacter(char byte) { return (byte & 0xc0) == 0x80; }
/// Removes the first character from `text`, which must not be empty, and gives it.
std::string_view takeCharacter(std::string_view& text);
/// A byte-order mark doesn't count.
std::size_t countCharacters(std::string_view text);
/// The runs of characters that aren't `separators`.
std::vector<std::string> splitWords(std::string_view text, std::string_view separators = " \t");

/// "; did you mean 'x'?" for the candidate that `word` may be a slip for, or else "".
std::string didYouMean(std::string_view word, std::span<const std::string_view> candidates);

} // namespace mppasim
