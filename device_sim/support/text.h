// Helpers for reading what people type into device files and settings.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace mppasim {

std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);

/// "; did you mean 'x'?" for the candidate that `word` may be a slip for, or else "".
std::string didYouMean(std::string_view word, std::span<const std::string_view> candidates);

} // namespace mppasim
