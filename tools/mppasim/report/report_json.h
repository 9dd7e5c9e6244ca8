// The report for programs: the run's JSON, with kernels, lines and advice added.
#pragma once

#include "tools/mppasim/report/advice/advice.h"

namespace mppasim::tools {

/// Throws std::system_error or TraceError.
void writeReportJson(const std::filesystem::path& path, const trace::TraceFile& trace,
                     std::span<const Advice> advice);

} // namespace mppasim::tools
