// What a process's launches have cost and what they have found so far, for the program itself.
#pragma once

#include "device_sim/results/observer.h"

#include <mutex>

namespace mppasim::results {

/// The sums over some launches.
struct Tally {
  std::uint64_t launches = 0;
  Nanoseconds simulated = 0;
  Nanoseconds stalled = 0;
  model::Counters counters;

  void add(const LaunchRecord& launch) {
    ++launches;
    simulated += launch.timing.interval.length();
    stalled += launch.timing.stalled;
    counters += launch.counters;
  }
};

/// Of one command: the launch that the host asked for, and all that it has led to.
struct CommandCost {
  LaunchRecord own;
  Tally all;
};

/// Its memory doesn't grow with the number of launches. Thread-safe.
class Scoreboard final : public Observer {
public:
  [[nodiscard]] Tally totals() const;
  /// Grows with each report of an error, new or not.
  [[nodiscard]] std::uint64_t mark() const;
  /// The errors that have been reported since `mark` had that value, each once.
  [[nodiscard]] std::vector<Finding> findingsSince(std::uint64_t mark) const;

  void launchEnded(const EndedLaunch& launch) override;
  void found(const Finding& finding, bool isRepeat) override;

private:
  struct Latest {
    Finding finding;
    std::uint64_t mark = 0;
  };

  mutable std::mutex mutex_;
  Tally totals_;
  std::uint64_t mark_ = 0;
  SeenFindings seen_;
  std::vector<Latest> latest_;
};

} // namespace mppasim::results
