// Simulated time on one compute unit.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/launch_cost.h"
#include "device_sim/model/shared_cache.h"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace mppasim::model {

/// A page on its way to a PE.
struct Arrival {
  Cycles time = 0;
  std::uint64_t phase = 0; ///< The phase that asked for it.
};

/// Time passes in phases, which end at barriers and with work-groups. Within a phase each PE has a
/// clock of its own. The phase lasts until the slowest PE is done and the unit's link has carried
/// what the PEs waited for. Only totals enter into that, so it doesn't matter in which order an
/// engine runs the PEs.
class UnitClock {
public:
  /// For each of the first PEs, 0 or -1, as vector comparisons give them.
  using PeFlags = std::array<std::int16_t, 16>;

  /// The launch uses the first `pes` PEs.
  UnitClock(const config::Device& device, unsigned pes);

  /// Starts again at time 0. No phase may be open.
  void reset();

  /// Accounts for whole phases that came before the current one and had no stalls or traffic.
  void addQuietPhases(Cycles cycles) {
    phaseStart_ += cycles;
    computing_ += cycles;
  }

  // These concern `count` PEs from `pe` on.
  void compute(Cycles cycles, unsigned pe, unsigned count = 1) {
    add(&Times::computed, cycles, pe, count);
  }
  /// For each PE from the first.
  void computeEach(std::span<const std::uint32_t> cycles) {
    uneven_ = true;
    for (Cycles* computed = ownComputed_.data(); const std::uint32_t own : cycles)
      *computed++ += own;
  }
  void fault(unsigned pe, unsigned count = 1) {
    add(&Times::stalled, faultStall_, pe, count);
    faults_ += count;
  }
  /// A fault in a cache of lines, which the unit's shared cache may serve.
  void miss(unsigned pe, Page line);
  /// Stores that no PE waits for, except that the phase lasts until the link has taken them.
  void writeThrough(Bytes size) { out_.awaited += size; }
  void writeBack(unsigned pe, unsigned count = 1) {
    add(&Times::stalled, pageOnLink_, pe, count);
    writeBacks_ += count;
  }
  void globalAtomic(Bytes size, unsigned pe, unsigned count = 1) {
    add(&Times::stalled, device_->latencies.nocRoundTrip, pe, count);
    counters_.globalAtomics += count;
    in_.awaited += size * count;
    out_.awaited += size * count;
  }

  // These concern the `count` PEs whose flag is set.
  void faultWhere(const PeFlags& flags, unsigned count) {
    stallWhere(flags, faultStall_);
    faults_ += count;
  }
  void writeBackWhere(const PeFlags& flags, unsigned count) {
    stallWhere(flags, pageOnLink_);
    writeBacks_ += count;
  }

  Arrival startPrefetch(unsigned pe);
  /// Gives how long the PE waits.
  Cycles awaitPrefetch(unsigned pe, Arrival arrival);

  /// Async copies. They give the time at which the copy is done.
  Cycles startCopyIn(unsigned pe, Bytes size) { return startCopy(pe, size, in_); }
  Cycles startCopyOut(unsigned pe, Bytes size) { return startCopy(pe, size, out_); }
  /// Gives how long the PE waits.
  Cycles waitForCopies(unsigned pe, Cycles doneAt);
  /// Later copies start only when the earlier ones are done.
  void fenceCopies() { copiesHeldUntil_ = copiesDoneAt_; }

  void endPhase();

  /// On the PE's own clock, which leaves aside this phase's queue for the link.
  [[nodiscard]] Cycles now(unsigned pe) const;
  [[nodiscard]] Cycles faultStall() const { return faultStall_; }
  /// If the line is not in the shared cache either, the rest comes at the end of the phase.
  [[nodiscard]] Cycles missStall() const {
    return shared_ ? device_->cache.sharedLatency : faultStall_;
  }
  [[nodiscard]] Cycles writeBackStall() const { return pageOnLink_; }
  [[nodiscard]] Cycles prefetchStall() const { return prefetchStall_; }

  /// These count the phases that have ended.
  [[nodiscard]] const Counters& counters() const { return counters_; }
  [[nodiscard]] UnitCost cost(unsigned unit) const;

private:
  struct Times {
    Cycles computed = 0;
    Cycles stalled = 0;
  };

  /// One direction of the unit's link.
  struct Link {
    Bytes awaited = 0;          ///< This phase's traffic that a PE waits for.
    Bytes background = 0;       ///< The rest of this phase's traffic.
    bool awaitsBacklog = false; ///< A PE waits for the background traffic of earlier phases.
    Cycles freeAt = 0;
    Cycles dmaFreeAt = 0;
  };

  void add(Cycles Times::* kind, Cycles cycles, unsigned pe, unsigned count = 1) {
    if (count == pes_) {
      common_.*kind += cycles;
      return;
    }
    uneven_ = true;
    for (Cycles& own :
         std::span(kind == &Times::computed ? ownComputed_ : ownStalled_).subspan(pe, count))
      own += cycles;
  }
  [[gnu::always_inline]] void stallWhere(const PeFlags& flags, Cycles cycles) {
    uneven_ = true;
    for (Cycles* stalled = ownStalled_.data(); const std::int16_t flag : flags)
      *stalled++ += cycles & static_cast<Cycles>(flag);
  }
  [[nodiscard]] Cycles timeOnLink(Bytes bytes) const;
  Cycles waitUntil(unsigned pe, Cycles time);
  Cycles startCopy(unsigned pe, Bytes size, Link& link);
  void serveFromSharedCache();
  /// Queues the phase's traffic and gives the time by which the awaited part is through.
  Cycles carry(Link& link, Bytes& total);

  const config::Device* device_;
  unsigned pes_;
  Cycles pageOnLink_;
  Cycles faultStall_;
  Cycles prefetchStall_;
  std::optional<SharedCache> shared_;

  // In the current phase.
  Times common_;                    ///< What all PEs have alike, which is usually everything.
  std::vector<Cycles> ownComputed_; ///< What each has besides.
  std::vector<Cycles> ownStalled_;
  bool uneven_ = false;
  std::uint64_t faults_ = 0;
  std::uint64_t writeBacks_ = 0;

  std::vector<Cycles> lastArrival_;
  std::uint64_t phase_ = 0;
  Cycles phaseStart_ = 0;
  Cycles computing_ = 0;
  Cycles copiesDoneAt_ = 0;
  Cycles copiesHeldUntil_ = 0;
  Link in_;
  Link out_;
  Counters counters_;
};

} // namespace mppasim::model
