#include "device_sim/trace/record/unit_profiler.h"

#include "device_sim/model/unit_clock.h"
#include "device_sim/trace/record/launch_profiler.h"

#include <utility>

namespace mppasim::trace {

using model::Cause;
using model::Page;
using model::PeSet;

namespace {

constexpr std::size_t faultsPerOffer = 256;

} // namespace

/// Events are mostly for one PE, and not every host has an instruction that counts bits.
unsigned UnitProfiler::countOf(Mask mask) {
  return (mask & (mask - 1)) == 0 ? unsigned{mask != 0} : std::popcount(mask);
}

/// For a whole block, the loop becomes vector instructions.
[[gnu::always_inline]] inline void UnitProfiler::Pes::forEach(Mask mask, auto visit) {
  if (mask == std::numeric_limits<Mask>::max())
    for (unsigned pe = 0; pe < blockSize; ++pe)
      visit(pe);
  else
    for (; mask != 0; mask &= mask - 1)
      visit(static_cast<unsigned>(std::countr_zero(mask)));
}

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
  PeCost cost = block.ofEach;
  return cost += block.own[pe % blockSize];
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
  if (historyAt_[slot] == none) [[unlikely]] {
    historyAt_[slot] = static_cast<Index>(histories_.size());
    histories_.push_back({.slot = slot});
  }
  return historyAt_[slot];
}

inline void UnitProfiler::charge(LineCost& line, auto pes, Cycles stall,
                                 std::uint64_t PeCost::* count) {
  const auto add = [&](PeCost& cost) {
    cost.stallCycles += stall;
    if (count != nullptr)
      ++(cost.*count);
  };
  line.stallCycles += stall * pes.count;
  Block& block = blocks_[pes.block];
  if (pes.count == blockSize)
    add(block.ofEach);
  else
    pes.forEach(pes.mask, [&](unsigned pe) { add(block.own[pe]); });
}

[[gnu::always_inline]] inline void UnitProfiler::noteFetch(History& history, auto pes) {
  PerPe& fetches = blocks_[pes.block].fetches;
  pes.forEach(pes.mask, [&](unsigned pe) { ++fetches[pe]; });
  if (pes.count == blockSize)
    history.fetchedAt = fetches;
  else
    pes.forEach(pes.mask, [&](unsigned pe) { history.fetchedAt[pe] = fetches[pe]; });
  history.held |= pes.mask;
  history.flushed &= ~pes.mask;
}

/// A PE that cycles through more pages than it holds fetches each once a round, so the distance
/// between two fetches of a page is the size of its working set.
inline void UnitProfiler::countNearFaults(LineCost& line, const History& history, auto pes,
                                          Mask mask) const {
  const PerPe& fetches = blocks_[pes.block].fetches;
  const std::uint32_t farthest = 2 * pagesPerPe_;
  std::uint32_t faults = 0;
  std::uint32_t distances = 0;
  pes.forEach(mask, [&](unsigned pe) {
    const std::uint32_t distance = fetches[pe] + 1 - history.fetchedAt[pe];
    faults += distance <= farthest ? 1 : 0;
    distances += distance <= farthest ? distance : 0;
  });
  line.nearFaults += faults;
  line.nearDistance += distances;
}

[[gnu::always_inline]] inline void UnitProfiler::countSequentialFaults(LineCost& line, Page page,
                                                                       auto pes, Mask mask) const {
  const Index previous = historyAt_[(page - 1) * blockCount_ + pes.block];
  if (previous == none)
    return;
  const History& history = histories_[previous];
  pes.forEach(mask & history.held, [&](unsigned pe) {
    line.sequentialFaults += blocks_[pes.block].fetches[pe] - history.fetchedAt[pe] < pagesPerPe_;
  });
}

