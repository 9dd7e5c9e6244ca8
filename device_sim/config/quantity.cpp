#include "device_sim/config/quantity.h"

#include "device_sim/config/settings.h"
#include "device_sim/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

namespace mppasim::config {
namespace {

struct Suffix {
  std::string_view name;
  std::uint64_t factor;
};

// A value is printed with the first suffix that suits it, so other spellings come last.
constexpr Suffix countSuffixes[] = {{"", 1}};
constexpr Suffix sizeSuffixes[] = {
    {"TiB", 1ULL << 40}, {"GiB", 1ULL << 30}, {"MiB", 1ULL << 20}, {"KiB", 1024}, {"B", 1},
    {"TB", 1ULL << 40},  {"GB", 1ULL << 30},  {"MB", 1ULL << 20},  {"KB", 1024},  {"bytes", 1},
    {"T", 1ULL << 40},   {"G", 1ULL << 30},   {"M", 1ULL << 20},   {"K", 1024},   {"", 1}};
constexpr Suffix rateSuffixes[] = {{"TB/s", 1'000'000'000'000},
                                   {"GB/s", 1'000'000'000},
                                   {"MB/s", 1'000'000},
                                   {"kB/s", 1000},
                                   {"B/s", 1},
                                   {"TiB/s", 1ULL << 40},
                                   {"GiB/s", 1ULL << 30},
                                   {"MiB/s", 1ULL << 20},
                                   {"KiB/s", 1024},
                                   {"", 1}};
constexpr Suffix durationSuffixes[] = {{"h", 3'600'000}, {"min", 60'000}, {"s", 1000},
                                       {"ms", 1},        {"m", 60'000},   {"", 1000}};

struct Notation {
  std::span<const Suffix> suffixes;
  std::uint64_t steps; ///< Printing divides a suffix's unit into at most this many.
  std::string_view description;
};

Notation notationOf(Quantity quantity) {
  switch (quantity) {
  case Quantity::Size: return {sizeSuffixes, 1, "a size such as 8192 or \"8 KiB\""};
  case Quantity::Rate: return {rateSuffixes, 1000, "a rate such as \"12.8 GB/s\""};
  case Quantity::Duration: return {durationSuffixes, 1, "a time such as 10s or 500ms"};
  case Quantity::Count:
  case Quantity::Set: break;
  }
  return {countSuffixes, 1, "a whole number"};
}

struct Decimal {
  __uint128_t digits = 0;
  __uint128_t divisor = 1;
};

std::optional<Decimal> parseDecimal(std::string_view text) {
  // Few enough that their product with any suffix's factor fits in 128 bits.
  constexpr std::size_t mostDigits = 26;
  const auto points = static_cast<std::size_t>(std::ranges::count(text, '.'));
  if (points > 1 || text.size() == points || text.size() - points > mostDigits)
    return std::nullopt;

  Decimal number;
  bool inFraction = false;
  for (const char digit : text) {
    if (digit == '.') {
      inFraction = true;
      continue;
    }
    number.digits = number.digits * 10 + static_cast<unsigned>(digit - '0');
    number.divisor *= inFraction ? 10 : 1;
  }
  return number;
}

/// Names, `all` and `none`, from left to right. `-NAME` takes one away, from all if it comes first.
std::uint64_t parseSet(const Bounds& set, std::string_view text, std::string_view subject) {
  const std::vector<std::string> words = splitWords(lowerCase(text), " \t\r\n,[]'\"");
  std::uint64_t bits = !words.empty() && words.front().starts_with('-') ? set.most : 0;
  for (const std::string_view word : words) {
    const std::string_view name = word.substr(word.starts_with('-') ? 1 : 0);
    const auto choice = std::ranges::find(set.choices, name);
    if (word == "all" || word == "none")
      bits = word == "all" ? set.most : 0;
    else if (choice == set.choices.end())
      throw SettingsError(fmt::format("{} has '{}', which mppasim doesn't implement{}", subject,
                                      name, didYouMean(name, set.choices)));
    else if (const std::uint64_t bit = std::uint64_t{1} << (choice - set.choices.begin());
             name == word)
      bits |= bit;
    else
      bits &= ~bit;
  }
  return bits;
}

/// Lists the members, or those that are missing if they are fewer.
std::string formatSet(const Bounds& set, std::uint64_t bits) {
  const bool listsMembers = std::popcount(bits) <= std::popcount(set.most & ~bits);
  std::string text = listsMembers ? "" : "all";
  for (std::size_t index = 0; index < set.choices.size(); ++index)
    if (((bits >> index & 1) != 0) == listsMembers)
      text += fmt::format(" {}{}", listsMembers ? "" : "-", set.choices[index]);
  return bits == 0 ? "none" : std::string(trimmed(text));
}

} // namespace

std::optional<std::uint64_t> parseQuantity(std::string_view text, Quantity quantity) {
  text = trimmed(text);
  const std::size_t numberLength = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<Decimal> number = parseDecimal(text.substr(0, numberLength));
  const std::span<const Suffix> suffixes = notationOf(quantity).suffixes;
  const auto suffix = std::ranges::find(suffixes, lowerCase(trimmed(text.substr(numberLength))),
                                        [](const Suffix& known) { return lowerCase(known.name); });
  if (!number || suffix == suffixes.end())
    return std::nullopt;

  const __uint128_t scaled = number->digits * suffix->factor;
  if (scaled % number->divisor != 0 ||
      scaled / number->divisor > std::numeric_limits<std::uint64_t>::max())
    return std::nullopt;
  return static_cast<std::uint64_t>(scaled / number->divisor);
}

std::string formatQuantity(std::uint64_t value, Quantity quantity) {
  const Notation notation = notationOf(quantity);
  const Suffix& suffix = *std::ranges::find_if(notation.suffixes, [&](const Suffix& candidate) {
    return candidate.factor == 1 ||
           (value >= candidate.factor && value % (candidate.factor / notation.steps) == 0);
  });

  std::string text = std::to_string(value / suffix.factor);
  if (const std::uint64_t rest = value % suffix.factor; rest != 0) {
    text += fmt::format(".{:03}", rest * 1000 / suffix.factor);
    text.erase(text.find_last_not_of('0') + 1);
  }
  return suffix.name.empty() ? text : fmt::format("{} {}", text, suffix.name);
}

std::uint64_t Bounds::parse(std::string_view text, std::string_view subject) const {
  if (quantity == Quantity::Set)
    return parseSet(*this, text, subject);
  if (!choices.empty()) {
    // TOML reads `version = 3.0` as the number 3.
    const std::string word = lowerCase(trimmed(text));
    const auto choice = std::ranges::find_if(
        choices, [&](std::string_view name) { return name == word || name == word + ".0"; });
    if (choice == choices.end())
      throw SettingsError(
          fmt::format("{} must be '{}', not '{}'", subject, fmt::join(choices, "' or '"), text));
    return choice - choices.begin();
  }
  const std::optional<std::uint64_t> value = parseQuantity(text, quantity);
  if (!value || *value < least || *value > most)
    throw SettingsError(fmt::format(
        "{} must be {}, from {} to {}, not '{}'", subject, notationOf(quantity).description,
        formatQuantity(least, quantity), formatQuantity(most, quantity), text));
  return *value;
}

std::string Bounds::format(std::uint64_t value) const {
  if (quantity == Quantity::Set)
    return formatSet(*this, value);
  return choices.empty() ? formatQuantity(value, quantity) : std::string(choices[value]);
}

} // namespace mppasim::config
