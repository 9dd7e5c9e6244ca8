#include "tools/mppasim/fit/measurements.h"

#include "device_sim/support/files.h"
#include "device_sim/support/text.h"

#include <boost/tokenizer.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <sstream>

namespace mppasim::tools {
namespace {

constexpr Measure measures[] = {{"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}, {"watts", 0}};

Row splitCells(const std::string& line, char separator) {
  const boost::escaped_list_separator<char> syntax("", std::string(1, separator), "\"");
  Row cells;
  for (const std::string& cell : boost::tokenizer(line, syntax))
    cells.emplace_back(trimmed(cell));
  while (!cells.empty() && cells.back().empty())
    cells.pop_back();
  return cells;
}

struct Heading {
  char separator;
  Row cells;
  std::ptrdiff_t measured;
  Measure measure;
};

std::optional<Heading> asHeading(const std::string& line) {
  for (const char separator : {',', ';', '\t', '|'}) {
    const Row cells = splitCells(line, separator);
    for (const Measure& measure : measures)
      if (const auto cell = std::ranges::find(cells, measure.unit, lowerCase); cell != cells.end())
        return Heading{separator, cells, cell - cells.begin(), measure};
  }
  return std::nullopt;
}

Measurements::Run parseRun(Row cells, const Heading& heading, std::string place) {
  if (cells.size() > heading.cells.size())
    throw std::runtime_error(fmt::format("{}: the row has {} cells, but the heading has {}", place,
                                         cells.size(), heading.cells.size()));
  cells.resize(heading.cells.size());
  const auto measured = cells.begin() + heading.measured;
  // Between commas, a cell with one of its own groups thousands. Elsewhere that is a decimal mark.
  const std::string text = replaced(*measured, ",", heading.separator == ',' ? "," : ".");
  double value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  if (end != text.data() + text.size() || !std::isfinite(value) || value <= 0)
    throw std::runtime_error(fmt::format("{}: '{}' is not a positive number of {}", place,
                                         *measured, heading.measure.unit));
  cells.erase(measured);
  return {std::move(place), std::move(cells), value};
}

} // namespace

Measurements readMeasurements(const std::filesystem::path& path) {
  const std::string text = replaced(openToRead(path).read(), "\xEF\xBB\xBF", "");
  if (text.find('\0') != std::string::npos)
    throw std::runtime_error(
        fmt::format("'{}' is not plain text; save it as UTF-8", path.string()));
  std::istringstream lines(replaced(replaced(text, "\r\n", "\n"), "\r", "\n"));
  std::optional<Heading> heading;
  Measurements table;
  unsigned number = 0;
  for (std::string line; ++number, std::getline(lines, line);) {
    if (trimmed(line).starts_with('#'))
      continue;
    if (!heading)
      heading = asHeading(line);
    else if (Row cells = splitCells(line, heading->separator); !cells.empty())
      table.runs.push_back(
          parseRun(std::move(cells), *heading, fmt::format("{}:{}", path.string(), number)));
  }
  if (!heading)
    throw std::runtime_error(fmt::format(
        "'{}' has no column of measured values; head it s, ms, us, ns or watts", path.string()));
  if (table.runs.empty())
    throw std::runtime_error(fmt::format("'{}' has no rows under its heading", path.string()));
  table.columns = heading->cells;
  table.columns.erase(table.columns.begin() + heading->measured);
  table.measure = heading->measure;
  return table;
}

} // namespace mppasim::tools
