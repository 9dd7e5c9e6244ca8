#include "device_sim/results/suppressions.h"

#include "device_sim/config/settings.h"
#include "device_sim/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

#include <fnmatch.h>

namespace mppasim::results {
namespace {

using config::SettingsError;

bool fitsPattern(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

/// Double quotes keep spaces in a word, and `#` starts a comment where a word could start.
std::vector<std::string> wordsOfRule(std::string_view line) {
  std::vector<std::string> words;
  bool isQuoted = false;
  bool isInWord = false;
  for (const char letter : line) {
    if (!isQuoted && (letter == ' ' || letter == '\t')) {
      isInWord = false;
      continue;
    }
    if (!isInWord && letter == '#')
      break;
    // Spaces around an equals sign part nothing.
    const bool continues = !words.empty() && (letter == '=' || words.back().ends_with('='));
    if (!std::exchange(isInWord, true) && !continues)
      words.emplace_back();
    if (letter == '"')
      isQuoted = !isQuoted;
    else
      words.back() += letter;
  }
  if (isQuoted)
    throw SettingsError("a closing quote is missing");
  return words;
}

void requireKnownKind(const std::string& pattern) {
  std::vector<std::string_view> kinds;
  kinds.reserve(findingKindCount + std::size(headlines));
  for (const Headline& headline : headlines)
    kinds.push_back(headline.text);
  for (unsigned kind = 0; kind < results::findingKindCount; ++kind)
    kinds.push_back(nameOf(static_cast<FindingKind>(kind)));
  if (std::ranges::none_of(kinds,
                           [&](auto kind) { return fitsPattern(pattern, std::string(kind)); }))
    throw SettingsError(
        fmt::format("'{}' is no kind of finding{}", pattern, didYouMean(pattern, kinds)));
}

std::string readSuppressions(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (std::error_code ignored; !stream || std::filesystem::is_directory(file, ignored))
    throw SettingsError(fmt::format("can't read the suppressions '{}': {}", file.string(),
                                    std::strerror(stream ? EISDIR : errno)));
  std::string text(std::istreambuf_iterator<char>(stream), {});
  if (text.find('\0') != std::string::npos)
    throw SettingsError(fmt::format("'{}' is not plain text; save it as UTF-8", file.string()));
  if (text.starts_with("\xEF\xBB\xBF"))
    text.erase(0, 3);
  std::ranges::replace(text, '\r', text.find('\n') == std::string::npos ? '\n' : ' ');
  return text;
}

} // namespace

Suppressions::Suppressions(const std::filesystem::path& file) {
  if (file.empty())
    return;
  std::istringstream lines(readSuppressions(file));
  unsigned number = 0;
  for (std::string line; ++number, std::getline(lines, line);) {
    try {
      if (const std::vector<std::string> words = wordsOfRule(line); !words.empty())
        rules_.push_back(parseRule(words));
    } catch (const SettingsError& error) {
      throw SettingsError(fmt::format("{}:{}: {}", file.string(), number, error.what()));
    }
  }
}

Suppressions::Rule Suppressions::parseRule(const std::vector<std::string>& words) {
  static constexpr std::string_view keys[] = {"cause", "kernel",   "file",
                                              "line",  "variable", "message"};
  Rule rule{lowerCase(words.front())};
  std::string* const patterns[] = {&rule.cause, &rule.kernel,   &rule.file,
                                   &rule.line,  &rule.variable, &rule.message};
  requireKnownKind(rule.kind);
  for (const std::string& word : std::span(words).subspan(1)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals + 1 == word.size())
      throw SettingsError(fmt::format("'{}' is not of the form KEY=PATTERN", word));
    const std::string key = lowerCase(word.substr(0, equals));
    const auto* known = std::ranges::find(keys, key);
    if (known == std::end(keys))
      throw SettingsError(fmt::format("unknown key '{}'{}", key, didYouMean(key, keys)));
    *patterns[known - keys] = word.substr(equals + 1);
  }
  return rule;
}

bool Suppressions::match(const Finding& finding) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    const auto isAt = [&](const SourceLine& source) {
      return (fitsPattern(rule.file, source.file) || fitsPattern("*/" + rule.file, source.file)) &&
             fitsPattern(rule.line, std::to_string(source.line));
    };
    // Either side names a race.
    return (fitsPattern(rule.kind, std::string(nameOf(finding.kind))) ||
            rule.kind == headlineOf(finding)) &&
           fitsPattern(rule.cause, finding.cause) && fitsPattern(rule.kernel, finding.kernel) &&
           fitsPattern(rule.variable, finding.variable) &&
           fitsPattern('*' + rule.message + '*', finding.message) &&
           (isAt(finding.source()) || std::ranges::any_of(finding.remarks, isAt, &Remark::source));
  });
}

} // namespace mppasim::results
