#include "device_sim/exec/dma.h"

#include <algorithm>
#include <cstring>

namespace mppasim::exec {

void Dma::serve(const Wave& wave, std::uint32_t site, abi::LaneMask mask) {
  // The group's first work-item makes the copies and waits for them. The barrier that follows a
  // wait holds the others.
  const bool leads = wave.firstItem == 0 && (mask & 1) != 0;
  const abi::SiteKind kind = plan_.kernel.sites[site].kind;
  if (kind == abi::SiteKind::CopyIn || kind == abi::SiteKind::CopyOut) {
    const Cycles event = leads ? copy(wave, site, kind == abi::SiteKind::CopyIn) : 0;
    forEachLane(mask, [&](unsigned lane) { wave.cell(0, lane) = lane == 0 ? event : 0; });
  } else if (leads) {
    kind == abi::SiteKind::WaitEvent ? wait(wave, site) : clock_.fenceCopies();
  }
}

Cycles Dma::copy(const Wave& wave, std::uint32_t site, bool isIn) {
  const auto operand = [&](unsigned row) { return wave.cell(row, 0); };
  // Wild sizes are cut to what local memory could hold, and a little more to be reported.
  const Bytes elementSize = std::min(operand(Size), plan_.device.localMemory + 1);
  const std::uint64_t most = elementSize == 0 || operand(Count) == 0 || operand(Lines) == 0
                                 ? 0
                                 : plan_.device.localMemory / elementSize + 1;

  const auto sideAt = [&](Row row, bool isGlobal) {
    return Side{memory_.identify(wave.pointerInRows(row, 0)),
                isGlobal ? elementSize * operand(Stride) : elementSize, row == To};
  };
  const Side to = sideAt(To, !isIn);
  const Side from = sideAt(From, isIn);
  std::uint64_t count = 0;
  std::uint64_t pieces = 0; // What lies together in global memory.
  for (std::uint64_t plane = 0; plane < operand(Planes) && count < most; ++plane) {
    for (std::uint64_t line = 0; line < operand(Lines) && count < most; ++line) {
      const auto thisLine = [&](Side side, unsigned steps) {
        side.pointer.offset += (line * operand(steps) + plane * operand(steps + 1)) * elementSize;
        return side;
      };
      const std::uint64_t length = std::min(operand(Count), most - count);
      copyLine(wave, site, thisLine(to, Steps), thisLine(from, Steps + 2), elementSize, length);
      count += length;
      pieces += operand(Stride) == 1 ? 1 : length;
    }
  }

  const Bytes size = count * elementSize;
  const Cycles end = isIn ? clock_.startCopyIn(wave.firstPe, size, pieces)
                          : clock_.startCopyOut(wave.firstPe, size, pieces);
  wave.attribute(probes_, site, (isIn ? from : to).pointer.region);
  probes_.tell(&model::UnitProbe::bypass, model::PeSet{wave.firstPe},
               isIn ? model::Bypass::CopyIn : model::Bypass::CopyOut, size,
               plan_.device.latencies.dmaSetup);
  return std::max(end, operand(Event));
}

void Dma::copyLine(const Wave& wave, std::uint32_t site, Side to, Side from, Bytes elementSize,
                   std::uint64_t count) {
  const auto reach = [&](Side& side) -> std::byte* {
    const bool usable = memory_.admit(wave, 0, site, side.pointer, elementSize, side.isWrite) &&
                        memory_.infoOf(side.pointer).space != abi::Space::Private;
    return usable ? memory_.dataAt(side.pointer) : nullptr;
  };

  for (std::uint64_t done = 0; done < count;) {
    std::byte* target = reach(to);
    const std::byte* source = reach(from);
    std::uint64_t run = 1;
    if (target && source && to.step == from.step)
      run = std::min(count - done,
                     std::min(memory_.room(to.pointer), memory_.room(from.pointer)) / elementSize);
    if (checks_ && target)
      checks_->copy(site, to.pointer, source ? std::optional(from.pointer) : std::nullopt,
                    run * elementSize);
    if (target && source)
      std::memmove(target, source, run * elementSize);
    else if (target)
      std::memset(target, 0, elementSize);
    to.pointer.offset += run * to.step;
    from.pointer.offset += run * from.step;
    done += run;
  }
}

void Dma::wait(const Wave& wave, std::uint32_t site) {
  const Cycles stall = clock_.waitForCopies(wave.firstPe, wave.cell(0, 0));
  wave.attribute(probes_, site, abi::unknownRegion);
  probes_.tell(&model::UnitProbe::bypass, model::PeSet{wave.firstPe}, model::Bypass::CopyWait,
               Bytes{0}, stall);
}

} // namespace mppasim::exec
