#include "apps/align/report.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::apps::align {
namespace {

/// A spreadsheet would take a name that starts like a formula for one.
std::string asCell(std::string name) {
  std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' '; }, ' ');
  return name.find_first_of("=+-@\"") == 0 ? '\'' + name : name;
}

} // namespace

std::string tableRow(const Alignment& alignment) {
  const auto& [pair, hit, start, columns] = alignment;
  const std::string names = asCell(pair.query->name) + '\t' + asCell(pair.target->name);
  if (!hit.exists())
    return names + "\t*\t*\t*\t*\t*\t*\n";

  std::string cigar;
  std::size_t gaps = 0;
  for (std::size_t first = 0, end = 0; first < columns.size(); first = end) {
    end = std::min(columns.find_first_not_of(columns[first], first), columns.size());
    cigar += fmt::format("{}{}", end - first, columns[first]);
    gaps += columns[first] == 'I' || columns[first] == 'D' ? 1 : 0;
  }
  return fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\n", names, formatScore(hit.score), start + 1,
                     hit.end, gaps, std::ranges::count(columns, 'X'), cigar);
}

std::string picture(const Alignment& alignment) {
  constexpr std::size_t blockWidth = 60;
  const auto& [pair, hit, start, columns] = alignment;
  std::string text = fmt::format("{} with {}: {}\n\n", pair.query->name, pair.target->name,
                                 hit.exists() ? "score " + formatScore(hit.score) : "no alignment");
  std::size_t inQuery = 0;
  std::size_t inTarget = start;
  for (std::size_t first = 0; first < columns.size(); first += blockWidth) {
    std::string query = fmt::format("query  {:>6} ", inQuery + 1);
    std::string target = fmt::format("target {:>6} ", inTarget + 1);
    std::string marks(query.size(), ' ');
    for (const char column : columns.substr(first, blockWidth)) {
      query += column == 'D' ? '-' : pair.query->residues[inQuery++];
      target += column == 'I' ? '-' : pair.target->residues[inTarget++];
      marks += column == '=' ? '|' : column == 'X' ? '.' : ' ';
    }
    text += fmt::format("{} {}\n{}\n{} {}\n\n", query, inQuery, marks, target, inTarget);
  }
  return text;
}

} // namespace mppasim::apps::align
