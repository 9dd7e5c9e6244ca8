// How long a short run of requests takes at the banks and at a shared cache.
#pragma once

#include "device_sim/model/pe_vectors.h"
#include "device_sim/support/host_cpu.h"
#include "device_sim/support/units.h"

#include <memory>
#include <span>
#include <vector>

namespace mppasim::model {

/// The same request from several PEs. It names no address and no absolute time, so a regular kernel
/// makes the same few batches of these over and over. Times count from the batch's first arrival.
struct alignas(32) BatchStep {
  static constexpr std::uint8_t none = 0xff;
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  /// What earlier batches have left, given by the first step that uses the bank or the block.
  struct Start {
    std::uint32_t bankFreeAt = 0;
    std::uint32_t blockReadyAt = 0; ///< Or `absent`.
  };
  struct Traits {
    std::uint16_t pes = 0;
    std::uint16_t hold = 0; ///< For how long each request keeps its bank.
    // Banks and blocks are numbered in the order in which the steps name them.
    std::uint8_t bank = 0;
    std::uint8_t block = 0;
    bool fetches = false; ///< If it finds the block absent.
    bool awaitsBlock = false;
  };

  PeWords arrivals{}; ///< Without the PE's waits in this batch; 0 for other PEs.
  // These are stored and compared as whole words, or the host would wait for each part's store.
  std::uint64_t start = 0;
  std::uint64_t traits = 0;
};

struct BatchOutcome {
  struct BankUse {
    std::uint32_t freeAt = 0;
    std::uint32_t lastArrival = 0;
  };
  struct BlockUse {
    std::uint32_t readyAt = 0;
    std::uint32_t lastArrival = 0;
    bool isFetched = false;
  };

  PeWords waits{};
  std::uint32_t lastArrival = 0;
  std::vector<BankUse> banks;
  std::vector<BlockUse> blocks;
  std::vector<std::uint8_t> blocksByLastUse;
};

/// Remembers the outcomes of recent batches.
class BatchTimes {
public:
  static constexpr std::size_t mostSteps = 128;

  explicit BatchTimes(Cycles timeToFetch) : timeToFetch_(static_cast<std::uint32_t>(timeToFetch)) {}

  /// The result lasts until the next call.
  [[MPPASIM_WIDE_VECTORS]] const BatchOutcome& outcomeOf(std::span<const BatchStep> steps);
  /// How many outcomes had to be worked out.
  [[nodiscard]] std::uint64_t misses() const { return misses_; }

private:
  struct Entry {
    std::vector<BatchStep> steps;
    BatchOutcome outcome;
  };

  [[gnu::noinline]] void workOut(std::span<const BatchStep> steps, std::unique_ptr<Entry>& entry);

  std::uint32_t timeToFetch_;
  std::vector<std::unique_ptr<Entry>> entries_; ///< By hash.
  std::uint64_t misses_ = 0;
};

} // namespace mppasim::model
