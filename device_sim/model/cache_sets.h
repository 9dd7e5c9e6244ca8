// The tags of a PE's own cache.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/divisor.h"

#include <cstdint>
#include <random>
#include <span>
#include <utility>
#include <vector>

namespace mppasim::model {

/// A `Frame` has a member `block`, which is `Frame{}.block` while it is empty. A set keeps its
/// frames from the newest to the oldest, and then the empty ones. Under LRU, a hit makes a frame
/// the newest.
template <typename Frame>
class CacheSets {
public:
  using Set = std::span<Frame>;

  CacheSets(std::size_t blocks, unsigned ways, config::Replacement replacement)
      : frames_(blocks), ways_(ways), sets_(blocks / ways), replacement_(replacement) {}

  [[nodiscard]] static bool isEmpty(const Frame& frame) { return frame.block == Frame{}.block; }
  [[nodiscard]] bool ordersByUse() const { return replacement_ == config::Replacement::Lru; }
  [[nodiscard]] std::uint32_t indexOf(std::uint32_t block) const {
    return sets_.remainderOf(block);
  }
  Set operator[](std::uint32_t index) { return {&frames_[std::size_t{index} * ways_], ways_}; }
  std::span<Frame> all() { return frames_; }

  /// Null if the block isn't there.
  static Frame* find(Set set, std::uint32_t block) {
    for (Frame& frame : set)
      if (frame.block == block)
        return &frame;
    return nullptr;
  }

  /// Records a hit, and gives where the frame is now.
  Frame& use(Set set, Frame& frame) const {
    return ordersByUse() ? moveToFront(set, frame) : frame;
  }

  /// Gives the frame that a new block is to take. It is the newest now, but still as it was.
  Frame& makeRoom(Set set) {
    const bool draws = replacement_ == config::Replacement::Random && !isEmpty(set.back());
    return moveToFront(set, draws ? set[random_() % ways_] : set.back());
  }

  /// For a cache that has been emptied, so that nothing depends on what it held before.
  void restartDraws() { random_.seed(); }

private:
  static Frame& moveToFront(Set set, Frame& frame) {
    // A set is too short to repay the call of `memmove` that `std::rotate` makes.
    Frame moving = frame;
#pragma clang loop unroll(disable) vectorize(disable)
    for (Frame* place = set.data(); place <= &frame; ++place)
      std::swap(*place, moving);
    return set.front();
  }

  std::vector<Frame> frames_;
  unsigned ways_;
  Divisor sets_;
  config::Replacement replacement_;
  std::minstd_rand random_; // NOLINT(cert-msc32-c,cert-msc51-cpp): every run must draw the same
};

} // namespace mppasim::model
