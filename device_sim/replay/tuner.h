// Finds a launch's best work-group by experiment.
#pragma once

#include "device_sim/replay/replay.h"
#include "device_sim/results/run_log.h"

#include <atomic>
#include <set>

namespace mppasim::replay {

class Tuner final : public results::Observer {
public:
  Tuner(config::Settings settings, codegen::CodeCache cache, results::RunLog& log)
      : settings_(std::move(settings)), cache_(std::move(cache)), log_(log) {}

  void launchStarting(const results::StartingLaunch& launch) override;
  /// Tunes a launch of the host's that has a new size, or that took much longer than those before,
  /// and tells the launcher.
  void launchPerformed(const results::StartingLaunch& launch,
                       const results::LaunchResult& result) override;
  void cancel() override { cancelled_ = true; }

private:
  struct History {
    std::set<std::pair<model::Extent, model::Extent>> sizes;
    Nanoseconds longestTuned = 0;
  };
  struct RunningLaunch {
    std::optional<Snapshot> snapshot; ///< Empty if there is no room for it.
    std::chrono::steady_clock::time_point start;
  };

  void tryShapes(const RunningLaunch& running, results::Tuning& tuning) const;

  config::Settings settings_;
  codegen::CodeCache cache_;
  results::RunLog& log_;
  std::atomic<bool> cancelled_ = false;
  std::map<std::pair<std::uint64_t, std::string>, History> seen_; ///< By program and kernel.
  std::map<std::uint64_t, RunningLaunch> running_;                ///< By number.
  std::mutex mutex_; ///< Guards both. A launch that waits runs beside others.
};

} // namespace mppasim::replay
