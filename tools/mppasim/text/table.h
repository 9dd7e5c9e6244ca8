// Rows of text, for a terminal or a spreadsheet.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mppasim::tools {

using Row = std::vector<std::string>;

/// Indented columns. `sides` has '<' for each that goes to the left and '>' for the right.
std::string aligned(std::span<const Row> rows, std::string_view sides);

/// As in RFC 4180. Text that a spreadsheet would run as a formula gets an apostrophe before it.
std::string csvText(std::span<const Row> rows);

} // namespace mppasim::tools
