#include "device_sim/model/unit_clock.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace mppasim::model {

UnitClock::UnitClock(const config::Device& device, unsigned pes)
    : device_(&device), pes_(pes), pageOnLink_(timeOnLink(device.pageSize)),
      faultStall_(device.latencies.faultTrap + device.latencies.nocRoundTrip + pageOnLink_),
      prefetchStall_(device.latencies.dmaSetup), ownComputed_(pes),
      ownStalled_(std::max(std::size_t{pes}, std::tuple_size_v<PeFlags>)), lastArrival_(pes) {
  if (device.memorySystem != config::MemorySystem::Lines)
    return;
  // An instruction starts the fetch of a line, where a page needs the DMA.
  prefetchStall_ = device.costs.memory;
  if (device.cache.sharedSize != 0)
    shared_.emplace(device, pes);
}

void UnitClock::reset() {
  std::ranges::fill(lastArrival_, 0);
  phase_ = phaseStart_ = computing_ = copiesDoneAt_ = copiesHeldUntil_ = 0;
  in_ = out_ = {};
  counters_ = {};
  if (shared_)
    shared_->clear();
}

Cycles UnitClock::now(unsigned pe) const {
  return phaseStart_ + common_.computed + common_.stalled + ownComputed_[pe] + ownStalled_[pe];
}

Cycles UnitClock::timeOnLink(Bytes bytes) const {
  const Bytes perCycle = device_->bandwidths.linkPerCycle;
  // This runs for most work-groups, and a division takes as long as a small one.
  if (std::has_single_bit(perCycle))
    return (bytes + perCycle - 1) >> std::countr_zero(perCycle);
  return (bytes + perCycle - 1) / perCycle;
}

void UnitClock::miss(unsigned pe, Page line) {
  if (!shared_)
    return fault(pe);
  add(&Times::stalled, missStall(), pe);
  ++counters_.pageFaults;
  shared_->request(pe, line);
}

void UnitClock::serveFromSharedCache() {
  const std::span<const std::uint64_t> misses = shared_->endPhase();
  for (unsigned pe = 0; pe < pes_; ++pe) {
    add(&Times::stalled, misses[pe] * faultStall_, pe);
    in_.awaited += misses[pe] * device_->pageSize;
  }
}

Arrival UnitClock::startPrefetch(unsigned pe) {
  add(&Times::stalled, prefetchStall(), pe);
  ++counters_.prefetches;
  in_.background += device_->pageSize;
  // A PE's own prefetches arrive one after the other.
  Cycles& last = lastArrival_[pe];
  last = std::max(last, now(pe) + device_->latencies.nocRoundTrip) + pageOnLink_;
  return {last, phase_};
}

Cycles UnitClock::awaitPrefetch(unsigned pe, Arrival arrival) {
  if (arrival.phase == phase_) {
    in_.background -= device_->pageSize;
    in_.awaited += device_->pageSize;
  } else {
    in_.awaitsBacklog = true;
  }
  return waitUntil(pe, arrival.time);
}

Cycles UnitClock::startCopy(unsigned pe, Bytes size, Link& link) {
  add(&Times::stalled, device_->latencies.dmaSetup, pe);
  link.background += size;
  link.dmaFreeAt = std::max({link.dmaFreeAt, now(pe), copiesHeldUntil_}) + timeOnLink(size);
  const Cycles doneAt = link.dmaFreeAt + device_->latencies.nocRoundTrip;
  copiesDoneAt_ = std::max(copiesDoneAt_, doneAt);
  return doneAt;
}

Cycles UnitClock::waitForCopies(unsigned pe, Cycles doneAt) {
  // An uninitialised event must not hold the PE beyond the last real copy.
  return waitUntil(pe, std::min(doneAt, copiesDoneAt_));
}

Cycles UnitClock::waitUntil(unsigned pe, Cycles time) {
  const Cycles wait = time - std::min(time, now(pe));
  add(&Times::stalled, wait, pe);
  return wait;
}

Cycles UnitClock::carry(Link& link, Bytes& total) {
  const Bytes awaited = std::exchange(link.awaited, 0);
  const Bytes all = awaited + std::exchange(link.background, 0);
  const bool waitedFor = std::exchange(link.awaitsBacklog, false) || awaited != 0;
  if (all == 0)
    return waitedFor ? link.freeAt : 0;
  const Cycles start = std::max(link.freeAt, phaseStart_);
  link.freeAt = start + timeOnLink(all);
  total += all;
  if (awaited == all)
    return link.freeAt;
  return waitedFor ? start + timeOnLink(awaited) : 0;
}

void UnitClock::endPhase() {
  if (shared_) [[unlikely]]
    serveFromSharedCache();
  Cycles slowest = 0;
  Cycles computed = 0;
  if (std::exchange(uneven_, false)) {
    for (Cycles* stalled = ownStalled_.data(); Cycles & own : ownComputed_) {
      computed = std::max(computed, own);
      slowest = std::max(slowest, std::exchange(own, 0) + std::exchange(*stalled++, 0));
    }
  }
  const Times common = std::exchange(common_, {});
  const Cycles end = phaseStart_ + common.computed + common.stalled + slowest;
  const std::uint64_t faults = std::exchange(faults_, 0);
  const std::uint64_t writeBacks = std::exchange(writeBacks_, 0);
  counters_.pageFaults += faults;
  counters_.writeBacks += writeBacks;
  in_.awaited += faults * device_->pageSize;
  out_.awaited += writeBacks * device_->pageSize;

  phaseStart_ = std::max({end, carry(in_, counters_.bytesIn), carry(out_, counters_.bytesOut)});
  computing_ += common.computed + computed;
  ++phase_;
}

UnitCost UnitClock::cost(unsigned unit) const {
  return {unit, std::max({phaseStart_, in_.freeAt, out_.freeAt}), computing_};
}

} // namespace mppasim::model
