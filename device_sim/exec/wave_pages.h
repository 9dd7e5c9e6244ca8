// The page caches of a unit's PEs, kept so that a wave can test them all at once.
#pragma once

#include "device_sim/abi/strand_state.h"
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

/// Above any region's index, which windows add to the stamp.
constexpr std::uint64_t evictionStampStep = std::uint64_t{1} << 24;

/// Behaves as a `model::PageCache` for each lane. A table says for each page which lanes hold it,
/// and each lane has a ring of pages in the order of their arrival. Page 0 marks an empty frame.
///
/// The table makes hits free, but each lane's fault is a change of its own. So while many accesses
/// fault apart, the pages move to `PageQueues`, and the empty table sends every access here.
class WavePages {
public:
  WavePages(const LaunchPlan& plan, model::UnitClock& clock, const model::Probes& probe);

  [[nodiscard]] const abi::PageHolders* holders() const { return holders_.get(); }
  /// Changes whenever a page may have left.
  [[nodiscard]] const std::uint64_t& evictionStamp() const { return evictionStamp_; }

  void touch(abi::LaneMask lanes, model::Page page, bool isWrite);
  void touchEach(abi::LaneMask lanes, const abi::Lanes<model::Page>& pages, bool isWrite);
  /// Must come before `touchEach`, which is for when this gives false. No window holds meanwhile.
  bool touchIfThrashing(abi::LaneMask lanes, const abi::ScratchRow& offsets,
                        const abi::Region& region, unsigned pageShift, Bytes size, bool isWrite) {
    if (!isThrashing())
      return false;
    weigh(queues_->touch(lanes, offsets, region, pageShift, size, isWrite) != 0);
    return true;
  }
  void prefetch(unsigned lane, model::Page page);
  void flush();

private:
  bool isThrashing() {
    if (faultsApart_ >= patience_ && !queues_) [[unlikely]]
      moveToQueues();
    return queues_ != nullptr;
  }
  /// After an access to the queues, goes back to the table if that would have been faster of late.
  void weigh(bool faultedApart) {
    ++accessesToQueues_;
    credit_ = std::min(credit_ + (faultedApart ? creditOfFault : -1), mostCredit);
    if (credit_ == 0)
      moveToTable();
  }
  void moveToQueues();
  void moveToTable();

  /// Puts `pageOf(lane)` in the oldest frame of each of the lanes, and writes back what leaves.
  template <typename PageOf>
  void install(abi::LaneMask lanes, PageOf pageOf);
  void installApart(abi::LaneMask lanes, model::Page page);
  bool installTogether(model::Page page);
  void chargeFaults(abi::LaneMask lanes);
  void chargeWriteBacks(abi::PageHolders evicted);
  /// Gives the lanes for which the page wasn't on its way.
  abi::LaneMask awaitPrefetches(abi::LaneMask lanes, model::Page page);
  /// Tells the probe what touching the page is about to do to the lanes that lack it.
  void tellFaults(abi::LaneMask missing, model::Page page) const;
  void tellTouch(abi::LaneMask lanes, abi::LaneMask missing, model::Page page, bool isWrite) const;

  model::UnitClock& clock_;
  const model::Probes& probe_;
  unsigned capacity_;
  model::Page pageCount_;
  ZeroedArray<abi::PageHolders> holders_;
  std::vector<abi::Lanes<model::Page>> frames_;
  abi::Lanes<std::uint16_t> oldest_{};
  std::uint64_t evictionStamp_ = evictionStampStep;
  std::uint64_t stampAtFlush_ = evictionStampStep;

  /// With the table, a fault also makes every site's window stale.
  static constexpr int creditOfFault = 6;
  static constexpr int mostCredit = 128;
  static constexpr std::uint64_t leastPatience = 32;
  std::unique_ptr<PageQueues> queues_;
  std::uint64_t faultsApart_ = 0; ///< Accesses, since the table took over.
  std::uint64_t patience_ = leastPatience;
  std::uint64_t accessesToQueues_ = 0;
  int credit_ = 0;

  // Only for kernels that prefetch. Such a page isn't held until its first use.
  ZeroedArray<std::uint16_t> arriving_;
  std::vector<abi::Lanes<model::Arrival>> arrivals_;
};

} // namespace mppasim::exec
