// The page caches of a unit's PEs, kept so that a wave can test them all at once.
#pragma once

#include "device_sim/abi/wave_state.h"
#include "device_sim/exec/launch_plan.h"
#include "device_sim/exec/page_queues.h"
#include "device_sim/model/unit_clock.h"
#include "device_sim/support/zeroed_array.h"

#include <memory>
#include <vector>

namespace mppasim::exec {

constexpr abi::PageHolders asHolders(abi::LaneMask lanes, bool mayWrite) {
  return mayWrite ? lanes | lanes << abi::laneCount : lanes;
}

/// An `abi::Window` is valid while its key equals the eviction stamp plus its region's index. The
/// stamp moves in steps larger than any index, so that no two such pairs give the same key.
constexpr std::uint64_t evictionStampStep = std::uint64_t{1} << 24;

/// Behaves as a `model::PeCache` for each lane. A table says for each page which lanes hold it,
/// and each lane has a ring of pages in the order of their arrival. Page 0 marks an empty frame.
///
/// Generated code tests the table inline, so hits cost nothing here. But lanes that fault on
/// different pages each need an update of their own. While that is common (the wave *thrashes*),
/// the pages move to `PageQueues`, which updates all lanes at once. The table is then empty, so
/// that every access goes to their log.
class WavePages {
public:
  WavePages(const LaunchPlan& plan, model::UnitClock& clock, const model::Probes& probes);

  [[nodiscard]] const abi::PageHolders* holders() const { return holders_.get(); }
  /// Changes whenever a page that is watched may have left.
  [[nodiscard]] const std::uint64_t& evictionStamp() const { return evictionStamp_; }
  void watch(model::Page lowest, model::Page highest) {
    lowestWatched_ = std::min(lowestWatched_, lowest);
    highestWatched_ = std::max(highestWatched_, highest);
  }

  /// Records that all of `lanes` access `page`, and charges the faults and write-backs that follow.
  void touch(abi::LaneMask lanes, model::Page page, bool isWrite);
  /// The same for a gather or scatter, in which each lane accesses its own entry of `pages`. It
  /// requires the pages to be in the table, which holds when `touchIfThrashing` has just given
  /// false.
  void touchEach(abi::LaneMask lanes, const abi::Lanes<model::Page>& pages, bool isWrite);
  /// Logs a gather or scatter for the queues if the pages are there, and gives whether they are.
  /// The queues evict pages without changing `evictionStamp`, so after true the caller must not
  /// remember in an `abi::Window` that the pages are held.
  bool touchIfThrashing(abi::LaneMask lanes, const abi::Lanes<std::uint32_t>& offsets,
                        Bytes pagedAt, Bytes size, bool isWrite) {
    if (faultsApart_ >= patience_ && !queues_) [[unlikely]]
      moveToQueues();
    if (!isThrashing())
      return false;
    logAccess(lanes, offsets, pagedAt, size, isWrite, false);
    return true;
  }
  abi::AccessLog& log() { return log_; }
  /// Brings the clock up to date with the log.
  void settle() {
    if (queues_) [[unlikely]]
      replayLog();
  }
  void prefetch(unsigned lane, model::Page page);
  void flush();
  static void dropLocalLines() {}

private:
  /// If so, the log has room.
  bool isThrashing() {
    if (log_.next == log_.end)
      settle();
    return queues_ != nullptr;
  }
  void logAccess(abi::LaneMask lanes, const abi::Lanes<std::uint32_t>& offsets, Bytes pagedAt,
                 Bytes size, bool isWrite, bool isSpan) {
    *log_.next++ = {offsets, pagedAt, static_cast<std::uint16_t>(lanes),
                    isWrite, isSpan,  static_cast<std::uint32_t>(size)};
  }
  /// Goes back to the table once most accesses would hit there.
  void replayLog();
  void moveToQueues();
  void moveToTable();

  /// Puts `pageOf(lane)` in the oldest frame of each of the lanes, and writes back what leaves.
  template <typename PageOf>
  void install(abi::LaneMask lanes, PageOf pageOf);
  void installApart(abi::LaneMask lanes, model::Page page);
  bool installTogether(model::Page page);
  void chargeFaults(abi::LaneMask lanes);
  void chargeWriteBacks(abi::PageHolders evicted);
  /// Makes the lanes that have prefetched `page` wait for it, and gives the others.
  abi::LaneMask awaitPrefetches(abi::LaneMask lanes, model::Page page);
  // These tell the probes of what is about to happen, while the evicted pages are known.
  void tellTouch(abi::LaneMask lanes, abi::LaneMask missing, model::Page page, bool isWrite) const;
  void tellTouchEach(abi::LaneMask missing, abi::LaneMask dirtied,
                     const abi::Lanes<model::Page>& pages) const;

  model::UnitClock& clock_;
  const model::Probes& probes_;
  unsigned capacity_;
  unsigned pageShift_;
  model::Page pageCount_;
  ZeroedArray<abi::PageHolders> holders_;
  std::vector<abi::Lanes<model::Page>> frames_;
  abi::Lanes<std::uint16_t> oldest_{};
  std::uint64_t evictionStamp_ = evictionStampStep;
  model::Page lowestWatched_ = ~model::Page{0};
  model::Page highestWatched_ = 0;

  /// `credit_` is a saturating counter of how well the queues pay. It rises by this much when only
  /// some lanes fault, which is the table's slow case, and falls by 1 for any other access.
  static constexpr int creditOfFault = 6;
  static constexpr int mostCredit = 128;
  static constexpr std::uint64_t leastPatience = 32;
  std::unique_ptr<PageQueues> queues_;
  abi::AccessLog log_;                     ///< It has no room unless there are queues.
  std::uint64_t faultsApart_ = 0;          ///< Accesses in which lanes faulted on different pages.
  std::uint64_t patience_ = leastPatience; ///< How many of those make the pages move.
  std::uint64_t accessesToQueues_ = 0;
  int credit_ = 0;

  // Only for kernels that prefetch. Such a page isn't held until its first use.
  ZeroedArray<std::uint16_t> arriving_;
  std::vector<abi::Lanes<model::Arrival>> arrivals_;
};

} // namespace mppasim::exec
