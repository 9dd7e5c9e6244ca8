// The lockstep engine: a wave's lanes are the unit's PEs.
#include "device_sim/exec/region_pages.h"
#include "device_sim/exec/unit.h"
#include "device_sim/exec/wave_caches.h"

#include <algorithm>
#include <cstring>

namespace mppasim::exec {
namespace {

using abi::LaneMask;
using abi::Lanes;
using abi::Space;
using model::Page;
using model::PeVector;
using model::vectorOf;
using model::wordsOf;

Lanes<std::uint32_t> narrowOffsets(const Wave& wave) {
  Lanes<std::uint32_t> offsets;
  std::memcpy(&offsets, &wave.scratch[abi::OffsetRow], sizeof offsets);
  return offsets;
}

[[gnu::always_inline]] inline PeVector offsetsOf(const abi::SpanLanes& span) {
  return __builtin_convertvector(__builtin_bit_cast(host::Shorts, span.offsets), PeVector);
}

/// Idle lanes may point anywhere, which a prefetch doesn't mind.
void prefetchOnHost(const abi::Region& region, const Lanes<std::uint32_t>& offsets) {
  forEachLane(abi::firstLanes(abi::laneCount),
              [&](unsigned lane) { __builtin_prefetch(region.data + offsets[lane]); });
}

/// `Caches` is `WaveCaches`, `WaveLines` or `WavePages`.
template <typename Caches>
class LockstepUnit final : public Unit {
public:
  LockstepUnit(const LaunchPlan& plan, StopSignal& stop)
      : Unit(plan, stop), pages_(plan, clock_, probes_),
        pageShift_(std::countr_zero(plan.device.pageSize)) {
    if (plan.kernel.logsAccesses) {
      WaveLines* lines = nullptr;
      if constexpr (!hasTable)
        lines = &pages_;
      replay_ = std::make_unique<AccessReplay>(plan, clock_, probes_, lines);
    }
    for (Wave& wave : waves_) {
      wave.callbacks.accessLanes = &Callback<&LockstepUnit::accessLanes>::call;
      wave.callbacks.catchUp = &Callback<&LockstepUnit::catchUp>::call;
      wave.timedLog = replay_ ? &replay_->log() : nullptr;
      if constexpr (hasTable)
        offerTable(wave);
    }
  }

private:
  static constexpr bool hasTable = !std::is_same_v<Caches, WaveLines>;
  static constexpr bool hasLog = std::is_same_v<Caches, WavePages>;

  void offerTable(Wave& wave) {
    windows_.resize(plan_.kernel.sites.size());
    wave.callbacks.touchSpan = &Callback<&LockstepUnit::touchSpan>::call;
    wave.callbacks.touchLanes = &Callback<&LockstepUnit::touchLanes>::call;
    wave.callbacks.stepsAtHand = &Callback<&LockstepUnit::stepsAtHand>::call;
    wave.holders = pages_.holders();
    wave.evictionStamp = &pages_.evictionStamp();
    wave.windows = windows_.data();
    wave.log = &noLog_;
    if constexpr (hasLog)
      wave.log = &pages_.log();
  }

  /// `Callback` has done so already.
  void catchUp(Wave& /*wave*/) {}

  void settlePages() override {
    if constexpr (hasLog)
      pages_.settle();
  }
  void prefetch(unsigned pe, Page page) override { pages_.prefetch(pe, page); }
  void flushPages() override { pages_.flush(); }
  void dropLocalLines() override { pages_.dropLocalLines(); }
  [[nodiscard]] std::uint64_t loadMisses(unsigned pe) const override {
    if constexpr (std::is_same_v<Caches, WaveCaches>)
      return pages_.loadMisses(pe);
    return 0;
  }

  void touchSpan(Wave& wave, std::uint32_t site, LaneMask mask, std::uint64_t pagedAt,
                 const abi::SpanLanes* span, std::uint32_t region) {
    wave.attribute(probes_, site, region);
    const abi::Site& access = plan_.kernel.sites[site];
    const bool isWrite = access.kind == abi::SiteKind::Store;
    const auto first = static_cast<Page>(pagedAt >> pageShift_);
    const Bytes onFirst = (Bytes{first + 1} << pageShift_) - pagedAt;
    if (span->length <= onFirst) {
      pages_.touch(mask, first, isWrite);
      return;
    }
    const PeVector offsets = offsetsOf(*span);
    const auto edge = static_cast<std::uint32_t>(onFirst);
    const std::uint32_t size = span->size;
    pages_.touch(mask & model::maskOf(offsets < edge), first, isWrite);
    pages_.touch(mask & model::maskOf(offsets + size > edge), first + 1, isWrite);
  }

