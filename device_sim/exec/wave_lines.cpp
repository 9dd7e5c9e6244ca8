#include "device_sim/exec/wave_lines.h"

#include <cassert>

namespace mppasim::exec {

using abi::LaneMask;
using model::Page;
using model::PeVector;
using model::vectorOf;

WaveLines::WaveLines(const LaunchPlan& plan, model::UnitClock& clock, const model::Probes& probes)
    : clock_(clock), probes_(probes), ways_(plan.device.cache.ways),
      sets_(plan.device.pagesPerPe / ways_), rows_(plan.device.pagesPerPe),
      latest_(rows_.size() / ways_), usedSets_(latest_.size()), localSets_(latest_.size()) {}

void WaveLines::touch(LaneMask lane, Page line, [[maybe_unused]] bool isWrite) {
  assert(std::has_single_bit(lane) && !isWrite && "stores pass these caches by");
  if (load(lane, line) != 0)
    clock_.miss(std::countr_zero(lane), line);
}

/// Has no branch on what a lane finds, since the host can't predict that.
LaneMask WaveLines::loadApart(LaneMask lanes, const Row& lines) {
  LaneMask missing = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    const Page line = lines[lane];
    const std::uint32_t index = sets_.remainderOf(line);
    latest_[index].lanes &= ~(1U << lane);
    Page moving = line;
    Page isMoving = ~Page{0};
#pragma clang loop unroll(disable) vectorize(disable)
    for (Row& row : setAt(index)) {
      const Page older = row[lane];
      row[lane] = older ^ ((older ^ moving) & isMoving);
      isMoving &= -Page{older != line};
      moving = older;
    }
    missing |= isMoving & 1U << lane;
    noteFill(index, line);
  }
  return missing;
}

void WaveLines::drop(model::SetList& list, Page lowest) {
  host::withBestVectors([&] {
    list.takeEach([&](std::uint32_t index) {
      const std::span<AlignedRow> set = setAt(index);
      if (latest_[index].line >= lowest)
        latest_[index] = {};
      for (unsigned way = ways_; way-- != 0;) {
        const PeVector isLeaving = vectorOf(set[way]) >= lowest;
        const LaneMask leaving = model::maskOf(isLeaving);
        if (leaving == 0)
          continue;
        if (probes_) [[unlikely]]
          tellFlushes(leaving, set[way]);

        PeVector older{};
        for (unsigned closer = ways_; closer-- != way;) {
          Row& row = set[closer];
          const PeVector own = vectorOf(row);
          row = model::wordsOf(model::select(isLeaving, older, own));
          older = own;
        }
      }
    });
  });
}

void WaveLines::tellFaults(LaneMask lanes, Page line, const Row& evicted) const {
  if (clock_.isLocal(line))
    return;
  model::forEachAlike(lanes, evicted, [&](LaneMask alike, Page gone) {
    probes_.tell(&model::UnitProbe::fault, model::PeSet{0, alike}, line,
                 clock_.isLocal(gone) ? model::noPage : gone, clock_.missStall());
  });
}

void WaveLines::tellFlushes(LaneMask lanes, const Row& lines) const {
  model::forEachAlike(lanes, lines, [&](LaneMask alike, Page line) {
    if (!clock_.isLocal(line))
      probes_.tell(&model::UnitProbe::flush, model::PeSet{0, alike}, line);
  });
}

} // namespace mppasim::exec
