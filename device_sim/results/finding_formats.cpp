#include "device_sim/results/finding_formats.h"

#include "device_sim/support/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cctype>
#include <set>

namespace mppasim::results {
namespace {

using Tree = nlohmann::ordered_json;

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
    for (const std::size_t number : {std::size_t{source.line}, columnInCharacters(source)})
      place += number == 0 ? "" : fmt::format(":{}", number);
  return fmt::format("{}: {}: {}\n{}", place, level, message, excerptOf(source));
}

/// File names and source text may hold bytes that aren't UTF-8.
std::string textOfTree(const Tree& tree) {
  return tree.dump(-1, ' ', false, Tree::error_handler_t::replace);
}

void addIfKnown(Tree& object, const char* key, const auto& value) {
  if (value != std::decay_t<decltype(value)>{})
    object[key] = value;
}

/// One line for findings that have one cause.
std::string listEntry(std::span<const Finding* const> group) {
  const Finding& first = *group.front();
  std::set<unsigned> lines;
  std::uint64_t count = 0;
  for (const Finding* finding : group) {
    lines.insert(finding->line);
    count += finding->count;
    for (const Remark& otherSide : finding->remarks)
      if (group.size() > 1 && otherSide.source.file == first.file)
        lines.insert(otherSide.source.line);
  }
  std::string place = first.kernel.empty() ? first.cause : first.kernel;
  if (!first.file.empty())
    place += fmt::format(" at {}:{}", first.file, fmt::join(lines, ", "));
  if (group.size() > 1)
    place += fmt::format(": {} findings on '{}'", group.size(), first.variable);
  return fmt::format("  {:<18}  {}, {}\n", headlineOf(first), place,
                     count == 1 ? "once" : fmt::format("{} times", count));
}

} // namespace

std::string sharedCauseOf(const Finding& finding) {
  // Each race between commands needs a wait of its own.
  if (finding.variable.empty() || finding.kind == FindingKind::CommandRace)
    return "";
  return fmt::format("{}\n{}\n{}\n{}\n{}", headlineOf(finding), finding.program, finding.kernel,
                     finding.file, finding.variable);
}

std::string findingList(std::span<const Finding> findings) {
  std::vector<std::vector<const Finding*>> groups;
  std::map<std::string, std::size_t> groupOfCause;
  for (const Finding& finding : findings) {
    const auto [known, isNew] = groupOfCause.try_emplace(sharedCauseOf(finding), groups.size());
    if (isNew || known->first.empty())
      groups.push_back({&finding});
    else
      groups[known->second].push_back(&finding);
  }
  std::string text;
  for (const std::vector<const Finding*>& group : groups)
    text += listEntry(group);
  return text;
}

std::string diagnosticText(const Finding& finding) {
  std::string message(headlineOf(finding));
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
  addIfKnown(object, "column", columnInCharacters(finding.source()));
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
    addIfKnown(remark, "column", columnInCharacters(source));
    addIfKnown(remark, "source", source.text);
    object["related"].push_back(remark);
  }
  return textOfTree(object);
}

} // namespace mppasim::results
