// Records a process's launches and findings for the summary and for `--json`.
#pragma once

#include "device_sim/config/engine.h"
#include "device_sim/config/settings.h"
#include "device_sim/model/energy.h"
#include "device_sim/model/launch_cost.h"
#include "device_sim/model/nd_range.h"
#include "device_sim/model/timeline.h"
#include "device_sim/results/finding.h"

#include <cstdint>
#include <memory>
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
  Cycles peCycles = 0; ///< In which a PE was busy, summed over all.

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

/// Hears of transfers and new findings, on the thread that logs them.
class RunListener {
public:
  virtual ~RunListener() = default;
  virtual void record(const TransferRecord& transfer) = 0;
  virtual void record(const Finding& finding) = 0;
};

/// Thread-safe. Its memory doesn't grow with the number of launches, and under the launcher a
/// record survives the process's crash.
class RunLog {
public:
  explicit RunLog(const config::Settings& settings, RunListener* listener = nullptr);
  ~RunLog();
  RunLog(const RunLog&) = delete;
  RunLog& operator=(const RunLog&) = delete;

  void record(const LaunchRecord& launch);
  /// Only sums are kept, and a crash loses the last few small transfers.
  void record(const TransferRecord& transfer);
  /// Also prints the finding on stderr. Gives false for a repeat, which is only counted.
  bool record(const Finding& finding);
  /// Writes the JSON and SARIF files when there is no launcher to do so. Call it as the process
  /// exits.
  void finish();

private:
  class State;
  std::unique_ptr<State> state_;
  RunListener* listener_;
};

} // namespace mppasim::results