  void touchLanes(Wave& wave, std::uint32_t site, LaneMask mask, std::uint32_t region,
                  std::uint32_t size) {
    const abi::Site& access = plan_.kernel.sites[site];
    wave.attribute(probes_, site, region);
    const abi::Region& bounds = memory_.regions()[region];
    // The host's own cache misses overlap with the bookkeeping.
    if (bounds.size > abi::largestInHostCache)
      prefetchOnHost(bounds, narrowOffsets(wave));
    if constexpr (hasLog)
      if (pages_.touchIfThrashing(mask, narrowOffsets(wave), bounds.pagedAt, size,
                                  access.kind == abi::SiteKind::Store))
        return;
    host::withBestVectors([&] { touchAndMoveWindow(wave, site, mask, region, size); });
  }

  [[gnu::always_inline]] void touchAndMoveWindow(const Wave& wave, std::uint32_t site,
                                                 LaneMask mask, std::uint32_t region, Bytes size) {
    const abi::Site& access = plan_.kernel.sites[site];
    const bool isWrite = access.kind == abi::SiteKind::Store;
    const abi::Region& bounds = memory_.regions()[region];
    const RegionPages layout(bounds, pageShift_, size);
    abi::Window& window = windows_[site];
    pages_.watch(layout.lowest(), layout.highest());
    const Lanes<std::uint32_t> offsets = narrowOffsets(wave);
    const Page leading = layout.firstPageOf(offsets[std::countr_zero(mask)]);
    const PeVector first = layout.firstPageOf(vectorOf(offsets));
    const PeVector last = layout.lastPageOf(vectorOf(offsets));
    const bool isOnePage = (mask & model::maskOf((first != leading) | (last != leading))) == 0;
    if (isOnePage) {
      pages_.touch(mask, leading, isWrite);
    } else {
      pages_.touchEach(mask, wordsOf(first), isWrite);
      if (const LaneMask crossing = mask & model::maskOf(first != last))
        pages_.touchEach(crossing, wordsOf(last), isWrite);
    }

    // While pages keep coming and going, a window would be stale before its first use. And a lane's
    // second page may have pushed its first out.
    const std::uint64_t key = pages_.evictionStamp() + region;
    if (std::exchange(window.key, key) != key) {
      window.count.fill(0);
      if (!isOnePage)
        return;
    }
    const auto [low, high] = heldAround(leading, layout, asHolders(mask, isWrite));
    const PeVector isAmong = (first >= low) & (last <= high);
    const PeVector from = model::select(isAmong, PeVector{} + low, first);
    const PeVector to = model::select(isAmong, PeVector{} + high, last);
    const PeVector isActive = model::flagsOf(isOnePage && low > high ? 0 : mask);
    window.first = wordsOf(model::select(isActive, layout.startOf(from), vectorOf(window.first)));
    window.count =
        wordsOf(model::select(isActive, layout.startsBetween(from, to), vectorOf(window.count)));
  }

  /// Gives the first and last of the consecutive pages around `page` that all `needed` lanes hold,
  /// or an empty range. Lanes that look up a small table soon hold it all, and one window covers
  /// it.
  [[nodiscard]] std::pair<Page, Page> heldAround(Page page, const RegionPages& region,
                                                 abi::PageHolders needed) const {
    constexpr Page furthest = 16;
    const auto isHeld = [&](Page other) { return (pages_.holders()[other] & needed) == needed; };
    if (!isHeld(page))
      return {page, page - 1};
    Page low = page;
    Page high = page;
    while (low > region.lowest() && page - low < furthest && isHeld(low - 1))
      --low;
    while (high < region.highest() && high - page < furthest && isHeld(high + 1))
      ++high;
    return {low, high};
  }

  std::uint64_t stepsAtHand(Wave& wave, std::uint32_t site, LaneMask mask, std::uint32_t region,
                            std::uint32_t size, std::int64_t step) {
    const abi::Site& access = plan_.kernel.sites[site];
    const abi::Region& bounds = memory_.regions()[region];
    const Bytes inPage = plan_.device.pageSize - 1;
    Bytes room = std::numeric_limits<Bytes>::max();
    for (LaneMask lanes = mask; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = std::countr_zero(lanes);
      const Bytes next = wave.cell(abi::OffsetRow, lane) + step;
      const Bytes toEnd = memory_.room({region, next});
      if (size > toEnd)
        return 0;
      const Bytes first = bounds.pagedAt + next;
      const Bytes last = first + size - 1;
      const abi::PageHolders needed = asHolders(1U << lane, access.kind == abi::SiteKind::Store);
      for (Bytes page = first >> pageShift_; page <= last >> pageShift_; ++page)
        if ((pages_.holders()[page] & needed) != needed)
          return 0;
      room = step < 0 ? std::min({room, next, first & inPage})
                      : std::min({room, toEnd - size, ~last & inPage});
    }
    return step == 0 ? std::numeric_limits<std::uint64_t>::max() : 1 + room / std::abs(step);
  }

