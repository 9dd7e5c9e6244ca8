// Splits the lines of a table into cells, and tells which of those are numbers.
#pragma once

#include "apps/common/text.h"

#include <cstdint>
#include <optional>
#include <span>

namespace mppasim::apps {

using Cells = std::vector<std::string>;

/// All that may stand between two cells.
constexpr std::string_view anySeparator = " \t,;|\"'";

/// Also in the notations of C and Fortran.
std::optional<double> toNumber(std::string_view word);

/// A labelled table may have text in some columns. A list is one row or one column. An array is a
/// list in the syntax of a programming language.
enum class TableKind : std::uint8_t { Numbers, Labelled, List, Array };

/// Splits a line in which a name may hold any character, including those that separate cells in
/// other files. Its separator is the one that leaves the most numbers. Empty cells stay.
Cells splitLabelled(std::string_view text);
/// Whether they have a decimal point or a decimal comma.
std::size_t numbersAmong(const Cells& cells);

/// Cells are separated by spaces, tabs, commas, semicolons or bars, and may be quoted. Decimal
/// commas become points where they can't be separators.
class TableParser {
public:
  /// Looks at all `lines` to learn what their commas mean, and throws if that is ambiguous.
  TableParser(std::span<const Line> lines, std::string path, TableKind kind);

  /// Unless the table is labelled, empty cells are dropped at either end and refused elsewhere.
  [[nodiscard]] Cells cellsOf(const Line& line) const;

private:
  [[nodiscard]] Cells numberCellsOf(const Line& line) const;

  std::string path_;
  bool isLabelled_;
  bool hasPoints_ = false;
  bool hasDecimalCommas_ = false;
};

} // namespace mppasim::apps
