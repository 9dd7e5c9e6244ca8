// The tags of a set-associative cache that evicts the line used longest ago.
#pragma once

#include "device_sim/model/probe.h"

#include <algorithm>
#include <span>
#include <vector>

namespace mppasim::model {

/// A `Frame` has a member `line`, which is `noPage` while it is empty.
template <typename Frame>
class LruSets {
public:
  LruSets(std::size_t lines, unsigned ways) : frames_(lines), ways_(ways), sets_(lines / ways) {}

  /// The frames that may hold `line`, from the one used last.
  std::span<Frame> setOf(Page line) { return {&frames_[std::size_t{line % sets_} * ways_], ways_}; }

  /// Moves the frame of `line` to the front, or else the one that must make room for it.
  static Frame& promote(std::span<Frame> set, Page line) {
    const auto frame = std::ranges::find(set.begin(), set.end() - 1, line, &Frame::line);
    std::rotate(set.begin(), frame, frame + 1);
    return set.front();
  }

  void clear() { std::ranges::fill(frames_, Frame{}); }

private:
  std::vector<Frame> frames_;
  unsigned ways_;
  Page sets_;
};

} // namespace mppasim::model
