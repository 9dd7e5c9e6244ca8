#include "device_sim/support/text.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace mppasim {
namespace {

/// Levenshtein's distance, a row of its matrix at a time.
std::size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replace = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replace, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

} // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lowerCase(std::string_view text) {
  // Not std::tolower: the host program chooses the locale.
  std::string lower(text);
  for (char& letter : lower)
    if (letter >= 'A' && letter <= 'Z')
      letter = static_cast<char>(letter - 'A' + 'a');
  return lower;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string_view takeCharacter(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t size = std::countl_one(lead);
  const bool isSequence = lead >= 0xc2 && lead <= 0xf4 && size <= text.size() &&
                          std::ranges::all_of(text.substr(1, size - 1), continuesCharacter);
  const std::string_view character = text.substr(0, isSequence ? size : 1);
  text.remove_prefix(character.size());
  return character;
}

std::size_t countCharacters(std::string_view text) {
  if (text.starts_with("\uFEFF"))
    text.remove_prefix(3);
  std::size_t count = 0;
  for (; !text.empty(); ++count)
    takeCharacter(text);
  return count;
}

std::vector<std::string> splitWords(std::string_view text, std::string_view separators) {
  std::vector<std::string> words;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    words.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

std::string didYouMean(std::string_view word, std::span<const std::string_view> candidates) {
  const auto distanceTo = [&](std::string_view candidate) { return editDistance(word, candidate); };
  auto best = std::ranges::min_element(candidates, {}, distanceTo);
  if (best == candidates.end() || word.size() < 3)
    return {};
  if (distanceTo(*best) > word.size() / 3)
    best = std::ranges::find_if(candidates, [&](std::string_view candidate) {
      return candidate.find(word) != std::string_view::npos;
    });
  return best == candidates.end() ? "" : "; did you mean '" + std::string(*best) + "'?";
}

} // namespace mppasim
