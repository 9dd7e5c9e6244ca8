// Books a transfer on its board's timeline, and tells the observers.
#pragma once

#include "device_sim/results/scoreboard.h"

namespace mppasim::core {

class Context;
using results::Route;

/// What a running command needs in order to book time.
struct Booking {
  const Context& context;
  Nanoseconds ready = 0;
  std::uint64_t sequence = 0; ///< Grows in the order of enqueueing.
  bool isMigration = false;
  /// Its launches add themselves to this, under the simulator's `bookingMutex`.
  std::unique_ptr<results::CommandCost>* cost = nullptr;

  [[nodiscard]] Booking from(Nanoseconds start) const {
    return {context, start, sequence, isMigration, cost};
  }

  /// Starts when both the command and, from `available` on, the data are ready.
  [[nodiscard]] model::Interval transfer(unsigned board, Route route, Bytes bytes,
                                         Nanoseconds available = 0) const;
};

} // namespace mppasim::core
