// The caches of a unit's PEs, whatever the memory system, kept so that a wave can test them at
// once.
#pragma once

#include "device_sim/exec/wave.h"
#include "device_sim/exec/wave_pages.h"
#include "device_sim/model/memory_system.h"
#include "device_sim/support/zeroed_array.h"

#include <optional>
#include <vector>

namespace mppasim::exec {

/// A cache for each lane, and a table that says for each page which lanes may use it for free.
template <model::PeCache Cache>
class WaveCaches {
public:
  WaveCaches(const LaunchPlan& plan, model::UnitClock& clock, const model::Probes& probes)
      : holders_(makeZeroedArray<abi::PageHolders>(plan.pageCount)) {
    caches_.reserve(plan.pes);
    for (unsigned pe = 0; pe < plan.pes; ++pe)
      caches_.emplace_back(plan.device, pe, clock, &probes);
  }

  [[nodiscard]] const abi::PageHolders* holders() const { return holders_.get(); }
  /// Changes whenever a lane stops being a holder.
  [[nodiscard]] const std::uint64_t& evictionStamp() const { return evictionStamp_; }

  void touch(abi::LaneMask lanes, model::Page page, bool isWrite) {
    forEachLane(lanes, [&](unsigned lane) { touchOne(lane, page, isWrite); });
  }
  void touchEach(abi::LaneMask lanes, const abi::Lanes<model::Page>& pages, bool isWrite) {
    forEachLane(lanes, [&](unsigned lane) { touchOne(lane, pages[lane], isWrite); });
  }
  static bool touchIfThrashing(const auto&... /*access*/) { return false; }
  void prefetch(unsigned lane, model::Page page) { forget(lane, caches_[lane].prefetch(page)); }

  void flush() {
    for (unsigned lane = 0; lane < caches_.size(); ++lane) {
      caches_[lane].forEachHeld([&](model::Page page) { forget(lane, page); });
      caches_[lane].flush();
    }
  }

private:
  void touchOne(unsigned lane, model::Page page, bool isWrite) {
    const abi::PageHolders needed = asHolders(1U << lane, isWrite);
    if ((holders_[page] & needed) == needed)
      return;
    forget(lane, caches_[lane].touch(page, isWrite));
    holders_[page] |= needed;
  }

  void forget(unsigned lane, std::optional<model::Page> page) {
    if (!page)
      return;
    holders_[*page] &= ~asHolders(1U << lane, true);
    evictionStamp_ += evictionStampStep;
  }

  std::vector<Cache> caches_;
  ZeroedArray<abi::PageHolders> holders_;
  std::uint64_t evictionStamp_ = evictionStampStep;
};

/// Pages are the default, and have a faster form of their own.
template <>
class WaveCaches<model::PageCache> : public WavePages {
public:
  using WavePages::WavePages;
};

} // namespace mppasim::exec
