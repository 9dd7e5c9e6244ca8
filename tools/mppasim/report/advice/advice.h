// What to change in a traced program, and why.
#pragma once

#include "device_sim/trace/file/trace_file.h"

namespace mppasim::tools {

struct Advice {
  std::string_view kind; ///< As in "shared-fetch".
  trace::Id kernel = 0;  ///< 0 for commands among which there is no launch.
  /// The kernel's first line, if the advice is about how it is launched.
  trace::SourceLocation place;
  std::string buffer;
  std::string title;
  std::string evidence;
  std::string cure;
  /// An estimate of the most that the cure can save. Those of two pieces may overlap.
  Nanoseconds atStake = 0;
};

/// With the most at stake first. Throws TraceError.
std::vector<Advice> advise(const trace::TraceFile& trace);

} // namespace mppasim::tools
