#include "device_sim/exec/wave_lines.h"

#include "device_sim/exec/wave.h"

namespace mppasim::exec {

using abi::LaneMask;
using model::Page;
using model::PeVector;
using model::vectorOf;
using model::wordsOf;

bool WaveLines::suit(const LaunchPlan& plan) {
  const config::FirstLevel& cache = plan.device.cache;
  return plan.device.memorySystem == config::MemorySystem::Lines &&
         cache.replacement == config::Replacement::Lru &&
         cache.writes == config::WritePolicy::Through && cache.prefetch == 0 &&
         !plan.kernel.hasPrefetches && !plan.kernel.asksPe && host::hasWideVectors();
}

WaveLines::WaveLines(const LaunchPlan& plan, model::UnitClock& clock, const model::Probes& probes)
    : clock_(clock), probes_(probes), ways_(plan.device.cache.ways),
      sets_(plan.device.pagesPerPe / ways_), rows_(plan.device.pagesPerPe),
      usedSets_(rows_.size() / ways_), localSets_(rows_.size() / ways_),
      holders_(makeZeroedArray<abi::PageHolders>(plan.pageCount)) {}

inline void WaveLines::forget(LaneMask lanes, const Row& lines) {
  model::forEachAlike(lanes, lines, [&](LaneMask alike, Page line) {
    holders_[line] &= ~alike;
    evictionStamp_ += line == model::noPage ? 0 : evictionStampStep;
  });
}

inline void WaveLines::noteFill(std::uint32_t set, Page line) {
  usedSets_.add(set);
  if (clock_.isLocal(line))
    localSets_.add(set);
}

void WaveLines::moveToFront(LaneMask lanes, Page line) {
  const std::uint32_t index = sets_.remainderOf(line);
  const std::span<Row> set = setAt(index);
  forget(lanes, set.front());
  holders_[line] |= lanes;

  // Each lane's lines move back by one way, as far as the way that had this line.
  PeVector moving = PeVector{} + line;
  PeVector isMoving = model::flagsOf(lanes);
  for (Row& row : set) {
    const PeVector older = vectorOf(row);
    row = wordsOf((moving & isMoving) | (older & ~isMoving));
    isMoving &= older != line;
    moving = older;
  }

  const LaneMask missing = model::maskOf(isMoving);
  if (missing == 0)
    return;
  noteFill(index, line);
  if (probes_ && !clock_.isLocal(line)) [[unlikely]]
    model::forEachAlike(missing, wordsOf(moving), [&](LaneMask alike, Page evicted) {
      probes_.tell(&model::UnitProbe::fault, model::PeSet{0, alike}, line,
                   clock_.isLocal(evicted) ? model::noPage : evicted, clock_.missStall());
    });
  clock_.missTogether(missing, line);
}

inline void WaveLines::moveToFrontOfOne(unsigned lane, Page line) {
  const std::uint32_t index = sets_.remainderOf(line);
  const std::span<Row> set = setAt(index);
  holders_[set.front()[lane]] &= ~(1U << lane);
  holders_[line] |= 1U << lane;
  evictionStamp_ += evictionStampStep;
  for (Page moving = line; Row & row : set)
    if (moving = std::exchange(row[lane], moving); moving == line)
      return;
  noteFill(index, line);
  clock_.miss(lane, line);
}

void WaveLines::touchEach(LaneMask lanes, const abi::Lanes<Page>& lines, bool /*isWrite*/) {
  // Looking all lanes up first lets the host's own misses overlap.
  LaneMask held = 0;
  forEachLane(lanes, [&](unsigned lane) { held |= holders_[lines[lane]] & 1U << lane; });
  lanes &= ~held;
  if (lanes == 0 || probes_ || !model::seemScattered(lanes, lines))
    return model::forEachAlike(lanes, lines,
                               [&](LaneMask alike, Page line) { moveToFront(alike, line); });
  for (; lanes != 0; lanes &= lanes - 1)
    moveToFrontOfOne(std::countr_zero(lanes), lines[std::countr_zero(lanes)]);
}

void WaveLines::drop(model::SetList& list, Page lowest) {
  list.takeEach([&](std::uint32_t index) {
    const std::span<Row> set = setAt(index);
    for (unsigned way = ways_; way-- != 0;) {
      const Row& lines = set[way];
      const PeVector isLeaving = vectorOf(lines) >= lowest;
      const LaneMask leaving = model::maskOf(isLeaving);
      if (leaving == 0)
        continue;
      if (way == 0)
        forget(leaving, lines);
      if (probes_) [[unlikely]]
        model::forEachAlike(leaving, lines, [&](LaneMask alike, Page line) {
          if (!clock_.isLocal(line))
            probes_.tell(&model::UnitProbe::flush, model::PeSet{0, alike}, line);
        });

      PeVector older{};
      for (unsigned closer = ways_; closer-- != way;) {
        const PeVector own = vectorOf(set[closer]);
        set[closer] = wordsOf((older & isLeaving) | (own & ~isLeaving));
        older = own;
      }
    }
  });
}

} // namespace mppasim::exec
