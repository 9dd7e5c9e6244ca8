// Simulated time on one compute unit.
#pragma once

#include "device_sim/model/fare.h"
#include "device_sim/model/launch_cost.h"
#include "device_sim/model/probe.h"
#include "device_sim/model/wave_requests.h"

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace mppasim::model {

/// A page on its way to a PE.
struct Arrival {
  Cycles time = 0;
  std::uint64_t phase = 0; ///< The phase that asked for it.
};

enum class Prefetcher : std::uint8_t { Kernel, Cache };

/// How a launch lies on a unit.
struct UnitLayout {
  unsigned pes = 1;          ///< A group uses so many, from the first.
  unsigned groupsAtOnce = 1; ///< More than one only if each has a single PE.
  /// If the device models local memory, its pages follow those of global memory.
  Page firstLocalPage = std::numeric_limits<Page>::max();
  Bytes localMemory = 0; ///< Of one group.
  bool sumsStalls = false;
};

/// Time passes in phases, which end at barriers and with work-groups. Within a phase each PE has a
/// clock of its own. The phase lasts until the slowest PE is done and the unit's link has carried
/// what the PEs waited for. Only totals enter into that, so it doesn't matter in which order an
/// engine runs the PEs. What they wait for in `OuterMemory` is added when the phase ends.
///
/// If each PE runs groups of its own, an engine runs one PE's after the other's, always as PE 0 and
/// from time 0. They meet in the outer memory and on the link only in `finish`.
class UnitClock {
public:
  UnitClock(const config::Device& device, const UnitLayout& layout);
  UnitClock(const UnitClock&) = delete;
  UnitClock& operator=(const UnitClock&) = delete;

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
  [[gnu::always_inline]] void computeEach(const PeWords& cycles) {
    uneven_ = true;
    addEach(ownComputed_.data(), widened(vectorOf(cycles)));
  }
  void fault(unsigned pe, unsigned count = 1) {
    add(&Times::stalled, faultStall_, pe, count);
    faults_ += count;
  }
  void writeBack(unsigned pe, unsigned count = 1) {
    add(&Times::stalled, pageOnLink_, pe, count);
    writeBacks_ += count;
  }
  void globalAtomic(Bytes size, unsigned pe, unsigned count = 1) {
    add(&Times::stalled, device_->latencies.nocRoundTrip, pe, count);
    counters_.globalAtomics += count;
    in_.awaited += size * count;
    out_.awaited += size * count;
    ddrPadding_ += 2 * count * burstPadding(*device_, size);
  }

  /// So many of both for each of the first PEs. A PE's stall for them must fit in 32 bits.
  [[gnu::always_inline]] void faultEach(PeVector faults, PeVector writeBacks) {
    uneven_ = true;
    addEach(ownStalled_.data(), widened(faults * static_cast<std::uint32_t>(faultStall_) +
                                        writeBacks * static_cast<std::uint32_t>(pageOnLink_)));
    faults_ += __builtin_reduce_add(faults);
    writeBacks_ += __builtin_reduce_add(writeBacks);
  }

  Arrival startPrefetch(unsigned pe, Prefetcher prefetcher = Prefetcher::Kernel);
  /// Gives how long the PE waits.
  Cycles awaitPrefetch(unsigned pe, Arrival arrival);

  // Faults, write-backs and prefetches above go straight to the DDR. These do the same through
  // whatever hierarchy the device has, and for local memory too.
  [[gnu::always_inline]] void miss(unsigned pe, Page page) {
    pay(pe, fareOfMiss(isLocal(page)), Bytes{page} << pageShift_);
  }
  void evictDirty(unsigned pe, Page page);
  Arrival prefetchBlock(unsigned pe, Page page, Prefetcher prefetcher);
  Cycles awaitBlock(unsigned pe, Page page, Arrival arrival);

  [[nodiscard]] const Fare& fareOfMiss(bool isLocal) const { return faresOfMisses_[isLocal]; }
  /// An access of size 0 to local memory is one of a whole line.
  [[nodiscard]] Fare fareOf(DirectAccess access, bool isLocal) const;
  /// `address` counts from the start of page 0.
  [[gnu::always_inline]] void pay(unsigned pe, const Fare& fare, Bytes address) {
    if (fare.request)
      request(pe, fare.request->at(fare.stallsFirst ? fare.stall : 0, placeOf(fare, address)));
    stall(pe, fare.stall);
    count(fare, 1);
  }

  /// At a global fence, after the PEs' own caches have been flushed.
  void flushPrivateLevels();

  /// Async copies, of so many contiguous pieces. They give the time at which the copy is done.
  Cycles startCopyIn(unsigned pe, Bytes size, std::uint64_t pieces = 1) {
    return startCopy(pe, size, pieces, in_);
  }
  Cycles startCopyOut(unsigned pe, Bytes size, std::uint64_t pieces = 1) {
    return startCopy(pe, size, pieces, out_);
  }
  /// Gives how long the PE waits.
  Cycles waitForCopies(unsigned pe, Cycles doneAt);
  /// Later copies start only when the earlier ones are done.
  void fenceCopies() { copiesHeldUntil_ = copiesDoneAt_; }

  /// The PEs wait for the slowest of them, as far as their own clocks tell.
  void meet(std::span<const unsigned> pes);

  /// The phase lasts at least `least` cycles.
  void endPhase(Cycles least = 0);
  /// If each PE runs groups of its own: goes on to the next PE. No phase may be open.
  void startNextPe();
  /// After the last phase.
  void finish();

  /// On the PE's own clock, which leaves aside this phase's queues for the banks and the link.
  [[nodiscard]] Cycles now(unsigned pe) const {
    return phaseStart_ + common_.computed + common_.stalled + ownComputed_[pe] + ownStalled_[pe];
  }
  /// For how long the PE has waited for memory, if `UnitLayout::sumsStalls`.
  [[nodiscard]] Cycles stalledSoFar(unsigned pe) const {
    return stalledBefore_[pe] + common_.stalled + ownStalled_[pe];
  }
  /// Which of the unit's PEs the engine knows as PE 0.
  [[nodiscard]] unsigned firstPe() const { return firstPe_; }
  [[nodiscard]] Page firstLocalPage() const { return layout_.firstLocalPage; }
  [[nodiscard]] bool isLocal(Page page) const { return page >= layout_.firstLocalPage; }

  // What a PE is charged at once for an event in global memory.
  [[nodiscard]] Cycles missStall() const { return fareOfMiss(false).stall; }
  [[nodiscard]] Cycles writeBackStall() const { return writeBackStall_; }
  [[nodiscard]] Cycles prefetchStall(Prefetcher prefetcher = Prefetcher::Kernel) const {
    return prefetcher == Prefetcher::Kernel ? prefetchStall_ : 0;
  }

  /// These are complete only between phases.
  [[nodiscard]] const Counters& counters() const { return counters_; }
  [[nodiscard]] UnitCost cost(unsigned unit) const;

private:
  friend class LaneClock;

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

  void stall(unsigned pe, Cycles cycles) {
    uneven_ = true;
    ownStalled_[pe] += cycles;
  }
  void add(Cycles Times::* kind, Cycles cycles, unsigned pe, unsigned count = 1) {
    if (count == layout_.pes) {
      common_.*kind += cycles;
      return;
    }
    uneven_ = true;
    for (Cycles& own :
         std::span(kind == &Times::computed ? ownComputed_ : ownStalled_).subspan(pe, count))
      own += cycles;
  }
  [[nodiscard]] Cycles timeOnLink(Bytes bytes) const;
  Cycles waitUntil(unsigned pe, Cycles time);
  Cycles startCopy(unsigned pe, Bytes size, std::uint64_t pieces, Link& link);

  [[gnu::always_inline]] void request(unsigned pe, Request request) {
    request.time += now(pe);
    passWavesOn();
    outer_->add(firstPe_ + pe, request);
  }
  /// Requests of single PEs must come after those that they have made together.
  void passWavesOn() {
    if (waves_ && !waves_->isEmpty()) [[unlikely]]
      waves_->passOn();
  }
  [[nodiscard]] std::uint32_t placeOf(const Fare& fare, Bytes address) const {
    return static_cast<std::uint32_t>((address - (fare.isLocal ? localOrigin_ : 0)) >>
                                      fare.bitsInPlace);
  }
  [[gnu::always_inline]] void count(const Fare& fare, std::uint64_t pes) {
    counters_.pageFaults += pes * fare.faults;
    if (fare.request)
      return;
    in_.awaited += pes * fare.traffic.in;
    out_.awaited += pes * fare.traffic.out;
    ddrPadding_ += pes * fare.traffic.padding;
  }

  [[nodiscard]] bool mustServeQueues() const {
    return outer_ && outer_->hasRequests() && layout_.groupsAtOnce == 1;
  }
  void serveRequests();
  void carryForOuter(DdrTraffic traffic) {
    hasUsedOuter_ = true;
    in_.awaited += traffic.in;
    out_.awaited += traffic.out;
    ddrPadding_ += traffic.padding;
  }
  /// Gives the most that a PE has computed, and the most that one has computed and stalled.
  std::pair<Cycles, Cycles> takeOwnTimes();
  /// With those two, besides what all PEs have alike.
  void closePhase(Cycles computed, Cycles slowest, Cycles least);
  void moveToPe(unsigned pe);
  void startTimeAgain();
  void joinPes();
  /// Queues the phase's traffic and gives the time by which the awaited part is through.
  [[gnu::always_inline]] inline Cycles carry(Link& link, Bytes& total);

  const config::Device* device_;
  UnitLayout layout_;
  unsigned pageShift_;
  bool hasOuterLevels_;
  Cycles pageOnLink_;
  Cycles faultStall_;
  Cycles writeBackStall_;
  Cycles prefetchStall_;
  // How much longer a bank takes over a store instruction than the PE does.
  Cycles storeLag_ = 0;
  Cycles localStoreLag_ = 0;
  std::array<Fare, 2> faresOfMisses_; ///< In global and in local memory.
  std::optional<OuterMemory> outer_;
  std::optional<WaveRequests> waves_;
  bool hasUsedOuter_ = false;

  // In the current phase.
  Times common_;                    ///< What all PEs have alike, which is usually everything.
  std::vector<Cycles> ownComputed_; ///< What each has besides.
  std::vector<Cycles> ownStalled_;
  bool uneven_ = false;
  std::uint64_t faults_ = 0;
  std::uint64_t writeBacks_ = 0;

  std::vector<Cycles> lastArrival_;
  std::vector<Cycles> stalledBefore_; ///< In the phases that have ended.
  std::uint64_t phase_ = 0;
  Cycles phaseStart_ = 0;
  Cycles computing_ = 0;
  Cycles copiesDoneAt_ = 0;
  Cycles copiesHeldUntil_ = 0;
  Link in_;
  Link out_;
  Counters counters_;
  Bytes ddrPadding_ = 0;

  // If each PE runs groups of its own.
  unsigned firstPe_ = 0;
  Bytes localOrigin_ = 0; ///< The address that local memory would have if it began with PE 0's.
  std::vector<Cycles> endsOfPes_;
  Cycles mostComputing_ = 0;
};

} // namespace mppasim::model
