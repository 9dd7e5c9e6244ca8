// The tags of a cache beyond the first level.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/divisor.h"
#include "device_sim/model/pe_vectors.h"

#include <algorithm>
#include <optional>
#include <random>
#include <utility>
#include <vector>

namespace mppasim::model {

/// Such a cache has many ways. So a block stays in its frame, each frame has an age, and searching
/// or ageing a set takes a few vector instructions. The ages in a set are those from 0 to one less
/// than its ways, and empty frames are the oldest. Under LRU, a hit makes a frame the newest.
class BlockSets {
public:
  static constexpr std::uint32_t noBlock = ~std::uint32_t{0};

  struct Frame {
    Cycles readyAt = 0; ///< A hit before then waits for the rest of the fetch.
    bool isDirty = false;
  };
  /// Frames are numbered through all sets, and a set goes by the number of its first.
  using Index = std::uint32_t;
  struct Leaving {
    std::uint32_t block;
    bool isDirty;
  };

  explicit BlockSets(const config::Level& level)
      : ways_(level.ways), sets_(level.size / level.blockSize / ways_),
        replacement_(level.replacement), frames_(level.size / level.blockSize),
        blocks_(frames_.size() + chunk, noBlock), ages_(blocks_.size()),
        newestWays_(frames_.size()) {
    for (std::size_t index = 0; index < frames_.size(); index += ways_)
      for (unsigned way = 0; way < ways_; ++way)
        ages_[index + way] = static_cast<std::int8_t>(way);
  }

  [[nodiscard]] unsigned ways() const { return ways_; }
  [[nodiscard]] Index setOf(std::uint32_t block) const { return sets_.remainderOf(block) * ways_; }
  [[nodiscard]] unsigned ageOf(Index frame) const {
    return static_cast<std::uint8_t>(ages_[frame]);
  }
  Frame& operator[](Index frame) { return frames_[frame]; }

  [[nodiscard, gnu::always_inline]] std::optional<Index> find(Index set,
                                                              std::uint32_t block) const {
    if (const Index newest = set + newestWays_[set]; blocks_[newest] == block)
      return newest;
    // A chunk may reach into later sets, which can't have this block.
    for (Index first = set;; first += chunk) {
      if (const PeMask found = maskOf(chunkAt<PeVector>(&blocks_[first]) == block))
        return first + std::countr_zero(found);
      if (first + chunk >= set + ways_)
        return std::nullopt;
    }
  }

  /// Records a hit.
  [[gnu::always_inline]] void use(Index set, Index frame) {
    if (frame != set + newestWays_[set] && replacement_ == config::Replacement::Lru)
      makeNewest(set, frame);
  }

  /// Gives the frame that a new block is to take. It is the newest now, but still has its old
  /// block.
  [[gnu::always_inline]] Index makeRoom(Index set) {
    Index frame = ofAge(set, ways_ - 1);
    if (replacement_ == config::Replacement::Random && blocks_[frame] != noBlock)
      frame = ofAge(set, random_() % ways_);
    makeNewest(set, frame);
    return frame;
  }
  Leaving replace(Index frame, std::uint32_t block) {
    return {std::exchange(blocks_[frame], block), std::exchange(frames_[frame], {}).isDirty};
  }

  /// Passes each block to `evict`, set by set from the newest, and starts again as new.
  void empty(auto evict) {
    for (Index set = 0; set < frames_.size(); set += ways_)
      for (unsigned age = 0; age < ways_ && blocks_[ofAge(set, age)] != noBlock; ++age)
        evict(replace(ofAge(set, age), noBlock));
    random_.seed();
  }

private:
  static constexpr unsigned chunk = pesInMask;
  /// `config::outerLevels` gives fewer than 128 ways.
  using Ages [[gnu::vector_size(chunk)]] = std::int8_t;

  template <typename Vector>
  [[gnu::always_inline]] static Vector chunkAt(const void* first) {
    Vector vector;
    std::memcpy(&vector, first, sizeof vector);
    return vector;
  }

  [[nodiscard, gnu::always_inline]] Index ofAge(Index set, unsigned age) const {
    for (Index first = set;; first += chunk)
      if (const PeMask found = maskOf(__builtin_convertvector(
              chunkAt<Ages>(&ages_[first]) == static_cast<std::int8_t>(age), PeVector)))
        return first + std::countr_zero(found);
  }

  [[gnu::always_inline]] void makeNewest(Index set, Index frame) {
    constexpr Ages positions{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const std::int8_t age = ages_[frame];
    newestWays_[set] = static_cast<std::uint8_t>(frame - set);
    std::int8_t* first = &ages_[set];
    for (int left = static_cast<int>(ways_); left > 0; left -= chunk, first += chunk) {
      const Ages isInSet = positions < static_cast<std::int8_t>(left);
      const auto before = chunkAt<Ages>(first);
      const Ages after = (before - (isInSet & (before < age))) & ~(isInSet & (before == age));
      std::memcpy(first, &after, sizeof after);
    }
  }

  unsigned ways_;
  Divisor sets_;
  config::Replacement replacement_;
  std::vector<Frame> frames_;
  // These have room for a last chunk.
  std::vector<std::uint32_t> blocks_;
  std::vector<std::int8_t> ages_;
  std::vector<std::uint8_t> newestWays_; ///< By set. Most hits are there.
  std::minstd_rand random_; // NOLINT(cert-msc32-c,cert-msc51-cpp): every run must draw the same
};

} // namespace mppasim::model
