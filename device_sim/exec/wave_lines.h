// The caches of a unit's PEs on a device such as Coolidge, kept so that a wave updates all at once.
#pragma once

#include "device_sim/exec/wave_pages.h"
#include "device_sim/model/cache_sets.h"

namespace mppasim::exec {

/// Behaves as a `model::PeCache` for each lane, if those are LRU and hold nothing dirty. Each way
/// of a set is a row with a line for each lane, the most recently used first. Lanes that touch the
/// same line take a few vector instructions together, whatever else each of them holds. Only a
/// set's first line is free to use, so the table of holders has just those.
class WaveLines {
public:
  static bool suit(const LaunchPlan& plan);

  WaveLines(const LaunchPlan& plan, model::UnitClock& clock, const model::Probes& probes);

  [[nodiscard]] const abi::PageHolders* holders() const { return holders_.get(); }
  /// Changes whenever a lane stops being a holder.
  [[nodiscard]] const std::uint64_t& evictionStamp() const { return evictionStamp_; }

  void touch(abi::LaneMask lanes, model::Page line, bool /*isWrite*/) {
    if (lanes &= ~holders_[line]; lanes != 0)
      moveToFront(lanes, line);
  }
  [[MPPASIM_WIDE_VECTORS]] void touchEach(abi::LaneMask lanes, const abi::Lanes<model::Page>& lines,
                                          bool isWrite);
  static void prefetch(unsigned /*lane*/, model::Page /*line*/) {}

  void flush() { drop(usedSets_, model::noPage + 1); }
  void dropLocalLines() {
    if (!localSets_.members.empty())
      drop(localSets_, clock_.firstLocalPage());
  }

private:
  using Row = abi::Lanes<model::Page>;

  std::span<Row> setAt(std::uint32_t index) { return {&rows_[std::size_t{index} * ways_], ways_}; }
  [[MPPASIM_WIDE_VECTORS]] void moveToFront(abi::LaneMask lanes, model::Page line);
  [[gnu::always_inline]] inline void moveToFrontOfOne(unsigned lane, model::Page line);
  /// Drops the lines from `lowest` up, and empties the list.
  [[MPPASIM_WIDE_VECTORS]] void drop(model::SetList& list, model::Page lowest);
  [[gnu::always_inline]] inline void forget(abi::LaneMask lanes, const Row& lines);
  [[gnu::always_inline]] inline void noteFill(std::uint32_t set, model::Page line);

  model::UnitClock& clock_;
  const model::Probes& probes_;
  unsigned ways_;
  model::Divisor sets_;
  std::vector<Row> rows_;
  model::SetList usedSets_;  ///< Since the last flush.
  model::SetList localSets_; ///< Those that have taken a line of local memory in this phase.
  ZeroedArray<abi::PageHolders> holders_;
  std::uint64_t evictionStamp_ = evictionStampStep;
};

} // namespace mppasim::exec
