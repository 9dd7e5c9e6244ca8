#include "device_sim/results/finding.h"

#include "device_sim/support/text.h"

#include <fmt/format.h>

#include <cctype>

namespace mppasim::results {
namespace {

/// Leaves out each word that starts with a digit.
std::string withoutNumbers(std::string_view text) {
  std::string rest;
  bool inWord = false;
  bool inNumber = false;
  for (const char letter : text) {
    const bool isInWord = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
    inNumber = isInWord && (inWord ? inNumber : letter >= '0' && letter <= '9');
    inWord = isInWord;
    if (!inNumber)
      rest += letter;
  }
  return rest;
}

} // namespace

std::string_view headlineOf(const Finding& finding) {
  for (const Headline& headline : headlines)
    if (headline.kind == finding.kind && headline.cause == finding.cause)
      return headline.text;
  return nameOf(finding.kind);
}

std::size_t columnInCharacters(const SourceLine& source) {
  if (source.column == 0 || source.column > source.text.size() + 1)
    return source.column;
  return 1 + countCharacters(std::string_view(source.text).substr(0, source.column - 1));
}

std::pair<std::size_t, bool> SeenFindings::add(const Finding& finding) {
  std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n", nameOf(finding.kind), finding.cause,
                  finding.kernel, finding.file, finding.line, finding.sourceText, finding.variable,
                  fmt::underlying(finding.severity));
  key += fmt::format("{}\n", finding.program);
  for (const Remark& remark : finding.remarks)
    key += fmt::format("{}\n{}\n", remark.source.file, remark.source.line);
  // What happens on the host has no line to tell it by.
  if (finding.line == 0 || finding.kind == FindingKind::CommandRace)
    key += withoutNumbers(finding.message);
  const auto [known, isNew] = numbers_.emplace(std::move(key), numbers_.size());
  return {known->second, isNew};
}

} // namespace mppasim::results
