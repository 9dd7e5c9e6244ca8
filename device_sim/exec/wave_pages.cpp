#include "device_sim/exec/wave_pages.h"

#include "device_sim/exec/wave.h"

#include <limits>
#include <utility>

namespace mppasim::exec {

using abi::laneCount;
using abi::LaneMask;
using abi::PageHolders;
using model::Page;
using model::PeSet;
using model::UnitProbe;

namespace {

constexpr LaneMask allLanes = abi::firstLanes(laneCount);

/// Compares whole words, and has no early exit, so that it takes only a few instructions.
template <typename T>
bool allAlike(const abi::Lanes<T>& values) {
  const std::uint64_t repeated =
      values.front() * (~std::uint64_t{0} / std::numeric_limits<T>::max());
  std::uint64_t differences = 0;
  for (const std::uint64_t word :
       std::bit_cast<std::array<std::uint64_t, sizeof values / 8>>(values))
    differences |= word ^ repeated;
  return differences == 0;
}

} // namespace

WavePages::WavePages(const LaunchPlan& plan, model::UnitClock& clock, const model::Probes& probes)
    : clock_(clock), probes_(probes), capacity_(plan.device.pagesPerPe),
      pageShift_(std::countr_zero(plan.device.pageSize)), pageCount_(plan.pageCount),
      holders_(makeZeroedArray<abi::PageHolders>(plan.pageCount)), frames_(capacity_) {
  if (plan.kernel.hasPrefetches) {
    arriving_ = makeZeroedArray<std::uint16_t>(plan.pageCount);
    arrivals_.resize(capacity_);
  }
}

void WavePages::moveToQueues() {
  if (arriving_ || probes_ || !PageQueues::canHold(capacity_, pageCount_, clock_.missStall())) {
    patience_ = std::numeric_limits<std::uint64_t>::max();
    return;
  }
  queues_ = std::make_unique<PageQueues>(capacity_, pageShift_, clock_);
  log_ = {queues_->log().data(), std::to_address(queues_->log().end())};
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    unsigned frame = std::exchange(oldest_[lane], 0);
    for (unsigned age = 0; age < capacity_; ++age) {
      frame = (frame == 0 ? capacity_ : frame) - 1;
      const Page page = std::exchange(frames_[frame][lane], 0);
      queues_->put(lane, age, {page, (holders_[page] >> laneCount >> lane & 1) != 0});
      holders_[page] &= ~asHolders(1U << lane, true);
    }
  }
  evictionStamp_ += evictionStampStep;
  accessesToQueues_ = 0;
  credit_ = mostCredit / 2;
}

void WavePages::replayLog() {
  abi::LoggedAccess* const first = queues_->log().data();
  const auto accesses = static_cast<int>(std::exchange(log_.next, first) - first);
  if (accesses == 0)
    return;
  const auto faultedApart = static_cast<int>(queues_->replay(accesses));
  accessesToQueues_ += accesses;
  credit_ = std::min(credit_ + faultedApart * (creditOfFault + 1) - accesses, mostCredit);
  if (credit_ <= 0)
    moveToTable();
}

void WavePages::moveToTable() {
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    unsigned frame = 0;
    for (unsigned age = capacity_; age-- > 0;) {
      if (const auto [page, isDirty] = queues_->at(lane, age); page != 0) {
        frames_[frame++][lane] = page;
        holders_[page] |= asHolders(1U << lane, isDirty);
      }
    }
    oldest_[lane] = frame % capacity_;
  }
  queues_.reset();
  log_ = {};
  evictionStamp_ += evictionStampStep;
  faultsApart_ = 0;
  // Moving takes as long as dozens of accesses, so back off after a short stay in the queues.
  patience_ = accessesToQueues_ < 8 * mostCredit ? 2 * patience_ : leastPatience;
}

template <typename PageOf>
void WavePages::install(LaneMask lanes, PageOf pageOf) {
  // In locals, so that the stores below don't force them to be read again.
  PageHolders* const holders = holders_.get();
  abi::Lanes<Page>* const frames = frames_.data();
  const unsigned capacity = capacity_;

  if (arriving_) [[unlikely]]
    forEachLane(lanes,
                [&](unsigned lane) { arriving_[frames[oldest_[lane]][lane]] &= ~(1U << lane); });

  PageHolders evictedFrom = 0;
  forEachLane(lanes, [&](unsigned lane) {
    const unsigned frame = oldest_[lane];
    oldest_[lane] = frame + 1 == capacity ? 0 : frame + 1;
    const Page evicted = std::exchange(frames[frame][lane], pageOf(lane));
    const PageHolders own = holders[evicted] & asHolders(1U << lane, true);
    holders[evicted] ^= own;
    evictedFrom |= own;
  });
  chargeWriteBacks(evictedFrom);
  ++faultsApart_;
  evictionStamp_ += evictionStampStep;
}

/// Not inlined, so that the usual fault needn't save the registers that this takes.
[[gnu::noinline]] void WavePages::installApart(LaneMask lanes, Page page) {
  install(lanes, [&](unsigned /*lane*/) { return page; });
}

/// The usual fault of a wave that streams: all lanes drop the same page for the same page.
inline bool WavePages::installTogether(Page page) {
  const unsigned oldest = oldest_.front();
  abi::Lanes<Page>& frame = frames_[oldest];
  if (arriving_ || !allAlike(oldest_) || !allAlike(frame))
    return false;
  chargeWriteBacks(std::exchange(holders_[frame.front()], 0));
  if (frame.front() >= lowestWatched_ && frame.front() <= highestWatched_)
    evictionStamp_ += evictionStampStep;
  frame.fill(page);
  oldest_.fill(oldest + 1 == capacity_ ? 0 : oldest + 1);
  return true;
}

