// A trace's commands and launches as rows of slices, for the page's timeline and for Perfetto.
#pragma once

#include "device_sim/trace/file/trace_file.h"

#include <string>
#include <vector>

namespace mppasim::tools {

struct Slice {
  model::Interval interval;
  std::size_t label = 0; ///< Indexes `Tracks::labels`.
  trace::Id command = 0;
  Nanoseconds stalled = 0;
  std::uint64_t faults = 0; ///< Of a launch on its queue.
  Bytes bytes = 0;          ///< Of a transfer, copy or fill.
};

struct SliceLabel {
  std::string text;
  trace::Id kernel = 0; ///< 0 for a command that is no launch.
};

struct Track {
  enum class Kind : std::uint8_t { Queue, Link, Unit, Ddr };

  Kind kind = Kind::Queue;
  unsigned board = 0;
  std::string name;
  std::vector<Slice> slices; ///< In the order of time, without overlaps.
};

/// Each process has a simulated device of its own, so processes are laid end to end.
struct Tracks {
  std::vector<SliceLabel> labels;
  /// The queues, then each board's link and units. Commands that overlap give a queue more rows.
  std::vector<Track> rows;
  unsigned boards = 1;
  Nanoseconds end = 0;
};

/// Throws TraceError.
Tracks tracksOf(const trace::TraceFile& trace);

} // namespace mppasim::tools
