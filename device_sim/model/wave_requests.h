// The requests that several PEs make at once, on their way to `OuterMemory`.
#pragma once

#include "device_sim/model/batch_times.h"
#include "device_sim/model/outer_memory.h"

namespace mppasim::model {

/// Gives the same waits as if each PE's request had been added to the memory by itself, in a
/// fraction of the time if the kernel is regular. wave_requests.cpp explains how.
class WaveRequests {
public:
  /// A phase whose times reach this is passed on.
  static constexpr std::uint32_t longestPhase = 1 << 30;

  static bool suit(const config::Device& device);

  /// Both must outlive this.
  WaveRequests(const config::Device& device, OuterMemory& memory);

  /// What a step of such a request has at any place and time.
  [[nodiscard]] std::uint64_t traitsOf(const Request& request) const;

  /// If not, requests go to the memory, after `passOn`.
  [[nodiscard]] bool takesMore() const {
    return phasesToSkip_ == 0 && !memory_.hasRequests() && count_ < OuterMemory::mostRequests;
  }
  [[nodiscard]] bool isEmpty() const { return count_ == 0; }
  /// What the times of a phase's requests count from. It may be set only while there are none.
  Cycles origin = 0;
  /// `times` has the clock of each PE, whether it is among `pes` or not.
  [[gnu::always_inline]] void add(PeMask pes, const Request& request, std::uint64_t traits,
                                  std::uint32_t place, PeVector times) {
    if (count_ == room_) [[unlikely]]
      grow();
    Wave& wave = waves_[count_++];
    wave.times = wordsOf(times);
    wave.request = request;
    wave.request.place = place;
    wave.traits = traits;
    wave.pes = pes;
  }

  /// Adds the requests to the memory's own queues.
  void passOn() { passOnFrom(0); }
  /// At the end of a phase. It gives false if it had to pass some requests on, with all the waits
  /// so far. Otherwise `takeWaits` has those.
  [[MPPASIM_WIDE_VECTORS]] bool serve();
  [[gnu::always_inline]] PeVector takeWaits() { return vectorOf(std::exchange(waited_, {})); }
  /// At the end of a phase in which the memory served requests by itself.
  void noteQueuedPhase() { phasesToSkip_ -= phasesToSkip_ != 0 ? 1 : 0; }

private:
  using Name = std::uint8_t; ///< Of a bank or a block, within a batch.

  struct alignas(32) Wave {
    PeWords times;
    Request request;
    std::uint64_t traits;
    PeMask pes;
    PeMask laterPes; ///< Those of this wave and of all after it.
  };
  /// The banks of the level, or those of local memory.
  struct Banks {
    OuterMemory::BankQueues* queues = nullptr; ///< Null if there are none.
    std::vector<Name> names;                   ///< Never cleared, as `lastOfFamilies_`.
  };
  struct Bank {
    Cycles* freeAt;
    Name* name; ///< Its entry in `Banks::names`.
  };
  /// A batch's blocks in one set are its *family*. Sets that have the same `keyOf` count as one.
  struct Block {
    static constexpr BlockSets::Index absent = ~BlockSets::Index{0};

    std::uint32_t number;
    BlockSets::Index frame;
    bool isWritten;
    Name previous; ///< In its family.
    // Of the family as far as this block.
    std::uint8_t members;
    bool hasAbsentMember;
    std::uint32_t greatestAge;
  };

  [[nodiscard]] std::uint32_t keyOf(std::uint32_t block) const { return block & keyMask_; }
  [[nodiscard]] Name lastOfFamily(std::uint32_t block) const {
    const Name name = lastOfFamilies_[keyOf(block)];
    return name < blockCount_ && keyOf(blocks_[name].number ^ block) == 0 ? name : BatchStep::none;
  }
  [[nodiscard]] bool isNamed(Bank bank) const {
    return *bank.name < bankCount_ && banks_[*bank.name] == bank.freeAt;
  }
  /// Has nulls if the request meets no bank.
  [[gnu::always_inline]] inline Bank bankOf(const Request& request);

  [[gnu::always_inline]] inline bool describeBatch(std::span<const Wave> batch);
  [[gnu::always_inline]] inline Name addBlock(std::uint32_t number, std::uint32_t& readyAt);
  [[gnu::always_inline]] inline std::size_t endOfRivals(std::size_t first, std::size_t end,
                                                        const BatchOutcome& outcome);
  [[gnu::always_inline]] inline void commit(const BatchOutcome& outcome);
  void grow();
  void passOnFrom(std::size_t first);
  [[nodiscard]] std::uint32_t sinceStart(Cycles time) const {
    return static_cast<std::uint32_t>(time - std::min(time, start_));
  }

  OuterMemory& memory_;
  BlockSets* sets_ = nullptr; ///< Null if there is no level.
  unsigned blockShift_ = 0;
  Bytes blockSize_ = 0;
  std::uint32_t keyMask_ = 0;
  Banks levelBanks_;
  Banks localBanks_;
  BatchTimes times_;
  std::vector<Wave> waves_;
  std::size_t count_ = 0;
  std::size_t room_ = 0;
  PeWords waited_{};

  // The batch at hand.
  Cycles start_ = 0;
  std::uint32_t startInPhase_ = 0;
  std::vector<BatchStep> steps_;
  std::array<Cycles*, BatchTimes::mostSteps> banks_{};
  std::array<Block, BatchTimes::mostSteps> blocks_{};
  unsigned bankCount_ = 0;
  unsigned blockCount_ = 0;
  /// It is never cleared, so what it says counts only if the block agrees.
  std::array<Name, 256> lastOfFamilies_{};

  /// In requests: what the remembered outcomes have saved, less what the others have cost.
  static constexpr std::int64_t mostCredit = 4096;
  std::int64_t credit_ = mostCredit;
  std::uint64_t phasesToSkip_ = 0;
  std::uint64_t nextSkip_ = 16;
};

} // namespace mppasim::model
