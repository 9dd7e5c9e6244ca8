// A trace as files for other programs to show. They throw TraceError or std::system_error.
#pragma once

#include "device_sim/trace/file/trace_file.h"
#include "tools/mppasim/report/advice/advice.h"

#include <filesystem>
#include <span>

namespace mppasim::tools {

/// One page that needs no other file and no network. Its size is bounded however long the run was.
void writePage(const std::filesystem::path& path, const trace::TraceFile& trace,
               std::span<const Advice> advice);

/// The queues, the host link and the compute units in the Trace Event Format, with every slice.
void writePerfetto(const std::filesystem::path& path, const trace::TraceFile& trace);

} // namespace mppasim::tools
