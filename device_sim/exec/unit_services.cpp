// What a kernel asks of its unit besides loads and stores. `abi::SiteKind` lists the operands.
#include "device_sim/exec/printf_format.h"
#include "device_sim/exec/unit.h"
#include "device_sim/exec/unit_checks.h"

#include <algorithm>
#include <cstring>

namespace mppasim::exec {

using abi::SiteKind;
using abi::Space;
using model::UnitProbe;

void Unit::serve(Strand& strand, std::uint32_t site, abi::LaneMask mask) {
  const abi::Site& service = plan_.kernel.sites[site];
  // The group's first work-item does its async copies and waits for them; the barrier that
  // follows a wait holds the others. An event is the time at which its copies are done.
  const bool leads = strand.firstItem == 0 && (mask & 1) != 0;
  switch (service.kind) {
  case SiteKind::Atomic: serveAtomic(strand, site, mask); break;
  case SiteKind::Prefetch:
    forEachLane(mask, [&](unsigned lane) { servePrefetch(strand, site, lane); });
    break;
  case SiteKind::CopyIn:
  case SiteKind::CopyOut: {
    const Cycles event = leads ? serveCopy(strand, site, service.kind == SiteKind::CopyIn) : 0;
    forEachLane(mask, [&](unsigned lane) { strand.cell(0, lane) = lane == 0 ? event : 0; });
    break;
  }
  case SiteKind::CopyFence:
    if (leads)
      clock_.fenceCopies();
    break;
  case SiteKind::WaitEvent:
    if (leads)
      serveWait(strand, site);
    break;
  case SiteKind::Enqueue:
  case SiteKind::AskRuntime:
    forEachLane(mask,
                [&](unsigned lane) { strand.cell(0, lane) = callRuntime(strand, site, lane); });
    break;
  default:
    forEachLane(mask, [&](unsigned lane) {
      strand.cell(0, lane) = servePrintf(strand, site, lane) ? 0 : ~std::uint64_t{0};
    });
  }
}

/// A prefetch is only a hint, so what lies out of bounds is left out without a word.
void Unit::servePrefetch(const Strand& strand, std::uint32_t site, unsigned lane) {
  const FatPointer place = memory_.identify(strand.placeInRows(0, lane));
  const Bytes size = std::min(strand.cell(2, lane), memory_.room(place));
  if (size == 0 || memory_.infoOf(place).space != Space::Global)
    return;
  blame(strand, site, place.region);
  for (model::Page page = memory_.pageAt(place); page <= memory_.pageAt(place, size - 1); ++page)
    prefetch(strand.firstPe + lane, page);
}

void Unit::copyRow(const Strand& strand, std::uint32_t site, CopySide to, CopySide from,
                   Bytes elementSize, std::uint64_t count) {
  const auto reach = [&](CopySide& side) -> std::byte* {
    const bool usable = admit(strand, 0, site, side.place, elementSize, side.isWrite) &&
                        memory_.infoOf(side.place).space != Space::Private;
    return usable ? memory_.dataAt(side.place) : nullptr;
  };

  for (std::uint64_t done = 0; done < count;) {
    std::byte* target = reach(to);
    const std::byte* source = reach(from);
    std::uint64_t run = 1;
    if (target && source && to.step == from.step)
      run = std::min(count - done,
                     std::min(memory_.room(to.place), memory_.room(from.place)) / elementSize);
    if (checks_ && target)
      checks_->copy(site, to.place, source ? std::optional(from.place) : std::nullopt,
                    run * elementSize);
    if (target && source)
      std::memmove(target, source, run * elementSize);
    else if (target)
      std::memset(target, 0, elementSize);
    to.place.offset += run * to.step;
    from.place.offset += run * from.step;
    done += run;
  }
}

Cycles Unit::serveCopy(const Strand& strand, std::uint32_t site, bool isIn) {
  enum Row : std::uint8_t {
    To,
    From = 2,
    Size = 4,
    Count,
    Stride,
    Event,
    Lines,
    Planes,
    ToSteps,
    FromSteps = ToSteps + 2
  };
  const auto operand = [&](unsigned row) { return strand.cell(row, 0); };
  // Wild sizes are cut to what local memory could hold, and a little more to be reported.
  const Bytes elementSize = std::min(operand(Size), plan_.device.localMemory + 1);
  const std::uint64_t most = elementSize == 0 || operand(Count) == 0 || operand(Lines) == 0
                                 ? 0
                                 : plan_.device.localMemory / elementSize + 1;

  const Bytes globalStep = elementSize * operand(Stride);
  const CopySide to{memory_.identify(strand.placeInRows(To, 0)), isIn ? elementSize : globalStep,
                    true};
  const CopySide from{memory_.identify(strand.placeInRows(From, 0)),
                      isIn ? globalStep : elementSize, false};
  std::uint64_t count = 0;
  for (std::uint64_t plane = 0; plane < operand(Planes) && count < most; ++plane) {
    for (std::uint64_t line = 0; line < operand(Lines) && count < most; ++line) {
      const auto thisLine = [&](CopySide side, Row steps) {
        side.place.offset += (line * operand(steps) + plane * operand(steps + 1)) * elementSize;
        return side;
      };
      const std::uint64_t length = std::min(operand(Count), most - count);
      copyRow(strand, site, thisLine(to, ToSteps), thisLine(from, FromSteps), elementSize, length);
      count += length;
    }
  }

  const Cycles end = isIn ? clock_.startCopyIn(strand.firstPe, count * elementSize)
                          : clock_.startCopyOut(strand.firstPe, count * elementSize);
  blame(strand, site, (isIn ? from : to).place.region);
  probe_.tell(&UnitProbe::bypass, model::PeSet{strand.firstPe},
              isIn ? model::Bypass::CopyIn : model::Bypass::CopyOut, count * elementSize,
              plan_.device.latencies.dmaSetup);
  return std::max(end, operand(Event));
}

void Unit::serveWait(const Strand& strand, std::uint32_t site) {
  const Cycles before = clock_.now(strand.firstPe);
  clock_.waitForCopies(strand.firstPe, strand.cell(0, 0));
  blame(strand, site, abi::unknownRegion);
  probe_.tell(&UnitProbe::bypass, model::PeSet{strand.firstPe}, model::Bypass::CopyWait, Bytes{0},
              clock_.now(strand.firstPe) - before);
}

bool Unit::servePrintf(const Strand& strand, std::uint32_t site, unsigned lane) {
  const std::vector<abi::ValueLayout>& layouts = plan_.kernel.sites[site].printfArguments;
  std::vector<std::vector<std::byte>> packed(layouts.size());
  std::vector<PrintfArgument> arguments;
  for (unsigned i = 0, row = 0; i < layouts.size(); ++i) {
    packed[i].resize(layouts[i].size());
    for (Bytes at = 0; at < packed[i].size(); at += layouts[i].elementSize)
      std::memcpy(&packed[i][at], &strand.cell(row++, lane), layouts[i].elementSize);
    arguments.push_back({packed[i], layouts[i].elementSize, layouts[i].isFloat});
  }

  const auto readString = [&](std::uint64_t address) { return memory_.stringAt(address); };
  const std::optional<std::string> format = readString(strand.cell(0, lane));
  const std::optional<std::string> text =
      format ? formatPrintf(*format, std::span(arguments).subspan(1), readString) : std::nullopt;
  return text && printed_.add(strand.firstItem + lane, *text);
}

} // namespace mppasim::exec
