// Reads lists and tables of numbers, as typed or as exported by other programs.
#pragma once

#include "apps/common/cells.h"

namespace mppasim::apps {

struct Row {
  std::size_t line = 0;
  std::vector<double> values;
};

struct Table {
  Cells heading; ///< In lower case; empty if there is none.
  std::vector<Row> rows;
  Cells upperHeading; ///< The line above `heading`, which may hold units.
};

/// A number that fits a `float`. Anything else is an error that names the path and the line.
double parseNumber(std::string_view word, const std::string& path, std::size_t line);

/// Whether a line has a label such as "Total", with which spreadsheets sum up other rows.
bool isSummary(std::string_view text);

/// At least one row, not all of the same length. Headings above the first row and summaries are
/// skipped with a note. An unnamed column of row numbers is dropped. In a labelled table, a cell
/// that is text or empty gives NaN.
Table readTable(const std::string& path, TableKind kind = TableKind::Numbers);

/// A table of one row or one column, or an array in C, Python or MATLAB syntax.
std::vector<double> readList(const std::string& path);

} // namespace mppasim::apps