  static std::byte* cellOf(const Wave& wave, unsigned element, unsigned lane, Bytes elementSize) {
    return reinterpret_cast<std::byte*>(&wave.scratch[abi::FirstDataRow + element]) +
           lane * elementSize;
  }

  [[gnu::noinline]] void accessValidPart(const Wave& wave, unsigned lane, std::uint32_t site,
                                         FatPointer pointer) const {
    const abi::ValueLayout& layout = plan_.kernel.sites[site].value;
    const Bytes size = layout.elementSize;
    std::vector<std::byte> value(layout.size());
    for (unsigned i = 0; i < layout.elements; ++i)
      std::memcpy(&value[i * size], cellOf(wave, i, lane, size), size);
    memory_.moveValidPart(wave, lane, site, pointer, value.data());
    for (unsigned i = 0; i < layout.elements; ++i)
      std::memcpy(cellOf(wave, i, lane, size), &value[i * size], size);
  }

  void touchInLane(const abi::Site& access, unsigned lane, FatPointer pointer) {
    const bool isWrite = access.kind == abi::SiteKind::Store;
    if (const Space space = memory_.infoOf(pointer).space; !plan_.isCached(space, isWrite))
      return accessDirectly(access, space, lane,
                            memory_.regionOf(pointer).pagedAt + pointer.offset);
    const Page last = memory_.pageAt(pointer, access.value.size() - 1);
    for (Page page = memory_.pageAt(pointer); page <= last; ++page)
      pages_.touch(1U << lane, page, isWrite);
  }

  void accessLanes(Wave& wave, std::uint32_t site, LaneMask mask) {
    switch (plan_.kernel.sites[site].value.elementSize) {
    case 1: accessElements<1>(wave, site, mask); break;
    case 2: accessElements<2>(wave, site, mask); break;
    case 4: accessElements<4>(wave, site, mask); break;
    default: accessElements<8>(wave, site, mask);
    }
  }

  template <std::size_t elementSize>
  void accessElements(Wave& wave, std::uint32_t site, LaneMask mask) {
    const abi::Site& access = plan_.kernel.sites[site];
    const bool isWrite = access.kind == abi::SiteKind::Store;
    const Bytes size = access.value.size();
    Lanes<std::uint32_t> regions;
    std::memcpy(&regions, &wave.scratch[abi::RegionRow], sizeof regions);

    forEachLane(mask, [&](unsigned lane) {
      FatPointer pointer{regions[lane], wave.cell(abi::OffsetRow, lane)};
      if (!memory_.admit(wave, lane, site, pointer, size, isWrite))
        return accessValidPart(wave, lane, site, pointer);
      const Space space = memory_.infoOf(pointer).space;
      if (space == Space::Global) {
        wave.attribute(probes_, site, pointer.region);
        probes_.tell(&model::UnitProbe::use, site, pointer.region, size);
      }
      if (plan_.kernel.isPaged(space))
        touchInLane(access, lane, pointer);

      for (unsigned i = 0; i < access.value.elements; ++i, pointer.offset += elementSize) {
        std::byte* cell = cellOf(wave, i, lane, elementSize);
        if (space == Space::Private)
          memory_.movePrivate(wave, lane, pointer, {cell, elementSize}, isWrite);
        else if (isWrite)
          std::memcpy(memory_.dataAt(pointer), cell, elementSize);
        else
          std::memcpy(cell, memory_.dataAt(pointer), elementSize);
      }
    });
  }

  Caches pages_;
  abi::AccessLog noLog_;
  unsigned pageShift_;
  std::vector<abi::Window> windows_;
};

} // namespace

std::unique_ptr<Unit> makeLockstepUnit(const LaunchPlan& plan, StopSignal& stop) {
  // `WavePages` counts faults only for the whole unit.
  if (config::hasPlainPages(plan.device) && !plan.kernel.asksPe)
    return std::make_unique<LockstepUnit<WavePages>>(plan, stop);
  if (plan.kernel.logsCachedLoads)
    return std::make_unique<LockstepUnit<WaveLines>>(plan, stop);
  return std::make_unique<LockstepUnit<WaveCaches>>(plan, stop);
}

} // namespace mppasim::exec
