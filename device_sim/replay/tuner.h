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

  /// Tunes a launch of the host's unless it has seen one like it, and tells the launcher.
  void launchStarting(const results::StartingLaunch& launch) override;
  void cancel() override { cancelled_ = true; }

private:
  using Sizes = std::set<std::pair<model::Extent, model::Extent>>;

  config::Settings settings_;
  codegen::CodeCache cache_;
  results::RunLog& log_;
  std::atomic<bool> cancelled_ = false;
  /// By device IR and kernel.
  std::map<std::pair<std::shared_ptr<const std::string>, std::string>, Sizes> seen_;
};

} // namespace mppasim::replay
