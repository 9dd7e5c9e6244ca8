// Books a transfer on its board's timeline, and tells the log.
#pragma once

#include "device_sim/results/run_log.h"

namespace mppasim::core {

using results::Route;

/// What a running command needs in order to book time.
struct Booking {
  Nanoseconds ready = 0;
  std::uint64_t sequence = 0;
  bool isMigration = false;

  /// Starts when both the command and, from `available` on, the data are ready.
  [[nodiscard]] model::Interval transfer(unsigned board, Route route, Bytes bytes,
                                         Nanoseconds available = 0) const;
};

} // namespace mppasim::core
