// The requests that several PEs make at once, on their way to `OuterMemory`.
#pragma once

#include "device_sim/model/batch_times.h"
#include "device_sim/model/outer_memory.h"

namespace mppasim::model {

/// Gives the same waits as if each PE's request had been added to the memory by itself, in a
/// fraction of the time if the kernel is regular. wave_requests.cpp explains how.
class WaveRequests {
public:
  /// Later times than this, from the start of a phase, need `OuterMemory::add`.
  static constexpr Cycles longestPhase = Cycles{1} << 30;

  static bool suit(const config::Device& device);

  /// `memory` must outlive this.
  explicit WaveRequests(OuterMemory& memory) : memory_(memory), fetch_(memory.timeToFetch()) {}

  /// If not, requests go to the memory, after `passOn`.
  [[nodiscard]] bool takesMore() const {
    return phasesToSkip_ == 0 && !memory_.hasRequests() && count_ < OuterMemory::mostRequests;
  }
  [[nodiscard]] bool isEmpty() const { return count_ == 0; }
  /// The first request's time.
  [[nodiscard]] Cycles origin() const { return waves_.front().request.time; }
  /// All requests of a phase have the same time, and `times` says how much later each PE's clock
  /// is, whether it is among `pes` or not.
  [[gnu::always_inline]] void add(PeMask pes, const Request& request, PeVector times) {
    if (count_ == waves_.size()) [[unlikely]]
      waves_.resize(2 * count_ + 16);
    Wave& wave = waves_[count_++];
    wave.times = wordsOf(times);
    wave.request = request;
    wave.pes = pes;
  }

  /// Adds the requests to the memory's own queues.
  void passOn() { passOnFrom(0); }
  /// At the end of a phase. It adds each PE's waits to its element of `stalls`, and passes on the
  /// requests that it can't serve.
  [[MPPASIM_WIDE_VECTORS]] void serve(std::span<Cycles, pesInMask> stalls);

private:
  struct Wave {
    PeWords times;
    Request request;
    PeMask pes;
    PeMask laterPes; ///< Those of this wave and of all after it.
  };
  struct Block {
    std::uint32_t number;
    std::uint32_t set;
    std::uint32_t way;    ///< 0 if it is absent.
    std::uint32_t rivals; ///< The batch's other blocks in its set.
    bool isWritten;
  };

  [[MPPASIM_WIDE_VECTORS]] inline bool describeBatch(std::span<const Wave> batch);
  [[MPPASIM_WIDE_VECTORS]] inline bool nameBlock(BatchStep& step, std::uint32_t number);
  [[MPPASIM_WIDE_VECTORS]] inline std::size_t endOfRivals(std::size_t first, std::size_t end,
                                                          const BatchOutcome& outcome);
  [[MPPASIM_WIDE_VECTORS]] inline void commit(std::span<const Wave> batch,
                                              const BatchOutcome& outcome);
  void passOnFrom(std::size_t first);
  [[nodiscard]] std::uint32_t sinceStart(Cycles time) const {
    return static_cast<std::uint32_t>(time - std::min(time, start_));
  }

  OuterMemory& memory_;
  Cycles fetch_;
  BatchTimes times_;
  std::vector<Wave> waves_;
  std::size_t count_ = 0;
  PeWords waited_{};

  // The batch at hand.
  Cycles start_ = 0;
  std::uint32_t startInPhase_ = 0;
  std::vector<BatchStep> steps_;
  std::array<Cycles*, BatchTimes::mostSteps> banks_{};
  std::array<Block, BatchTimes::mostSteps> blocks_{};
  std::uint8_t bankCount_ = 0;
  std::uint8_t blockCount_ = 0;

  /// In requests: what the remembered outcomes have saved, less what the others have cost.
  static constexpr std::int64_t mostCredit = 4096;
  std::int64_t credit_ = mostCredit;
  std::uint64_t phasesToSkip_ = 0;
  std::uint64_t nextSkip_ = 16;
};

} // namespace mppasim::model
