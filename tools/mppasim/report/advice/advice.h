// What to change in a traced program, and why.
#pragma once

#include "device_sim/trace/file/trace_file.h"

namespace mppasim::tools {

/// Where the time at stake comes from.
enum class Basis : std::uint8_t {
  Replay,   ///< The launch ran again without the cause, or the commands were placed again.
  Schedule, ///< The loop was scheduled again without it.
  Counts,   ///< The launch was timed again from its counts, less those of the cause.
};

/// "replay", "schedule" or "counts".
std::string_view nameOf(Basis basis);

struct Advice {
  std::string_view kind; ///< As in "shared-fetch".
  trace::Id kernel = 0;  ///< 0 for commands among which there is no launch.
  /// The kernel's first line, if the advice is about how it is launched.
  trace::SourceLocation place;
  std::vector<unsigned> otherLines; ///< Nearby, with the same cause.
  std::string buffer;
  std::string title;
  std::string evidence;
  std::string cure;
  /// What the cure should save. Those of two pieces may overlap.
  Nanoseconds atStake = 0;
  Basis basis = Basis::Counts;
};

/// With the most at stake first. Throws TraceError.
std::vector<Advice> advise(const trace::TraceFile& trace);

/// What to say of a kernel that has none: its bound, and what would help against that.
std::string whyNoAdvice(const trace::Kernel& kernel);

} // namespace mppasim::tools
