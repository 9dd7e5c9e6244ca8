#include "device_sim/model/block_schedule.h"

#include <algorithm>

namespace mppasim::model {

BlockSchedule::BlockSchedule(const config::IssueSlots& slots)
    : slots_{std::vector<Calendar>(slots.alu), std::vector<Calendar>(slots.multiply),
             std::vector<Calendar>(slots.memory)} {}

Interval BlockSchedule::issue(Slot kind, Cycles ready, Cycles cycles) {
  ready = std::max(ready, floor_);
  const auto soonest =
      std::ranges::min_element(slots_[static_cast<std::size_t>(kind)], {},
                               [&](const Calendar& slot) { return slot.firstFit(ready, cycles); });
  const Interval held = soonest->book(ready, cycles);
  lastUntil(held.end);
  return held;
}

Cycles BlockSchedule::runAlone(Cycles ready, Cycles cycles) {
  floor_ = length_ = std::max(ready, length_) + cycles;
  return length_;
}

void BlockSchedule::branch(Cycles ready, Cycles cycles) {
  const Cycles lastBundle = length_ > floor_ ? length_ - 1 : floor_;
  lastUntil(std::max(ready, lastBundle) + cycles);
}

void BlockSchedule::lastUntil(Cycles time) { length_ = std::max(length_, time); }

} // namespace mppasim::model
