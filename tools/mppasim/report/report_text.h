// The report for a terminal.
#pragma once

#include "tools/mppasim/report/advice/advice.h"

namespace mppasim::tools {

/// Each list has at most `top` entries, unless that is 0.
std::string reportText(const trace::TraceFile& trace, std::span<const Advice> advice, unsigned top);

} // namespace mppasim::tools
