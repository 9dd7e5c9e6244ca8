// Atomics on one word take turns. These count the turns of the busiest word.
#pragma once

#include "device_sim/support/units.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace mppasim::model {

constexpr Bytes atomicWordSize = 4;

/// For one unit's local memory, phase by phase.
class LocalAtomicQueues {
public:
  explicit LocalAtomicQueues(Bytes localMemory) : words_(localMemory / atomicWordSize + 1) {}

  /// `forEachOffset` calls its argument with the place of each atomic.
  void join(const auto& forEachOffset) {
    ends_.resize(words_);
    // Counting on from the end of the last phase saves clearing the counts.
    std::uint64_t* const ends = ends_.data();
    const std::uint64_t start = start_;
    std::uint64_t last = last_;
    forEachOffset([&](Bytes offset) {
      std::uint64_t& end = ends[offset / atomicWordSize];
      end = std::max(end, start) + 1;
      last = std::max(last, end);
    });
    last_ = last;
  }

  /// Gives the length of the phase's longest queue.
  std::uint64_t endPhase() { return last_ - std::exchange(start_, last_); }

private:
  std::size_t words_;
  std::vector<std::uint64_t> ends_; ///< Empty until the first atomic.
  std::uint64_t start_ = 0;
  std::uint64_t last_ = 0;
};

/// For global memory, over a whole launch. Its words are hashed to a fixed number of queues, far
/// more than there are atomics under way, so that words seldom wait for each other by chance.
class GlobalAtomicQueues {
public:
  /// `forEachAddress` calls its argument with the place of each atomic among the launch's pages.
  void join(const auto& forEachAddress) {
    lengths_.resize(std::size_t{1} << queueBits);
    forEachAddress([lengths = lengths_.data()](Bytes address) {
      constexpr std::uint64_t goldenRatio = 0x9e3779b97f4a7c15;
      ++lengths[address / atomicWordSize * goldenRatio >> (64 - queueBits)];
    });
  }

  GlobalAtomicQueues& operator+=(const GlobalAtomicQueues& other) {
    lengths_.resize(std::max(lengths_.size(), other.lengths_.size()));
    std::ranges::transform(other.lengths_, lengths_, lengths_.begin(), std::plus());
    return *this;
  }

  [[nodiscard]] std::uint64_t longest() const {
    return lengths_.empty() ? 0 : std::ranges::max(lengths_);
  }

private:
  static constexpr unsigned queueBits = 10;

  std::vector<std::uint64_t> lengths_; ///< Empty until the first atomic.
};

} // namespace mppasim::model
