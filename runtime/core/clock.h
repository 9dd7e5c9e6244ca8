// Simulated time and the order of commands, which always travel together.
#pragma once

#include "device_sim/results/observers.h"

#include <algorithm>

namespace mppasim::core {

/// A logical clock in Lamport's sense, whose value is simulated time. Observers hear what it learns
/// from other clocks, which is all that they need to work out what happens before what.
class Clock {
public:
  explicit Clock(const results::Observers& observers) : observers_(observers) {}
  ~Clock() { observers_.notify(&results::Observer::clockDestroyed, id()); }
  Clock(const Clock&) = delete;
  Clock& operator=(const Clock&) = delete;

  [[nodiscard]] results::ClockId id() const { return this; }
  [[nodiscard]] Nanoseconds time() const { return time_; }

  void advanceTo(Nanoseconds time) { time_ = std::max(time_, time); }
  /// Takes on the other's past, but not its time.
  void learnOf(const Clock& other) const {
    observers_.notify(&results::Observer::ordered, other.id(), id());
  }
  /// Takes on both.
  void follow(const Clock& other) {
    learnOf(other);
    advanceTo(other.time_);
  }

private:
  const results::Observers& observers_;
  Nanoseconds time_ = 0;
};

} // namespace mppasim::core
