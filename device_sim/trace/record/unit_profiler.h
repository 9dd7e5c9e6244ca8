// Explains one unit's faults, and charges them to sites, regions and PEs.
#pragma once

#include "device_sim/trace/record/fault_sample.h"

#include <array>
#include <limits>
#include <map>

namespace mppasim::trace {

class LaunchProfiler;

/// A site's use of one region.
struct Access {
  std::uint32_t site = 0;
  std::uint32_t region = 0;

  auto operator<=>(const Access&) const = default;
};

struct AccessCost {
  Access access;
  LineCost cost;
  bool writes = false;
};

/// Every count depends only on each PE's own events, or on the set of a work-group's, and so is the
/// same on both engines. An object serves one chunk after the other.
class UnitProfiler final : public model::UnitProbe {
public:
  explicit UnitProfiler(LaunchProfiler& launch) : launch_(launch) {}

  void start(std::size_t chunk, const model::UnitClock& clock);

  [[nodiscard]] std::size_t chunk() const { return chunk_; }
  [[nodiscard]] std::span<const AccessCost> accesses() const { return accesses_; }
  /// Each block that ran, and how often.
  [[nodiscard]] const auto& blockRuns() const { return blockRuns_; }
  [[nodiscard]] PeCost costOf(unsigned pe) const;

private:
  /// PEs are kept in blocks, as in `model::PeSet`, and an event is worked out for a whole block.
  static constexpr unsigned blockSize = model::pesInMask;
  using Mask = model::PeMask;
  using Index = std::uint32_t;
  using Totals = std::array<std::uint64_t, blockSize>;
  static constexpr Index none = std::numeric_limits<Index>::max();

  // A PE's *stamp* for a page is its count of fetches just after it last fetched that, in steps
  // that leave room for two flags.
  static constexpr std::uint32_t wasHeld = 1;    ///< At any time in this launch.
  static constexpr std::uint32_t wasFlushed = 2; ///< The PE last lost it at a barrier.
  static constexpr unsigned flagBits = 2;

  struct Block {
    model::PeWords fetches{};
    Totals faults{};
    Totals writeBacks{};
    Totals prefetches{};
    Totals stallCycles{};
  };

  /// Faults or write-backs of one page by the current work-group.
  struct Sharing {
    std::uint32_t events = 0;
    Index access = 0; ///< The first in the kernel's code, to which the cost is attributed.
    std::uint16_t pes = 0;
  };

  /// What one block's PEs have done with one page.
  struct History {
    model::PeWords stamps{};
    std::uint32_t slot = 0;
    Sharing faults;
    Sharing writeBacks;
  };

  /// The PEs of an event.
  struct Pes {
    explicit Pes(model::PeSet set)
        : block(set.first / blockSize), mask(set.mask << set.first % blockSize) {}

    [[nodiscard]] unsigned count() const { return std::popcount(mask); }

    unsigned block;
    Mask mask;
  };

  void fault(const model::Cause& cause, model::PeSet set, model::Page page, model::Page evicted,
             Cycles stall) override;
  void faultEach(const model::Cause& cause, model::PeSet set, const model::PeWords* pages,
                 const model::PeWords* evicted, Cycles stall) override;
  void writeBack(const model::Cause& cause, model::PeSet set, model::Page page,
                 Cycles stall) override;
  void writeBackEach(const model::Cause& cause, model::PeSet set, const model::PeWords* pages,
                     Cycles stall) override;
  void prefetch(const model::Cause& cause, model::PeSet set, model::Page page, model::Page evicted,
                Cycles stall) override;
  void awaitPrefetch(const model::Cause& cause, model::PeSet set, model::Page page,
                     Cycles stall) override;
  void flush(model::PeSet set, model::Page page) override;
  void bypass(const model::Cause& cause, model::PeSet set, model::Bypass kind, Bytes each,
              Cycles stall) override;
  void use(std::uint32_t site, std::uint32_t region, Bytes bytes) override;
  void ran(std::uint32_t block, std::uint64_t times) override {
    blockRuns_.emplace_back(block, times);
  }
  void finish() override;

  Index indexOf(Access access);
  Index indexOfRare(Access access);
  Index historyOf(model::Page page, unsigned block);
  void addHistory(std::uint32_t slot);
  void charge(LineCost& line, Pes pes, Cycles stall, Totals Block::* count = nullptr);
  /// Gives the access.
  Index chargeWriteBacks(const model::Cause& cause, Pes pes, Cycles stall);
  /// Counts a fetch for each of the PEs, and gives their stamps for it.
  model::PeVector noteFetch(Pes pes);
  /// After `noteFetch`. `before` has the stamps that the PEs had for their pages.
  void explainFaults(const model::Cause& cause, Index access, Pes pes, const model::PeWords& pages,
                     const model::PeWords& before, const model::PeWords& evicted, Cycles stall);
  [[nodiscard]] unsigned countSequential(Pes pes, const model::PeWords& pages) const;
  void sample(const model::Cause& cause, Pes pes, const model::PeWords& pages,
              const model::PeWords& before, const model::PeWords& evicted);
  void enterGroup(const model::Extent& group);
  void noteSharing(Index history, Sharing History::* kind, Index access, Mask pes);
  void endGroup();

  LaunchProfiler& launch_;
  std::size_t chunk_ = 0;
  const model::UnitClock* clock_ = nullptr;
  Bytes pageSize_ = 0;
  unsigned pagesPerPe_ = 0;
  bool samples_ = false;

  std::vector<AccessCost> accesses_;
  std::vector<model::PeWords> latestFaults_; ///< By access and block: the page of each PE's.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> blockRuns_;
  std::vector<Index> latestOfSite_;
  std::map<Access, Index> displaced_; ///< Those that have been replaced in `latestOfSite_`.

  std::vector<Block> blocks_;
  unsigned blockCount_ = 0;
  std::vector<Index> historyAt_; ///< By slot, which is a page and a block.
  std::vector<History> histories_;
  std::vector<model::PeWords>
      prefetchedBy_; ///< By history: the access that each PE last prefetched it for.

  model::Extent group_{};
  std::vector<Index> usedByGroup_;
  std::vector<SampledFault> sampled_;
};

} // namespace mppasim::trace
