#include "device_sim/trace/record/unit_profiler.h"

#include "device_sim/model/unit_clock.h"
#include "device_sim/support/host_cpu.h"
#include "device_sim/trace/record/launch_profiler.h"

#include <utility>

namespace mppasim::trace {

using model::Cause;
using model::Page;
using model::PeSet;
using model::PeVector;
using model::PeWords;
using model::vectorOf;
using model::wordsOf;

namespace {

constexpr std::size_t faultsPerOffer = 256;

} // namespace

void UnitProfiler::start(std::size_t chunk, const model::UnitClock& clock) {
  const model::ProbedLaunch& launch = launch_.launch();
  chunk_ = chunk;
  clock_ = &clock;
  pageSize_ = launch_.device().pageSize;
  pagesPerPe_ = launch_.device().pagesPerPe;
  samples_ = launch_.sample().isWanted();

  accesses_.clear();
  latestFaults_.clear();
  blockRuns_.clear();
  latestOfSite_.assign(launch.sites.size(), none);
  displaced_.clear();
  blockCount_ = (launch.pes + blockSize - 1) / blockSize;
  blocks_.assign(blockCount_, {});
  for (const History& history : histories_)
    historyAt_[history.slot] = none;
  histories_.clear();
  prefetchedBy_.clear();
  historyAt_.resize(std::max<std::size_t>(historyAt_.size(), launch.pageCount * blockCount_), none);
}

PeCost UnitProfiler::costOf(unsigned pe) const {
  const Block& block = blocks_[pe / blockSize];
  pe %= blockSize;
  return {.faults = block.faults[pe],
          .writeBacks = block.writeBacks[pe],
          .prefetches = block.prefetches[pe],
          .stallCycles = block.stallCycles[pe]};
}

inline UnitProfiler::Index UnitProfiler::indexOf(Access access) {
  const Index latest = latestOfSite_[access.site];
  if (latest != none && accesses_[latest].access.region == access.region) [[likely]]
    return latest;
  return indexOfRare(access);
}

UnitProfiler::Index UnitProfiler::indexOfRare(Access access) {
  Index& latest = latestOfSite_[access.site];
  if (latest != none)
    displaced_.try_emplace(accesses_[latest].access, latest);
  if (const auto known = displaced_.find(access); known != displaced_.end())
    return latest = known->second;
  accesses_.push_back({access});
  latestFaults_.resize(accesses_.size() * blockCount_);
  return latest = static_cast<Index>(accesses_.size() - 1);
}

inline UnitProfiler::Index UnitProfiler::historyOf(Page page, unsigned block) {
  const std::uint32_t slot = page * blockCount_ + block;
  if (historyAt_[slot] == none) [[unlikely]]
    addHistory(slot);
  return historyAt_[slot];
}

void UnitProfiler::addHistory(std::uint32_t slot) {
  historyAt_[slot] = static_cast<Index>(histories_.size());
  histories_.push_back({.slot = slot});
}

[[gnu::always_inline]] inline void UnitProfiler::charge(LineCost& line, Pes pes, Cycles stall,
                                                        Totals Block::* count) {
  line.stallCycles += stall * pes.count();
  Block& block = blocks_[pes.block];
  const model::PeCycles ones = model::widened(model::flagsOf(pes.mask) & 1);
  model::addEach(block.stallCycles.data(), -ones & stall);
  if (count != nullptr)
    model::addEach((block.*count).data(), ones);
}

[[gnu::always_inline]] inline PeVector UnitProfiler::noteFetch(Pes pes) {
  PeWords& fetches = blocks_[pes.block].fetches;
  fetches = wordsOf(vectorOf(fetches) - model::flagsOf(pes.mask));
  return vectorOf(fetches) << flagBits | wasHeld;
}

/// Those that still hold the page before theirs.
unsigned UnitProfiler::countSequential(Pes pes, const PeWords& pages) const {
  unsigned count = 0;
  model::forEachPe(pes.mask, [&](unsigned pe) {
    const Index previous = historyAt_[(pages[pe] - 1) * blockCount_ + pes.block];
    const std::uint32_t stamp = previous == none ? 0 : histories_[previous].stamps[pe];
    const std::uint32_t distance = blocks_[pes.block].fetches[pe] - (stamp >> flagBits);
    count += (stamp & wasHeld) != 0 && distance <= pagesPerPe_ ? 1 : 0;
  });
  return count;
}

void UnitProfiler::sample(const Cause& cause, Pes pes, const PeWords& pages, const PeWords& before,
                          const PeWords& evicted) {
  const std::uint32_t highestRank = launch_.sample().highestRank();
  const auto chunk = static_cast<std::uint16_t>(chunk_);
  model::forEachPe(pes.mask, [&](unsigned lane) {
    const auto pe = static_cast<std::uint16_t>(pes.block * blockSize + lane);
    const std::uint32_t rank = FaultSample::rankOf(blocks_[pes.block].fetches[lane] - 1, chunk, pe);
    if (rank > highestRank)
      return;
    FaultKind kind = FaultKind::FirstTouch;
    if ((before[lane] & wasHeld) != 0)
      kind = (before[lane] & wasFlushed) != 0 ? FaultKind::AfterBarrier : FaultKind::Capacity;
    sampled_.push_back({rank, chunk, pe, clock_->now(pe - clock_->firstPe()), *cause.group,
                        cause.itemOnPe0 + pe, cause.site, cause.region, pages[lane], evicted[lane],
                        kind});
  });
  if (sampled_.size() >= faultsPerOffer) {
    launch_.sample().offer(sampled_);
    sampled_.clear();
  }
}

inline void UnitProfiler::enterGroup(const model::Extent& group) {
  if (((group[0] ^ group_[0]) | (group[1] ^ group_[1]) | (group[2] ^ group_[2])) != 0) {
    endGroup();
    group_ = group;
  }
}

[[gnu::always_inline]] inline void UnitProfiler::noteSharing(Index index, Sharing History::* kind,
                                                             Index access, Mask pes) {
  History& history = histories_[index];
  if ((history.faults.pes | history.writeBacks.pes) == 0)
    usedByGroup_.push_back(index);
  Sharing& sharing = history.*kind;
  if (sharing.pes == 0 ||
      (sharing.access != access && accesses_[access].access < accesses_[sharing.access].access))
    sharing.access = access;
  sharing.pes |= pes;
  sharing.events += std::popcount(pes);
}

/// Of the events on a page, one PE's part was needed; the rest came of sharing it.
void UnitProfiler::endGroup() {
  const auto settle = [&](Sharing& sharing, std::uint64_t LineCost::* count) {
    if ((sharing.pes & (sharing.pes - 1)) != 0) {
      const unsigned pes = std::popcount(sharing.pes);
      accesses_[sharing.access].cost.*count += sharing.events - (sharing.events + pes - 1) / pes;
    }
    sharing = {};
  };
  for (const Index index : usedByGroup_) {
    settle(histories_[index].faults, &LineCost::sharedFaults);
    settle(histories_[index].writeBacks, &LineCost::sharedWriteBacks);
  }
  usedByGroup_.clear();
}

[[gnu::always_inline]] inline void
UnitProfiler::explainFaults(const Cause& cause, Index access, Pes pes, const PeWords& pages,
                            const PeWords& before, const PeWords& evicted, Cycles stall) {
  LineCost& line = accesses_[access].cost;
  const auto those = [&](PeVector flags)
                         __attribute__((always_inline)) { return pes.mask & model::maskOf(flags); };
  const PeVector flags = vectorOf(before) & (wasHeld | wasFlushed);
  if (const Mask firstTouch = those(flags == 0)) {
    line.firstTouchFaults += std::popcount(firstTouch);
    line.sequentialFaults += countSequential(Pes({pes.block * blockSize, firstTouch}), pages);
  }
  if (const Mask capacity = those(flags == wasHeld)) {
    line.capacityFaults += std::popcount(capacity);
    // A PE that cycles through more pages than it holds fetches each once a round, so the distance
    // between two fetches of a page is the size of its working set.
    const PeVector distances =
        vectorOf(blocks_[pes.block].fetches) - (vectorOf(before) >> flagBits);
    const PeVector isNear = model::flagsOf(capacity) & (distances <= 2 * pagesPerPe_);
    line.nearFaults += std::popcount(model::maskOf(isNear));
    line.nearDistance += __builtin_reduce_add(distances & isNear);
  }
  line.barrierFaults += std::popcount(those(flags >= wasFlushed));
  line.bytesFetched += pageSize_ * pes.count();
  PeWords& latest = latestFaults_[access * blockCount_ + pes.block];
  line.repeatFaults += std::popcount(those(vectorOf(latest) == vectorOf(pages)));
  latest = wordsOf(model::select(model::flagsOf(pes.mask), vectorOf(pages), vectorOf(latest)));

  if (samples_)
    sample(cause, pes, pages, before, evicted);
  charge(line, pes, stall, &Block::faults);
}

void UnitProfiler::fault(const Cause& cause, PeSet set, Page page, Page evicted, Cycles stall) {
  const Pes pes(set);
  const Index access = indexOf({cause.site, cause.region});
  enterGroup(*cause.group);
  const Index index = historyOf(page, pes.block);
  host::withBestVectors([&] {
    PeWords& stamps = histories_[index].stamps;
    const PeWords before = stamps;
    stamps = wordsOf(model::select(model::flagsOf(pes.mask), noteFetch(pes), vectorOf(before)));
    noteSharing(index, &History::faults, access, pes.mask);
    explainFaults(cause, access, pes, wordsOf(PeVector{} + page), before,
                  wordsOf(PeVector{} + evicted), stall);
  });
}

void UnitProfiler::faultEach(const Cause& cause, PeSet set, const PeWords* pages,
                             const PeWords* evicted, Cycles stall) {
  if (set.first % blockSize != 0)
    return UnitProbe::faultEach(cause, set, pages, evicted, stall);
  const Pes pes(set);
  const Index access = indexOf({cause.site, cause.region});
  enterGroup(*cause.group);
  host::withBestVectors([&] {
    PeWords stamps = wordsOf(noteFetch(pes));
    model::forEachPe(pes.mask, [&](unsigned pe) {
      const Index index = historyOf((*pages)[pe], pes.block);
      std::swap(stamps[pe], histories_[index].stamps[pe]);
      noteSharing(index, &History::faults, access, 1U << pe);
    });
    explainFaults(cause, access, pes, *pages, stamps, *evicted, stall);
  });
}

UnitProfiler::Index UnitProfiler::chargeWriteBacks(const Cause& cause, Pes pes, Cycles stall) {
  const Index access = indexOf({cause.site, cause.region});
  accesses_[access].writes = true;
  accesses_[access].cost.writeBacks += pes.count();
  charge(accesses_[access].cost, pes, stall, &Block::writeBacks);
  enterGroup(*cause.group);
  return access;
}

void UnitProfiler::writeBack(const Cause& cause, PeSet set, Page page, Cycles stall) {
  const Pes pes(set);
  const Index access = chargeWriteBacks(cause, pes, stall);
  noteSharing(historyOf(page, pes.block), &History::writeBacks, access, pes.mask);
}

void UnitProfiler::writeBackEach(const Cause& cause, PeSet set, const PeWords* pages,
                                 Cycles stall) {
  if (set.first % blockSize != 0)
    return UnitProbe::writeBackEach(cause, set, pages, stall);
  const Pes pes(set);
  const Index access = chargeWriteBacks(cause, pes, stall);
  model::forEachPe(pes.mask, [&](unsigned pe) {
    noteSharing(historyOf((*pages)[pe], pes.block), &History::writeBacks, access, 1U << pe);
  });
}

void UnitProfiler::prefetch(const Cause& cause, PeSet set, Page page, Page /*evicted*/,
                            Cycles stall) {
  const Pes pes(set);
  const Index access = indexOf({cause.site, cause.region});
  const Index index = historyOf(page, pes.block);
  LineCost& line = accesses_[access].cost;
  line.prefetches += pes.count();
  line.unusedPrefetches += pes.count(); // Until they are used.
  line.bytesFetched += pageSize_ * pes.count();
  charge(line, pes, stall, &Block::prefetches);
  PeWords& stamps = histories_[index].stamps;
  stamps = wordsOf(model::select(model::flagsOf(pes.mask), noteFetch(pes), vectorOf(stamps)));
  prefetchedBy_.resize(histories_.size());
  model::forEachPe(pes.mask, [&](unsigned pe) { prefetchedBy_[index][pe] = access; });
}

void UnitProfiler::awaitPrefetch(const Cause& cause, PeSet set, Page page, Cycles stall) {
  const Pes pes(set);
  const Index access = indexOf({cause.site, cause.region});
  charge(accesses_[access].cost, pes, stall);
  const PeWords& prefetchers = prefetchedBy_[historyOf(page, pes.block)];
  model::forEachPe(pes.mask,
                   [&](unsigned pe) { --accesses_[prefetchers[pe]].cost.unusedPrefetches; });
}

void UnitProfiler::flush(PeSet set, Page page) {
  const Pes pes(set);
  const Index index = historyOf(page, pes.block);
  PeWords& stamps = histories_[index].stamps;
  stamps = wordsOf(vectorOf(stamps) | (model::flagsOf(pes.mask) & wasFlushed));
}

void UnitProfiler::bypass(const Cause& cause, PeSet set, model::Bypass kind, Bytes each,
                          Cycles stall) {
  const Pes pes(set);
  const Index index = indexOf({cause.site, cause.region});
  AccessCost& access = accesses_[index];
  if (kind == model::Bypass::Atomic)
    access.cost.globalAtomics += pes.count();
  else if (kind == model::Bypass::CopyIn || kind == model::Bypass::CopyOut)
    access.cost.bytesCopied += each * pes.count();
  if (kind == model::Bypass::CopyWait) {
    access.cost.copyWaits += pes.count();
    access.cost.copyWaitCycles += stall * pes.count();
  }
  access.writes |= kind != model::Bypass::CopyIn && kind != model::Bypass::CopyWait &&
                   kind != model::Bypass::Load;
  charge(access.cost, pes, stall);
}

void UnitProfiler::use(std::uint32_t site, std::uint32_t region, Bytes bytes) {
  const Index index = indexOf({site, region});
  accesses_[index].cost.bytesUsed += bytes;
}

void UnitProfiler::finish() {
  endGroup();
  if (!sampled_.empty())
    launch_.sample().offer(sampled_);
  sampled_.clear();
  launch_.collect(*this);
}

} // namespace mppasim::trace
