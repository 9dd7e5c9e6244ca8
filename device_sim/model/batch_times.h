// How long a short run of requests takes at the banks and at a shared cache.
#pragma once

#include "device_sim/model/pe_vectors.h"
#include "device_sim/support/host_cpu.h"

#include <memory>
#include <span>
#include <vector>

namespace mppasim::model {

/// The same request from several PEs. It names no address and no absolute time, so a regular kernel
/// makes the same few batches of these over and over. Times count from the batch's first arrival.
struct BatchStep {
  static constexpr std::uint8_t none = 0xff;
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  PeWords arrivals{}; ///< Without the PE's waits in this batch; 0 for other PEs.
  // What earlier batches have left, given by the first step that uses the bank or the block.
  std::uint32_t bankFreeAt = 0;
  std::uint32_t blockReadyAt = 0; ///< Or `absent`.
  std::uint16_t pes = 0;
  std::uint16_t hold = 0;  ///< For how long each request keeps its bank.
  std::uint16_t fetch = 0; ///< How long the block takes to come if this request finds it absent.
  // Banks and blocks are numbered in the order in which the steps name them.
  std::uint8_t bank = none;
  std::uint8_t block = none;
  std::uint64_t awaitsBlock = 0; ///< A flag, which fills the step up to whole words.
};

static_assert(std::has_unique_object_representations_v<BatchStep>);

struct BatchOutcome {
  struct BlockUse {
    std::uint32_t readyAt = 0;
    std::uint8_t block = 0;
    std::uint8_t firstStep = 0; ///< The one that came to the block first.
  };

  PeWords waits{};
  std::vector<std::uint32_t> lastArrivals; ///< For each step.
  std::vector<std::uint32_t> banksFreeAt;
  std::vector<BlockUse> blocks; ///< From the least recently used.
};

/// Remembers the outcomes of recent batches.
class BatchTimes {
public:
  static constexpr std::size_t mostSteps = 128;

  /// The result lasts until the next call.
  [[MPPASIM_WIDE_VECTORS]] const BatchOutcome& outcomeOf(std::span<const BatchStep> steps);
  /// How many outcomes had to be worked out.
  [[nodiscard]] std::uint64_t misses() const { return misses_; }

private:
  struct Entry {
    std::vector<BatchStep> steps;
    BatchOutcome outcome;
  };

  std::vector<std::unique_ptr<Entry>> entries_; ///< By hash.
  std::uint64_t misses_ = 0;
};

} // namespace mppasim::model
