#include "device_sim/results/scoreboard.h"

namespace mppasim::results {

Tally Scoreboard::totals() const {
  const std::scoped_lock lock(mutex_);
  return totals_;
}

std::uint64_t Scoreboard::mark() const {
  const std::scoped_lock lock(mutex_);
  return mark_;
}

std::vector<Finding> Scoreboard::findingsSince(std::uint64_t mark) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Finding> findings;
  for (const Latest& latest : latest_)
    if (latest.mark > mark)
      findings.push_back(latest.finding);
  return findings;
}

void Scoreboard::launchEnded(const EndedLaunch& launch) {
  const std::scoped_lock lock(mutex_);
  totals_.add(launch.record);
}

void Scoreboard::found(const Finding& finding, bool /*isRepeat*/) {
  if (finding.severity != Severity::Error)
    return;
  const std::scoped_lock lock(mutex_);
  const auto [index, isNew] = seen_.add(finding);
  if (isNew)
    latest_.emplace_back();
  latest_[index] = {finding, ++mark_};
}

} // namespace mppasim::results
