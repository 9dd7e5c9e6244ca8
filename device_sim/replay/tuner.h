// Finds a launch's best work-group by experiment.
#pragma once

#include "device_sim/replay/replay.h"

#include <atomic>
#include <set>

namespace mppasim::replay {

/// What the compiler knows about a kernel.
struct KernelFacts {
  std::vector<std::string> parameterNames;
  Bytes localMemory = 0; ///< That of its variables, without its arguments'.
  std::string obstacle;  ///< Why its work-group can't be changed, if it can't.
};

/// For the thread that runs commands.
class Tuner {
public:
  explicit Tuner(config::Settings settings) : settings_(std::move(settings)) {}

  /// Tunes the launch unless it has seen one like it, and tells the launcher.
  void consider(const Original& original, const KernelFacts& facts);
  /// Starts no more trials, for a process that is exiting. Thread-safe.
  void cancel() { cancelled_ = true; }

private:
  using Sizes = std::set<std::pair<model::Extent, model::Extent>>;

  config::Settings settings_;
  std::atomic<bool> cancelled_ = false;
  /// By device IR and kernel.
  std::map<std::pair<std::shared_ptr<const std::string>, std::string>, Sizes> seen_;
};

} // namespace mppasim::replay