void UnitProfiler::sample(const Cause& cause, auto pes, const History& history, Page page,
                          Page evicted) {
  const std::uint32_t highestRank = launch_.sample().highestRank();
  const auto chunk = static_cast<std::uint16_t>(chunk_);
  pes.forEach(pes.mask, [&](unsigned lane) {
    const auto pe = static_cast<std::uint16_t>(pes.block * blockSize + lane);
    const std::uint32_t rank = FaultSample::rankOf(blocks_[pes.block].fetches[lane], chunk, pe);
    if (rank > highestRank)
      return;
    FaultKind kind = FaultKind::FirstTouch;
    if ((history.held >> lane & 1) != 0)
      kind = (history.flushed >> lane & 1) != 0 ? FaultKind::AfterBarrier : FaultKind::Capacity;
    sampled_.push_back({rank, chunk, pe, clock_->now(pe - clock_->firstPe()), *cause.group,
                        cause.itemOnPe0 + pe, cause.site, cause.region, page, evicted, kind});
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
                                                             Index access, auto pes) {
  History& history = histories_[index];
  if ((history.faults.pes | history.writeBacks.pes) == 0)
    usedByGroup_.push_back(index);
  Sharing& sharing = history.*kind;
  if (sharing.pes == 0 ||
      (sharing.access != access && accesses_[access].access < accesses_[sharing.access].access))
    sharing.access = access;
  sharing.pes |= pes.mask;
  sharing.events += pes.count;
}

/// Of the events on a page, one PE's part was needed; the rest came of sharing it.
void UnitProfiler::endGroup() {
  const auto settle = [&](Sharing& sharing, std::uint64_t LineCost::* count) {
    if ((sharing.pes & (sharing.pes - 1)) != 0) {
      const unsigned pes = countOf(sharing.pes);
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

[[gnu::always_inline]] inline void UnitProfiler::noteFault(const Cause& cause, Index access,
                                                           LineCost& line, auto pes, Page page,
                                                           Page evicted, Cycles stall) {
  const Index index = historyOf(page, pes.block);
  History& history = histories_[index];

  if (const Mask firstTouch = pes.mask & ~history.held) {
    line.firstTouchFaults += pes.countIn(firstTouch);
    countSequentialFaults(line, page, pes, firstTouch);
  }
  if (const Mask capacity = pes.mask & history.held & ~history.flushed) {
    line.capacityFaults += pes.countIn(capacity);
    countNearFaults(line, history, pes, capacity);
  }
  if (const Mask afterBarrier = pes.mask & history.flushed)
    line.barrierFaults += pes.countIn(afterBarrier);
  line.bytesFetched += pageSize_ * pes.count;
  std::uint32_t repeats = 0;
  pes.forEach(pes.mask,
              [&, &latest = latestFaults_[access * blockCount_ + pes.block]](unsigned pe) {
                repeats += std::exchange(latest[pe], page) == page ? 1 : 0;
              });
  line.repeatFaults += repeats;

  if (samples_)
    sample(cause, pes, history, page, evicted);
  charge(line, pes, stall, &PeCost::faults);
  noteFetch(history, pes);
  noteSharing(index, &History::faults, access, pes);
}

void UnitProfiler::fault(const Cause& cause, PeSet set, Page page, Page evicted, Cycles stall) {
  const Index access = indexOf({cause.site, cause.region});
  LineCost& line = accesses_[access].cost;
  enterGroup(*cause.group);
  if ((set.mask & (set.mask - 1)) == 0)
    noteFault(cause, access, line, OnePe(set.first + std::countr_zero(set.mask)), page, evicted,
              stall);
  else
    noteFault(cause, access, line, Pes(set), page, evicted, stall);
}

void UnitProfiler::faultEach(const Cause& cause, PeSet set, const model::PeWords* pages,
                             const model::PeWords* evicted, Cycles stall) {
  const Index access = indexOf({cause.site, cause.region});
  enterGroup(*cause.group);
  LineCost line = accesses_[access].cost; // A copy can stay in registers.
  for (; set.mask != 0; set.mask &= set.mask - 1) {
    const unsigned index = std::countr_zero(set.mask);
    noteFault(cause, access, line, OnePe(set.first + index), (*pages)[index], (*evicted)[index],
              stall);
  }
  accesses_[access].cost = line;
}

void UnitProfiler::writeBack(const Cause& cause, PeSet set, Page page, Cycles stall) {
  const Pes pes(set);
  const Index access = indexOf({cause.site, cause.region});
  accesses_[access].writes = true;
  accesses_[access].cost.writeBacks += pes.count;
  charge(accesses_[access].cost, pes, stall, &PeCost::writeBacks);
  enterGroup(*cause.group);
  noteSharing(historyOf(page, pes.block), &History::writeBacks, access, pes);
}

void UnitProfiler::prefetch(const Cause& cause, PeSet set, Page page, Page /*evicted*/,
                            Cycles stall) {
  const Pes pes(set);
  const Index access = indexOf({cause.site, cause.region});
  const Index index = historyOf(page, pes.block);
  LineCost& line = accesses_[access].cost;
  line.prefetches += pes.count;
  line.unusedPrefetches += pes.count; // Until they are used.
  line.bytesFetched += pageSize_ * pes.count;
  charge(line, pes, stall, &PeCost::prefetches);
  noteFetch(histories_[index], pes);
  prefetchedBy_.resize(histories_.size());
  pes.forEach(pes.mask, [&](unsigned pe) { prefetchedBy_[index][pe] = access; });
}

void UnitProfiler::awaitPrefetch(const Cause& cause, PeSet set, Page page, Cycles stall) {
  const Pes pes(set);
  const Index access = indexOf({cause.site, cause.region});
  charge(accesses_[access].cost, pes, stall);
  const PerPe& prefetchers = prefetchedBy_[historyOf(page, pes.block)];
  pes.forEach(pes.mask, [&](unsigned pe) { --accesses_[prefetchers[pe]].cost.unusedPrefetches; });
}

void UnitProfiler::flush(PeSet set, Page page) {
  const Pes pes(set);
  const Index index = historyOf(page, pes.block);
  histories_[index].flushed |= pes.mask;
}

void UnitProfiler::bypass(const Cause& cause, PeSet set, model::Bypass kind, Bytes each,
                          Cycles stall) {
  const Pes pes(set);
  const Index index = indexOf({cause.site, cause.region});
  AccessCost& access = accesses_[index];
  if (kind == model::Bypass::Atomic)
    access.cost.globalAtomics += pes.count;
  else if (kind == model::Bypass::CopyIn || kind == model::Bypass::CopyOut)
    access.cost.bytesCopied += each * pes.count;
  if (kind == model::Bypass::CopyWait) {
    access.cost.copyWaits += pes.count;
    access.cost.copyWaitCycles += stall * pes.count;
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
