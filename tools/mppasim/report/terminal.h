// Shows what a trace holds in a terminal.
#pragma once

#include "device_sim/trace/file/trace_file.h"

namespace mppasim::tools {

/// Without control characters, which a terminal would obey.
std::string printable(std::string_view text);

/// As in "fir.cl:12".
std::string placeText(const trace::TraceFile& trace, trace::SourceLocation place);

/// The source line, printable, trimmed and cut to fit. Empty if the trace doesn't hold it.
std::string excerptOf(const trace::TraceFile& trace, trace::SourceLocation place);

/// Broken at spaces. The first line starts with `lead`, and the others with as many spaces.
std::string paragraph(std::string_view lead, std::string_view text);

/// The first `top` elements, or all if it is 0.
template <typename T>
std::span<const T> topOf(std::span<const T> elements, unsigned top) {
  return top == 0 || top > elements.size() ? elements : elements.first(top);
}

/// A line that says how many `topOf` leaves out, if any.
std::string omission(std::size_t count, unsigned top);

} // namespace mppasim::tools
