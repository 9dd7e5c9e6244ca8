// What is recorded of launches and transfers.
#pragma once

#include "device_sim/config/engine.h"
#include "device_sim/model/energy.h"
#include "device_sim/model/timeline.h"

#include <string>

namespace mppasim::results {

struct LaunchRecord {
  std::uint64_t sequence = 0; ///< Grows in the order of enqueueing.
  std::string kernel;
  unsigned board = 0;
  model::NdRange range;
  config::Engine engine = config::Engine::Lockstep;
  std::string fallbackReason; ///< Why `auto` chose fibers; else empty.
  model::Counters counters;
  unsigned unitsUsed = 0;
  model::LaunchTiming timing;
  Cycles peCycles = 0;          ///< In which a PE was busy, summed over all.
  unsigned registersNeeded = 0; ///< The most that its kernel has live at once.
  std::uint64_t program = 0;    ///< As `ProgramName::digest`.

  [[nodiscard]] model::Activity activity() const {
    return {.peCycles = peCycles,
            .unitBytes = counters.bytesIn + counters.bytesOut,
            .elapsed = timing.interval.end};
  }
};

enum class Route : std::uint8_t { ToBoard, ToHost, InDdr };

/// A crossing of a board's host link, or the traffic of a copy or fill in its DDR.
struct TransferRecord {
  std::uint64_t sequence = 0; ///< Of the command that needed it.
  unsigned board = 0;
  Route route = Route::ToBoard;
  bool isMigration = false; ///< It takes a buffer from one board of a context towards another.
  Bytes bytes = 0;
  model::Interval interval;

  [[nodiscard]] model::Activity activity() const {
    return {.ddrBytes = route == Route::InDdr ? bytes : 0,
            .hostLinkBytes = route == Route::InDdr ? 0 : bytes,
            .migratedBytes = isMigration ? bytes : 0,
            .elapsed = interval.end};
  }
};

/// A process had to stop tracing. Its losses add up.
struct TraceLoss {
  std::uint64_t launches = 0; ///< That ran and are not in the trace.
};

} // namespace mppasim::results
