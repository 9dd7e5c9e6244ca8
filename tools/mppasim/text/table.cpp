#include "tools/mppasim/text/table.h"

#include "device_sim/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace mppasim::tools {
namespace {

bool looksLikeFormula(const std::string& text) {
  char* end = nullptr;
  std::strtod(text.c_str(), &end);
  return text.find_first_of("=+-@\t\r") == 0 && *end != '\0';
}

std::string csvField(std::string text) {
  if (looksLikeFormula(text))
    text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos)
    return text;
  return '"' + replaced(text, "\"", "\"\"") + '"';
}

} // namespace

std::string aligned(std::span<const Row> rows, std::string_view sides) {
  std::vector<std::size_t> widths(sides.size());
  for (const Row& row : rows)
    for (std::size_t column = 0; column < row.size(); ++column)
      widths.at(column) = std::max(widths.at(column), row[column].size());

  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column)
      line += sides[column] == '<' ? fmt::format("  {:<{}}", row[column], widths[column])
                                   : fmt::format("  {:>{}}", row[column], widths[column]);
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string csvText(std::span<const Row> rows) {
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      text += (column == 0 ? "" : ",") + csvField(row[column]);
    text += '\n';
  }
  return text;
}

} // namespace mppasim::tools
