// Reads text however an editor or a spreadsheet saved it.
#pragma once

#include "device_sim/support/text.h"

namespace mppasim::apps {

struct Line {
  std::size_t number = 0; ///< From 1.
  std::string text;
};

/// Decodes UTF-8, or the Unicode that a byte-order mark names. Ends lines with LF, and replaces
/// typographic spaces and minus signs with plain ones.
std::string normalizeText(std::string_view bytes);

/// The trimmed lines of a file, without empty ones and those that start with `#`, `%` or `//`.
std::vector<Line> readLines(const std::string& path);
/// The same for the `bytes` that were read from `path`.
std::vector<Line> splitLines(std::string_view bytes, const std::string& path);

} // namespace mppasim::apps
