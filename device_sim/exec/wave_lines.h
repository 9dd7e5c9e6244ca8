// The caches of a unit's PEs on a device such as Coolidge, kept so that a wave updates all at once.
#pragma once

#include "device_sim/exec/launch_plan.h"
#include "device_sim/exec/wave.h"
#include "device_sim/model/divisor.h"
#include "device_sim/model/set_list.h"

namespace mppasim::exec {

/// Behaves as a `model::PeCache` for each lane, if the device `config::hasPlainLines`. Each way of
/// a set is a row with a line for each lane, the most recently used first. Lanes that load from the
/// same line take a few vector instructions together, whatever else each of them holds.
class WaveLines {
public:
  using Row = abi::Lanes<model::Page>;

  WaveLines(const LaunchPlan& plan, model::UnitClock& clock, const model::Probes& probes);

  // These give the lanes that miss, and leave it to the caller to charge them.
  [[gnu::always_inline]] abi::LaneMask load(abi::LaneMask lanes, model::Page line) {
    const std::uint32_t index = sets_.remainderOf(line);
    Latest& latest = latest_[index];
    const abi::LaneMask holders = latest.line == line ? latest.lanes : 0;
    if ((lanes & ~holders) == 0)
      return 0;
    latest = {line, holders | lanes};

    // Each lane's lines move back by one way, as far as the way that had this line.
    model::PeVector moving = model::PeVector{} + line;
    model::PeVector isMoving = model::flagsOf(lanes);
    for (Row& row : setAt(index)) {
      const model::PeVector older = model::vectorOf(row);
      row = model::wordsOf(model::select(isMoving, moving, older));
      isMoving &= older != line;
      moving = older;
    }
    const abi::LaneMask missing = model::maskOf(isMoving);
    if (missing != 0) {
      noteFill(index, line);
      if (probes_) [[unlikely]]
        tellFaults(missing, line, model::wordsOf(moving));
    }
    return missing;
  }
  [[gnu::always_inline]] abi::LaneMask loadEach(abi::LaneMask lanes, const Row& lines) {
    const Row firstRows = model::wordsOf(sets_.remaindersOf(model::vectorOf(lines)) * ways_);
    model::PeVector newest;
#pragma unroll
    for (unsigned lane = 0; lane < abi::laneCount; ++lane)
      newest[lane] = rows_[firstRows[lane]][lane];
    lanes &= model::maskOf(newest != model::vectorOf(lines));
    if (lanes != 0 && !probes_ && model::seemScattered(lanes, lines))
      return loadApart(lanes, lines);
    abi::LaneMask missing = 0;
    model::forEachAlike(
        lanes, lines, [&](abi::LaneMask alike, model::Page line) { missing |= load(alike, line); });
    return missing;
  }

  /// A load of one lane, which this charges.
  void touch(abi::LaneMask lane, model::Page line, bool isWrite);
  static void prefetch(unsigned /*lane*/, model::Page /*line*/) {}

  void flush() { drop(usedSets_, model::noPage + 1); }
  void dropLocalLines() {
    if (!localSets_.members.empty())
      drop(localSets_, clock_.firstLocalPage());
  }

private:
  struct alignas(model::PeVector) AlignedRow : Row {};
  /// Some lanes that are known to have a line at the front of its set.
  struct Latest {
    model::Page line = model::noPage;
    abi::LaneMask lanes = 0;
  };

  std::span<AlignedRow> setAt(std::uint32_t index) {
    return {&rows_[std::size_t{index} * ways_], ways_};
  }
  [[gnu::always_inline]] void noteFill(std::uint32_t set, model::Page line) {
    usedSets_.add(set);
    if (clock_.isLocal(line))
      localSets_.add(set);
  }
  abi::LaneMask loadApart(abi::LaneMask lanes, const Row& lines);
  /// Drops the lines from `lowest` up, and empties the list.
  void drop(model::SetList& list, model::Page lowest);
  void tellFaults(abi::LaneMask lanes, model::Page line, const Row& evicted) const;
  void tellFlushes(abi::LaneMask lanes, const Row& lines) const;

  model::UnitClock& clock_;
  const model::Probes& probes_;
  unsigned ways_;
  model::Divisor sets_;
  std::vector<AlignedRow> rows_;
  std::vector<Latest> latest_; ///< For each set.
  model::SetList usedSets_;    ///< Since the last flush.
  model::SetList localSets_;   ///< Those that have taken a line of local memory in this phase.
};

} // namespace mppasim::exec
