// Picks the faults of a launch that are kept individually.
#pragma once

#include "device_sim/model/probe.h"
#include "device_sim/trace/file/costs.h"

#include <atomic>
#include <mutex>
#include <vector>

namespace mppasim::trace {

struct SampledFault {
  std::uint32_t rank = 0;
  std::uint16_t chunk = 0;
  std::uint16_t pe = 0;
  Cycles time = 0;
  model::Extent group{};
  unsigned localIndex = 0;
  std::uint32_t site = 0;
  std::uint32_t region = 0;
  model::Page page = 0;
  model::Page evicted = 0;
  FaultKind kind = FaultKind::FirstTouch;
  std::array<std::uint8_t, 3> padding{}; ///< So that equal faults have equal bytes.
};

static_assert(std::has_unique_object_representations_v<SampledFault>);

/// Keeps the faults of lowest rank. A rank depends only on the PE and on how many pages it has
/// fetched, so the sample is the same in whatever order the faults are offered. Thread-safe.
class FaultSample {
public:
  /// Multiples of the golden ratio are spread evenly, and don't resonate with a kernel's loops.
  static std::uint32_t rankOf(std::uint32_t fetch, std::uint32_t chunk, std::uint32_t pe) {
    return fetch * 0x9e37'79b9 + chunk * 0x6a09'e667 + pe * 0xbb67'ae85;
  }

  void reset(std::size_t capacity);

  [[nodiscard]] bool isWanted() const { return capacity_ != 0; }
  /// A fault of a higher rank needn't be offered.
  [[nodiscard]] std::uint32_t highestRank() const {
    return highestRank_.load(std::memory_order_relaxed);
  }
  void offer(std::span<const SampledFault> faults);
  /// At most `most`, in no order. They last until `reset`.
  [[nodiscard]] std::span<SampledFault> take(std::size_t most);

private:
  void thinTo(std::size_t size);

  std::size_t capacity_ = 0;
  std::atomic<std::uint32_t> highestRank_ = 0;
  std::mutex mutex_;
  std::vector<SampledFault> faults_;
};

} // namespace mppasim::trace
