// The caches of a unit's PEs on any device, kept so that a wave can test them at once.
#pragma once

#include "device_sim/exec/wave.h"
#include "device_sim/exec/wave_pages.h"
#include "device_sim/model/pe_cache.h"
#include "device_sim/support/zeroed_array.h"

#include <vector>

namespace mppasim::exec {

/// A cache for each lane, and a table that says for each page which lanes may use it for free.
/// `WavePages` and `WaveLines` do the same faster, for the usual devices.
class WaveCaches {
public:
  WaveCaches(const LaunchPlan& plan, model::UnitClock& clock, const model::Probes& probes)
      : holders_(makeZeroedArray<abi::PageHolders>(plan.pageCount)) {
    caches_.reserve(plan.pes);
    for (unsigned pe = 0; pe < plan.pes; ++pe)
      caches_.emplace_back(plan.device, pe, clock, probes);
  }

  [[nodiscard]] const abi::PageHolders* holders() const { return holders_.get(); }
  /// Changes whenever a lane stops being a holder.
  [[nodiscard]] const std::uint64_t& evictionStamp() const { return evictionStamp_; }
  static void watch(model::Page /*lowest*/, model::Page /*highest*/) {}

  void touch(abi::LaneMask lanes, model::Page page, bool isWrite) {
    for (lanes &= ~(holders_[page] >> (isWrite ? abi::laneCount : 0)); lanes != 0;
         lanes &= lanes - 1)
      touchOne(std::countr_zero(lanes), page, isWrite);
  }
  void touchEach(abi::LaneMask lanes, const abi::Lanes<model::Page>& pages, bool isWrite) {
    abi::LaneMask held = 0;
    forEachLane(lanes, [&](unsigned lane) {
      held |= holders_[pages[lane]] >> (isWrite ? abi::laneCount : 0) & 1U << lane;
    });
    for (lanes &= ~held; lanes != 0; lanes &= lanes - 1)
      touchOne(std::countr_zero(lanes), pages[std::countr_zero(lanes)], isWrite);
  }
  void prefetch(unsigned lane, model::Page page) {
    caches_[lane].prefetch(page, model::Prefetcher::Kernel, Forget{*this, lane});
  }

  [[nodiscard]] std::uint64_t loadMisses(unsigned lane) const { return caches_[lane].loadMisses(); }

  void flush() {
    for (unsigned lane = 0; lane < caches_.size(); ++lane)
      caches_[lane].flush(Forget{*this, lane});
  }
  void dropLocalLines() {
    for (unsigned lane = 0; lane < caches_.size(); ++lane)
      caches_[lane].dropLocalLines(Forget{*this, lane});
  }

private:
  struct Forget {
    WaveCaches& caches;
    unsigned lane;

    void operator()(model::Page page) const {
      caches.holders_[page] &= ~asHolders(1U << lane, true);
      caches.evictionStamp_ += evictionStampStep;
    }
  };

  [[gnu::always_inline]] void touchOne(unsigned lane, model::Page page, bool isWrite) {
    holders_[page] |= asHolders(1U << lane, isWrite);
    caches_[lane].touch(page, isWrite, Forget{*this, lane});
  }

  std::vector<model::PeCache> caches_;
  ZeroedArray<abi::PageHolders> holders_;
  std::uint64_t evictionStamp_ = evictionStampStep;
};

} // namespace mppasim::exec
