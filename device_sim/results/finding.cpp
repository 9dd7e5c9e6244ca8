#include "device_sim/results/finding.h"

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

std::pair<std::size_t, bool> SeenFindings::add(const Finding& finding) {
  std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n", nameOf(finding.kind), finding.cause,
                  finding.kernel, finding.file, finding.line, finding.sourceText, finding.variable,
                  fmt::underlying(finding.severity));
  for (const Remark& remark : finding.remarks)
    key += fmt::format("{}\n{}\n", remark.source.file, remark.source.line);
  // What happens on the host has no line to tell it by.
  if (finding.line == 0 || finding.kind == FindingKind::CommandRace)
    key += withoutNumbers(finding.message);
  const auto [known, isNew] = numbers_.emplace(std::move(key), numbers_.size());
  return {known->second, isNew};
}

} // namespace mppasim::results
