#include "device_sim/results/finding_formats.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cctype>
#include <set>

namespace mppasim::results {
namespace {

using Tree = nlohmann::ordered_json;

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

/// The line, and a caret under its column. Generated code can have very long lines.
std::string excerptOf(const SourceLine& source) {
  constexpr std::size_t widest = 160;
  if (source.text.empty())
    return "";
  const std::size_t column =
      std::min<std::size_t>(std::max(source.column, 1U) - 1, source.text.size());
  std::size_t start = column < widest ? 0 : column - widest / 2;
  while (start != 0 && continuesCharacter(source.text[start]))
    --start;

  std::string shown;
  std::string lead;
  for (std::size_t i = start; i < source.text.size(); ++i) {
    const char byte = source.text[i];
    if (i >= start + widest && !continuesCharacter(byte))
      break;
    // The source's control characters must not reach the terminal.
    shown += byte != '\t' && std::iscntrl(static_cast<unsigned char>(byte)) != 0 ? ' ' : byte;
    if (i < column && !continuesCharacter(byte))
      lead += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("{:5} | {}\n", source.line, shown) +
         (source.column == 0 ? "" : fmt::format("      | {}^\n", lead));
}

std::string diagnosticLines(const SourceLine& source, std::string_view level,
                            std::string_view message) {
  std::string place = source.file.empty() ? "mppasim" : source.file;
  if (!source.file.empty())
    for (const unsigned number : {source.line, source.column})
      place += number == 0 ? "" : fmt::format(":{}", number);
  return fmt::format("{}: {}: {}\n{}", place, level, message, excerptOf(source));
}

/// File names and source text may hold bytes that aren't UTF-8.
std::string textOfTree(const Tree& tree, int indent = -1) {
  return tree.dump(indent, ' ', false, Tree::error_handler_t::replace);
}

void addIfKnown(Tree& object, const char* key, const auto& value) {
  if (value != std::decay_t<decltype(value)>{})
    object[key] = value;
}

std::string uriOf(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char byte : path) {
    const auto code = static_cast<unsigned char>(byte);
    const bool isPlain = (code < 0x80 && std::isalnum(code) != 0) ||
                         std::string_view("/-._~").find(byte) != std::string::npos;
    uri += isPlain ? std::string(1, byte) : fmt::format("%{:02X}", code);
  }
  return uri;
}

Tree sarifLocation(const SourceLine& source) {
  if (source.file.empty())
    return Tree::object();
  Tree place{{"artifactLocation", {{"uri", uriOf(source.file)}}}};
  if (source.line != 0) {
    place["region"]["startLine"] = source.line;
    addIfKnown(place["region"], "startColumn", source.column);
    if (!source.text.empty())
      place["contextRegion"] = {{"startLine", source.line}, {"snippet", {{"text", source.text}}}};
  }
  return {{"physicalLocation", place}};
}

Tree sarifResult(const Finding& finding) {
  Tree result{{"ruleId", nameOf(finding.kind)},
              {"level", finding.severity == Severity::Note ? "note" : "error"},
              {"message", {{"text", finding.message}}},
              {"occurrenceCount", finding.count}};
  Tree location = sarifLocation(finding.source());
  if (!finding.kernel.empty())
    location["logicalLocations"].push_back({{"name", finding.kernel}, {"kind", "function"}});
  if (!location.empty())
    result["locations"].push_back(location);
  for (const Remark& remark : finding.remarks) {
    Tree related = sarifLocation(remark.source);
    related["id"] = result["relatedLocations"].size();
    related["message"]["text"] = remark.message;
    result["relatedLocations"].push_back(related);
  }
  if (finding.severity == Severity::Suppressed)
    result["suppressions"].push_back({{"kind", "external"}});
  return result;
}

} // namespace

std::string diagnosticText(const Finding& finding) {
  std::string message(nameOf(finding.kind));
  if (!finding.kernel.empty())
    message += fmt::format(" in kernel '{}'", finding.kernel);
  message += ": " + finding.message;
  if (finding.count > 1)
    message += fmt::format(" ({} times)", finding.count);

  std::string text = diagnosticLines(
      finding.source(), finding.severity == Severity::Error ? "error" : "note", message);
  for (const Remark& remark : finding.remarks)
    text += diagnosticLines(remark.source, "note", remark.message);
  return text;
}

std::string findingJson(const Finding& finding) {
  Tree object{{"kind", nameOf(finding.kind)},
              {"kernel", finding.kernel},
              {"file", finding.file},
              {"line", finding.line},
              {"message", finding.message}};
  addIfKnown(object, "column", finding.column);
  addIfKnown(object, "source", finding.sourceText);
  addIfKnown(object, "cause", finding.cause);
  addIfKnown(object, "variable", finding.variable);
  addIfKnown(object, "work_item", finding.workItem);
  // Only `check` knows a cause, and counts.
  if (!finding.cause.empty())
    object["count"] = finding.count;
  for (const auto& [source, message] : finding.remarks) {
    Tree remark{{"message", message}};
    addIfKnown(remark, "file", source.file);
    addIfKnown(remark, "line", source.line);
    addIfKnown(remark, "column", source.column);
    addIfKnown(remark, "source", source.text);
    object["related"].push_back(remark);
  }
  return textOfTree(object);
}

std::string sarifLog(std::span<const Finding> findings) {
  Tree rules = Tree::array();
  Tree results = Tree::array();
  std::set<FindingKind> kinds;
  for (const Finding& finding : findings) {
    if (kinds.insert(finding.kind).second)
      rules.push_back({{"id", nameOf(finding.kind)}});
    results.push_back(sarifResult(finding));
  }
  const Tree run{{"tool", {{"driver", {{"name", "mppasim"}, {"rules", rules}}}}},
                 {"results", results}};
  const Tree log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Tree::array({run})}};
  return textOfTree(log, 1) + '\n';
}

} // namespace mppasim::results