void WavePages::chargeFaults(LaneMask lanes) {
  forEachRun(lanes, [&](unsigned lane, unsigned count) { clock_.fault(lane, count); });
}

void WavePages::chargeWriteBacks(PageHolders evicted) {
  forEachRun(evicted >> laneCount,
             [&](unsigned lane, unsigned count) { clock_.writeBack(lane, count); });
}

void WavePages::tellTouch(LaneMask lanes, LaneMask missing, Page page, bool isWrite) const {
  if (const abi::Lanes<Page>& frame = frames_[oldest_.front()];
      allAlike(oldest_) && allAlike(frame)) {
    if (missing != 0)
      probes_.tell(&UnitProbe::fault, PeSet{0, missing}, page, frame.front(), clock_.missStall());
  } else {
    tellTouchEach(missing, 0, model::wordsOf(model::PeVector{} + page));
  }
  if (const LaneMask clean = lanes & ~(holders_[page] >> laneCount); isWrite && clean != 0)
    probes_.tell(&UnitProbe::writeBack, PeSet{0, clean}, page, clock_.writeBackStall());
}

void WavePages::tellTouchEach(LaneMask missing, LaneMask dirtied,
                              const abi::Lanes<Page>& pages) const {
  if (missing != 0) {
    abi::Lanes<Page> evicted;
    forEachLane(allLanes, [&](unsigned lane) { evicted[lane] = frames_[oldest_[lane]][lane]; });
    probes_.tell(&UnitProbe::faultEach, PeSet{0, missing}, &pages, &evicted, clock_.missStall());
  }
  if (dirtied != 0)
    probes_.tell(&UnitProbe::writeBackEach, PeSet{0, dirtied}, &pages, clock_.writeBackStall());
}

void WavePages::touch(LaneMask lanes, Page page, bool isWrite) {
  if (queues_ && isThrashing()) [[unlikely]] {
    logAccess(lanes, {}, Bytes{page} << pageShift_, 1, isWrite, true);
    return;
  }
  LaneMask missing = lanes & ~holders_[page];
  if (arriving_)
    missing = awaitPrefetches(missing, page);
  if (probes_) [[unlikely]]
    tellTouch(lanes, missing, page, isWrite);
  if (missing != 0) {
    if (missing != allLanes || !installTogether(page))
      installApart(missing, page);
    chargeFaults(missing);
  }
  holders_[page] |= asHolders(lanes, isWrite);
}

void WavePages::touchEach(LaneMask lanes, const abi::Lanes<Page>& pages, bool isWrite) {
  if (arriving_)
    return forEachLane(lanes, [&](unsigned lane) { touch(1U << lane, pages[lane], isWrite); });

  // Finding the misses first keeps unpredictable branches out of both loops.
  PageHolders* const holders = holders_.get();
  const PageHolders firstLane = asHolders(1, isWrite);
  LaneMask holding = 0;
  PageHolders writing = 0;
  forEachLane(lanes, [&](unsigned lane) {
    const PageHolders before = holders[pages[lane]];
    holders[pages[lane]] = before | firstLane << lane;
    holding |= before & 1U << lane;
    writing |= before & 1U << laneCount << lane;
  });
  if (probes_) [[unlikely]]
    tellTouchEach(lanes & ~holding, isWrite ? lanes & ~(writing >> laneCount) : 0, pages);
  if (const LaneMask missing = lanes & ~holding) {
    install(missing, [&](unsigned lane) { return pages[lane]; });
    chargeFaults(missing);
  }
}

void WavePages::prefetch(unsigned lane, Page page) {
  const LaneMask bit = 1U << lane;
  if ((holders_[page] | arriving_[page]) & bit)
    return;
  const unsigned frame = oldest_[lane];
  probes_.tell(&UnitProbe::prefetch, PeSet{lane}, page, frames_[frame][lane],
               clock_.prefetchStall());
  installApart(bit, page);
  arrivals_[frame][lane] = clock_.startPrefetch(lane);
  arriving_[page] |= bit;
}

LaneMask WavePages::awaitPrefetches(LaneMask lanes, Page page) {
  const LaneMask onTheirWay = lanes & arriving_[page];
  forEachLane(onTheirWay, [&](unsigned lane) {
    unsigned frame = 0;
    while (frames_[frame][lane] != page)
      ++frame;
    const Cycles wait = clock_.awaitPrefetch(lane, arrivals_[frame][lane]);
    probes_.tell(&UnitProbe::awaitPrefetch, PeSet{lane}, page, wait);
  });
  arriving_[page] &= ~onTheirWay;
  return lanes & ~onTheirWay;
}

void WavePages::flush() {
  settle();
  if (queues_)
    return queues_->flush();
  // Frames fill in order, so the first empty row ends the used ones.
  for (abi::Lanes<Page>& frame : frames_) {
    const bool isOnePage = allAlike(frame);
    if (isOnePage && frame.front() == 0)
      break;
    const abi::Lanes<Page> pages = std::exchange(frame, {});
    for (const Page page : std::span(pages).first(isOnePage ? 1 : laneCount)) {
      if (probes_) [[unlikely]]
        if (const LaneMask lanes = (holders_[page] | (arriving_ ? arriving_[page] : 0)) & allLanes)
          probes_.tell(&UnitProbe::flush, PeSet{0, lanes}, page);
      chargeWriteBacks(std::exchange(holders_[page], 0));
      if (arriving_)
        arriving_[page] = 0;
    }
  }
  oldest_.fill(0);
  evictionStamp_ += evictionStampStep;
}

} // namespace mppasim::exec
