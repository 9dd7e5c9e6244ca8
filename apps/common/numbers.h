// Reads lists and tables of numbers, as typed or as exported by other programs.
#pragma once

#include "apps/common/text.h"

#include <cstdint>
#include <span>

namespace mppasim::apps {

struct Row {
  std::size_t line = 0;
  std::vector<double> values;
};

struct Table {
  std::vector<std::string> heading; ///< The words of the line above the first row, in lower case.
  std::vector<Row> rows;
  std::vector<std::string> upperHeading; ///< Of the line above `heading`, which may hold units.
};

/// A labelled table may have names in some columns. A list is one row or one column. An array is a
/// list in the syntax of a programming language.
enum class TableKind : std::uint8_t { Numbers, Labelled, List, Array };

/// Splits the lines of any table into cells. They are separated by spaces, tabs, commas, semicolons
/// or bars, and may be quoted. Decimal commas become points where they can't be separators.
class TableParser {
public:
  /// Looks at all `lines` to learn what their commas mean, and throws if that is ambiguous.
  TableParser(std::span<const Line> lines, std::string path, TableKind kind);

  /// Empty cells are dropped at either end of the line, and refused elsewhere.
  [[nodiscard]] std::vector<std::string> cellsOf(const Line& line) const;

private:
  std::string path_;
  bool hasPoints_;
  bool hasDecimalCommas_;
};

/// A number that fits a `float`. Anything else is an error that names the path and the line.
double parseNumber(std::string_view word, const std::string& path, std::size_t line);

/// At least one row, not all of the same length. Headings above the first row are skipped with a
/// note, as is an unnamed column of row numbers. In a labelled table, a name gives NaN.
Table readTable(const std::string& path, TableKind kind = TableKind::Numbers);

/// A table of one row or one column, or an array in C, Python or MATLAB syntax.
std::vector<double> readList(const std::string& path);

} // namespace mppasim::apps
