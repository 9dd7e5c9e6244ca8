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
  /// PEs are kept in blocks, as in `model::PeSet`.
  static constexpr unsigned blockSize = 16;
  using Mask = std::uint16_t;
  using Index = std::uint32_t;
  using PerPe = std::array<std::uint32_t, blockSize>;
  static constexpr Index none = std::numeric_limits<Index>::max();

  struct Block {
    PerPe fetches{};
    PeCost ofEach; ///< What all its PEs have alike.
    std::array<PeCost, blockSize> own{};
  };

  /// Faults or write-backs of one page by the current work-group.
  struct Sharing {
    std::uint32_t events = 0;
    Index access = 0; ///< The first in the kernel's code, to which the cost is attributed.
    Mask pes = 0;
  };

  /// What one block's PEs have done with one page.
  struct History {
    Mask held = 0;    ///< At any time in this launch.
    Mask flushed = 0; ///< Those that last lost it at a barrier.
    std::uint32_t slot = 0;
    Sharing faults;
    Sharing writeBacks;
    PerPe fetchedAt{}; ///< The PE's count of fetches, just after that of this page.
  };

  /// The PEs of an event. `countIn` and `forEach` take a part of `mask`.
  struct Pes {
    explicit Pes(model::PeSet set)
        : block(set.first / blockSize), mask(static_cast<Mask>(set.mask << set.first % blockSize)),
          count(mask == std::numeric_limits<Mask>::max() ? blockSize : countOf(mask)) {}

    [[nodiscard]] unsigned countIn(Mask part) const { return part == mask ? count : countOf(part); }
    static void forEach(Mask part, auto visit);

    unsigned block;
    Mask mask;
    unsigned count;
  };

  /// The same for a single PE, which needs no loops.
  struct OnePe {
    explicit OnePe(unsigned pe) : block(pe / blockSize), lane(pe % blockSize), mask(1U << lane) {}

    static unsigned countIn(Mask /*part*/) { return 1; }
    void forEach(Mask part, auto visit) const {
      if (part != 0)
        visit(lane);
    }

    unsigned block;
    unsigned lane;
    Mask mask;
    static constexpr unsigned count = 1;
  };

  void fault(const model::Cause& cause, model::PeSet set, model::Page page, model::Page evicted,
             Cycles stall) override;
  void faultEach(const model::Cause& cause, model::PeSet set, const model::PeWords* pages,
                 const model::PeWords* evicted, Cycles stall) override;
  void writeBack(const model::Cause& cause, model::PeSet set, model::Page page,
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

  static unsigned countOf(Mask mask);
  void noteFault(const model::Cause& cause, Index access, LineCost& line, auto pes,
                 model::Page page, model::Page evicted, Cycles stall);
  Index indexOf(Access access);
  Index indexOfRare(Access access);
  Index historyOf(model::Page page, unsigned block);
  void charge(LineCost& line, auto pes, Cycles stall, std::uint64_t PeCost::* count = nullptr);
  void noteFetch(History& history, auto pes);
  void countNearFaults(LineCost& line, const History& history, auto pes, Mask mask) const;
  void countSequentialFaults(LineCost& line, model::Page page, auto pes, Mask mask) const;
  void sample(const model::Cause& cause, auto pes, const History& history, model::Page page,
              model::Page evicted);
  void enterGroup(const model::Extent& group);
  void noteSharing(Index history, Sharing History::* kind, Index access, auto pes);
  void endGroup();

  LaunchProfiler& launch_;
  std::size_t chunk_ = 0;
  const model::UnitClock* clock_ = nullptr;
  Bytes pageSize_ = 0;
  unsigned pagesPerPe_ = 0;
  bool samples_ = false;

  std::vector<AccessCost> accesses_;
  std::vector<PerPe> latestFaults_; ///< By access and block: the page of each PE's.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> blockRuns_;
  std::vector<Index> latestOfSite_;
  std::map<Access, Index> displaced_; ///< Those that have been replaced in `latestOfSite_`.

  std::vector<Block> blocks_;
  unsigned blockCount_ = 0;
  std::vector<Index> historyAt_; ///< By slot, which is a page and a block.
  std::vector<History> histories_;
  std::vector<PerPe> prefetchedBy_; ///< By history: the access that each PE last prefetched it for.

  model::Extent group_{};
  std::vector<Index> usedByGroup_;
  std::vector<SampledFault> sampled_;
};

} // namespace mppasim::trace
