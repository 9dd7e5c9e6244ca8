#include "device_sim/results/sarif.h"

#include "device_sim/support/hash.h"
#include "device_sim/support/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cctype>
#include <filesystem>
#include <set>

namespace mppasim::results {
namespace {

using Sarif = nlohmann::ordered_json;

struct RuleWords {
  std::string_view title;
  std::string_view meaning;
  std::string_view cure;
};

RuleWords ruleWordsOf(FindingKind kind) {
  switch (kind) {
  case FindingKind::OutOfBounds:
    return {"Invalid access to memory",
            "An access left its buffer, variable or image, went through a null or wild pointer, "
            "was misaligned, or went against a buffer's flags or a mapping.",
            "The message says which. Guard the index, or correct the object's size or flags."};
  case FindingKind::BarrierDivergence:
    return {"Misuse of a barrier or an async copy",
            "A call that a whole work-group must make alike was made by part of it or with "
            "different arguments, or a copy's event was not waited for.",
            "Have every work-item make the same calls, and wait for each copy."};
  case FindingKind::StackOverflow:
    return {"Stack overflow", "The kernel needs more stack than a PE has.",
            "Move large private arrays to local or global memory."};
  case FindingKind::Timeout:
    return {"Timeout", "A launch ran for longer than --timeout allows.",
            "Make the loop end, or allow more time."};
  case FindingKind::DataRace:
    return {
        "Data race",
        "Two work-items or async copies used one byte with no order between them, and one wrote.",
        "Put a barrier with the right fence between them, or use atomics."};
  case FindingKind::CommandRace:
    return {"Race between commands",
            "Two commands used one byte with no order between them, and one wrote.",
            "Put the first command's event in the second's wait list."};
  case FindingKind::Uninitialized:
    return {"Use of an uninitialized value",
            "A value that was never set decided a branch or an address, or left the kernel.",
            "Set the variable or the buffer before it is read."};
  case FindingKind::DivisionByZero:
    return {"Division by zero", "An integer division or remainder had a zero divisor.",
            "Test the divisor first."};
  case FindingKind::ApiMisuse:
    return {"Misuse of the OpenCL API", "A call failed through the program's fault.",
            "The message names the function and the rule that the call broke."};
  case FindingKind::Leak:
    return {"Leak", "The program ended without releasing some OpenCL objects.",
            "Release each object that was created or retained."};
  case FindingKind::EnqueueFailure:
    return {"Failed enqueue on the device", "A kernel could not enqueue a child or make an event.",
            "Test the call's result, or make the queue on the device larger."};
  case FindingKind::Unchecked:
    return {"Not checked", "The checker could not look at part of the program.",
            "The message says why. Defects there go unreported."};
  }
  return {};
}

Sarif sarifRule(FindingKind kind) {
  const RuleWords words = ruleWordsOf(kind);
  return {{"id", nameOf(kind)},
          {"name", nameOf(kind)},
          {"shortDescription", {{"text", words.title}}},
          {"fullDescription", {{"text", words.meaning}}},
          {"help", {{"text", words.cure}}}};
}

/// Relative if it lies under the working folder, which in CI is the repository.
std::string uriOf(const std::filesystem::path& file) {
  std::error_code ignored;
  const auto relative = file.lexically_relative(std::filesystem::current_path(ignored));
  const bool isInside = !relative.empty() && *relative.begin() != "..";
  const std::string path = (isInside ? relative : file).lexically_normal();
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char byte : path) {
    const auto code = static_cast<unsigned char>(byte);
    const bool isPlain = (code < 0x80 && std::isalnum(code) != 0) ||
                         std::string_view("/-._~").find(byte) != std::string::npos;
    uri += isPlain ? std::string(1, byte) : fmt::format("%{:02X}", code);
  }
  return uri;
}

/// From the column to the end of the line.
Sarif sarifLocation(const SourceLine& source) {
  const unsigned line = std::max(source.line, 1U);
  const std::size_t column = std::max<std::size_t>(columnInCharacters(source), 1);
  Sarif place{{"artifactLocation", {{"uri", uriOf(source.file)}}},
              {"region",
               {{"startLine", line},
                {"startColumn", column},
                {"endLine", line},
                {"endColumn", std::max(column, countCharacters(source.text) + 1)}}}};
  if (!source.text.empty())
    place["contextRegion"] = {{"startLine", line}, {"snippet", {{"text", source.text}}}};
  return {{"physicalLocation", place}};
}

Sarif sarifResult(const Finding& finding, const std::string& program) {
  const SourceLine source = finding.file.empty() ? SourceLine{program} : finding.source();
  Sarif location = sarifLocation(source);
  if (!finding.kernel.empty())
    location["logicalLocations"].push_back({{"name", finding.kernel}, {"kind", "function"}});
  // It has no line number, so a finding keeps its identity when lines are added above it.
  const std::string identity = fmt::format("{}\n{}\n{}\n{}", finding.cause, finding.kernel,
                                           finding.variable, trimmed(finding.sourceText));
  Sarif result{{"ruleId", nameOf(finding.kind)},
               {"level", finding.severity == Severity::Note ? "note" : "error"},
               {"message", {{"text", finding.message}}},
               {"occurrenceCount", finding.count},
               {"partialFingerprints", {{"causeAndSourceHash/v1", longHashOf(identity)}}},
               {"locations", Sarif::array({location})}};
  for (const Remark& remark : finding.remarks) {
    Sarif related = sarifLocation(remark.source.file.empty() ? source : remark.source);
    related["id"] = result["relatedLocations"].size();
    related["message"]["text"] = remark.message;
    result["relatedLocations"].push_back(related);
  }
  if (finding.severity == Severity::Suppressed)
    result["suppressions"].push_back({{"kind", "external"}});
  return result;
}

} // namespace

std::string sarifLog(std::span<const Finding> findings, const std::string& program,
                     std::span<const std::string> gaps) {
  Sarif rules = Sarif::array();
  Sarif results = Sarif::array();
  std::set<FindingKind> kinds;
  for (const Finding& finding : findings) {
    if (kinds.insert(finding.kind).second)
      rules.push_back(sarifRule(finding.kind));
    results.push_back(sarifResult(finding, program));
  }
  Sarif invocation{{"executionSuccessful", gaps.empty()}};
  for (const std::string& gap : gaps)
    invocation["toolExecutionNotifications"].push_back(
        {{"level", "warning"}, {"message", {{"text", gap}}}});

  const Sarif driver{{"name", "mppasim"}, {"version", MPPASIM_VERSION}, {"rules", rules}};
  const Sarif run{{"tool", {{"driver", driver}}},
                  {"invocations", Sarif::array({invocation})},
                  {"columnKind", "unicodeCodePoints"},
                  {"results", results}};
  const Sarif log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                  {"version", "2.1.0"},
                  {"runs", Sarif::array({run})}};
  return log.dump(1, ' ', false, Sarif::error_handler_t::replace) + '\n';
}

} // namespace mppasim::results
