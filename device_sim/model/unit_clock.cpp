#include "device_sim/model/unit_clock.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace mppasim::model {

UnitClock::UnitClock(const config::Device& device, const UnitLayout& layout)
    : device_(&device), layout_(layout), pageShift_(std::countr_zero(device.pageSize)),
      hasOuterLevels_(config::hasOuterLevels(device)), pageOnLink_(timeOnLink(device.pageSize)),
      faultStall_(device.latencies.faultTrap + device.latencies.nocRoundTrip + pageOnLink_),
      writeBackStall_(pageOnLink_),
      ownComputed_((std::size_t{layout.pes} + pesInMask - 1) / pesInMask * pesInMask),
      ownStalled_(ownComputed_.size()), lastArrival_(layout.pes),
      stalledBefore_(layout.sumsStalls ? layout.pes : 0) {
  const bool hasLines = device.memorySystem == config::MemorySystem::Lines;
  // An instruction starts the fetch of a line, where a page needs the DMA.
  prefetchStall_ = hasLines ? device.costs.memory : device.latencies.dmaSetup;
  if (hasOuterLevels_ || device.local.banks.count != 0)
    outer_.emplace(device, layout.pes * layout.groupsAtOnce);
  if (outer_ && layout.pes > 1 && WaveRequests::suit(device))
    waves_.emplace(device, *outer_);
  const auto lagAt = [&](const config::Banks& banks) {
    return banks.count == 0 ? 0
                            : banks.storeCycles - std::min(banks.storeCycles, device.costs.memory);
  };
  localStoreLag_ = lagAt(device.local.banks);
  Fare miss{.stall = faultStall_,
            .traffic = {.in = device.pageSize, .padding = burstPadding(device, device.pageSize)}};
  if (hasOuterLevels_) {
    storeLag_ = lagAt((device.level2.size != 0 ? device.level2 : device.level3).banks);
    writeBackStall_ = outer_->keepsWrites() ? 0 : pageOnLink_;
    miss = fareOf({}, false);
    miss.stall += hasLines ? 0 : device.latencies.faultTrap;
  }
  miss.faults = 1;
  faresOfMisses_ = {miss, fareOf({}, true)};
  moveToPe(0);
  if (layout.groupsAtOnce > 1)
    endsOfPes_.resize(layout.groupsAtOnce);
}

void UnitClock::reset() {
  startTimeAgain();
  counters_ = {};
  ddrPadding_ = mostComputing_ = 0;
  moveToPe(0);
  std::ranges::fill(endsOfPes_, 0);
}

void UnitClock::moveToPe(unsigned pe) {
  firstPe_ = pe;
  localOrigin_ = (Bytes{layout_.firstLocalPage} << pageShift_) - pe * layout_.localMemory;
}

void UnitClock::startTimeAgain() {
  std::ranges::fill(lastArrival_, 0);
  phase_ = phaseStart_ = computing_ = copiesDoneAt_ = copiesHeldUntil_ = 0;
  in_ = out_ = {};
}

Cycles UnitClock::timeOnLink(Bytes bytes) const {
  const Bytes perCycle = device_->bandwidths.linkPerCycle;
  // This runs for most work-groups, and a division takes as long as a small one.
  if (std::has_single_bit(perCycle))
    return (bytes + perCycle - 1) >> std::countr_zero(perCycle);
  return (bytes + perCycle - 1) / perCycle;
}

Fare UnitClock::fareOf(DirectAccess access, bool isLocal) const {
  Fare fare{.stallsFirst = !access.isWrite, .isLocal = isLocal};
  Request request{.size = static_cast<std::uint16_t>(access.size),
                  .stores = static_cast<std::uint8_t>(access.isWrite ? access.instructions : 0),
                  .kind = access.isWrite ? Request::Kind::Write : Request::Kind::Read};
  if (isLocal) {
    fare.stall = device_->local.latency;
    fare.bitsInStripe = std::countr_zero(device_->local.interleave);
    request.kind = Request::Kind::Local;
    if (device_->local.banks.count != 0)
      fare.request = request;
  } else if (hasOuterLevels_) {
    fare.stall = outer_->nearestLatency();
    fare.bitsInPlace = pageShift_;
    fare.bitsInStripe = outer_->nearestShift();
    fare.request = request;
  } else {
    fare.stall = device_->latencies.nocRoundTrip + timeOnLink(access.size);
    // No PE waits for a store, but the phase lasts until the link has taken it.
    (access.isWrite ? fare.traffic.out : fare.traffic.in) = access.size;
    fare.traffic.padding = burstPadding(*device_, access.size, access.instructions);
  }
  if (access.isWrite)
    fare.stall = (access.instructions - 1) * (isLocal ? localStoreLag_ : storeLag_);
  if (waves_ && fare.request)
    fare.traits = waves_->traitsOf(request);
  return fare;
}

void UnitClock::evictDirty(unsigned pe, Page page) {
  if (isLocal(page))
    return pay(pe, fareOf({.isWrite = true}, true), Bytes{page} << pageShift_);
  if (!hasOuterLevels_)
    return writeBack(pe);
  request(pe, {.place = page, .kind = Request::Kind::Write});
  stall(pe, writeBackStall_);
  ++counters_.writeBacks;
}

Arrival UnitClock::prefetchBlock(unsigned pe, Page page, Prefetcher prefetcher) {
  if (!hasOuterLevels_)
    return startPrefetch(pe, prefetcher);
  stall(pe, prefetchStall(prefetcher));
  ++counters_.prefetches;
  request(pe, {.place = page, .kind = Request::Kind::Prefetch});
  return {now(pe) + outer_->nearestLatency(), phase_};
}

Cycles UnitClock::awaitBlock(unsigned pe, Page page, Arrival arrival) {
  if (!hasOuterLevels_)
    return awaitPrefetch(pe, arrival);
  const Cycles wait = waitUntil(pe, arrival.time);
  request(pe, {.place = page, .kind = Request::Kind::Await});
  return wait;
}

void UnitClock::flushPrivateLevels() {
  if (hasOuterLevels_ && outer_->hasPrivateLevels())
    for (unsigned pe = 0; pe < layout_.pes; ++pe)
      request(pe, {.kind = Request::Kind::Flush});
}

Arrival UnitClock::startPrefetch(unsigned pe, Prefetcher prefetcher) {
  stall(pe, prefetchStall(prefetcher));
  ddrPadding_ += burstPadding(*device_, device_->pageSize);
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

Cycles UnitClock::startCopy(unsigned pe, Bytes size, std::uint64_t pieces, Link& link) {
  ddrPadding_ += burstPadding(*device_, size, pieces);
  stall(pe, device_->latencies.dmaSetup);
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
  stall(pe, wait);
  return wait;
}

inline Cycles UnitClock::carry(Link& link, Bytes& total) {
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

void UnitClock::meet(std::span<const unsigned> pes) {
  if (!uneven_)
    return;
  Cycles computed = 0;
  Cycles slowest = 0;
  for (const unsigned pe : pes) {
    computed = std::max(computed, ownComputed_[pe]);
    slowest = std::max(slowest, ownComputed_[pe] + ownStalled_[pe]);
  }
  for (const unsigned pe : pes) {
    if (!stalledBefore_.empty()) // Waiting for the others is no stall of its own.
      stalledBefore_[pe] += ownStalled_[pe] - (slowest - computed);
    ownComputed_[pe] = computed;
    ownStalled_[pe] = slowest - computed;
  }
}

void UnitClock::serveRequests() {
  if (waves_ && !waves_->isEmpty() && waves_->serve()) {
    uneven_ = true;
    addEach(ownStalled_.data(), widened(waves_->takeWaits()));
    carryForOuter(outer_->takeTrafficOfBlocks());
  } else if (mustServeQueues()) {
    uneven_ = true;
    carryForOuter(outer_->serve(ownStalled_));
    if (waves_)
      waves_->noteQueuedPhase();
  }
}

std::pair<Cycles, Cycles> UnitClock::takeOwnTimes() {
  return host::withBestVectors([this] {
    std::pair<Cycles, Cycles> most;
    for (std::size_t pe = 0; pe < ownComputed_.size(); pe += pesInMask) {
      const PeCycles computed = takeCycles(&ownComputed_[pe]);
      const PeCycles total = computed + takeCycles(&ownStalled_[pe]);
      most = {std::max<Cycles>(most.first, __builtin_reduce_max(computed)),
              std::max<Cycles>(most.second, __builtin_reduce_max(total))};
    }
    return most;
  });
}

void UnitClock::endPhase(Cycles least) {
  if (outer_) [[unlikely]]
    serveRequests();
  for (unsigned pe = 0; pe < stalledBefore_.size(); ++pe)
    stalledBefore_[pe] = stalledSoFar(pe);
  const auto [computed, slowest] =
      std::exchange(uneven_, false) ? takeOwnTimes() : std::pair<Cycles, Cycles>();
  const std::uint64_t faults = std::exchange(faults_, 0);
  const std::uint64_t writeBacks = std::exchange(writeBacks_, 0);
  counters_.pageFaults += faults;
  counters_.writeBacks += writeBacks;
  in_.awaited += faults * device_->pageSize;
  out_.awaited += writeBacks * device_->pageSize;
  ddrPadding_ += (faults + writeBacks) * burstPadding(*device_, device_->pageSize);
  closePhase(computed, slowest, least);
}

void UnitClock::closePhase(Cycles computed, Cycles slowest, Cycles least) {
  const Times common = std::exchange(common_, {});
  const Cycles end = phaseStart_ + std::max(common.computed + common.stalled + slowest, least);
  phaseStart_ = std::max({end, carry(in_, counters_.bytesIn), carry(out_, counters_.bytesOut)});
  computing_ += common.computed + computed;
  ++phase_;
}

void UnitClock::startNextPe() {
  endsOfPes_[firstPe_] = cost(0).total;
  moveToPe(firstPe_ + 1);
  mostComputing_ = std::max(mostComputing_, computing_);
  startTimeAgain();
}

void UnitClock::joinPes() {
  startNextPe();
  if (outer_) {
    hasUsedOuter_ = true;
    const DdrTraffic traffic = outer_->serve(endsOfPes_);
    counters_.bytesIn += traffic.in;
    counters_.bytesOut += traffic.out;
    ddrPadding_ += traffic.padding;
  }
  phaseStart_ = std::ranges::max(endsOfPes_);
  computing_ = mostComputing_;
  in_.freeAt = timeOnLink(counters_.bytesIn);
  out_.freeAt = timeOnLink(counters_.bytesOut);
}

void UnitClock::finish() {
  if (layout_.groupsAtOnce > 1)
    joinPes();
  if (!std::exchange(hasUsedOuter_, false))
    return;
  const DdrTraffic traffic = outer_->drain();
  in_.background = traffic.in;
  out_.background = traffic.out;
  ddrPadding_ += traffic.padding;
  carry(in_, counters_.bytesIn);
  carry(out_, counters_.bytesOut);
}

UnitCost UnitClock::cost(unsigned unit) const {
  return {unit, std::max({phaseStart_, in_.freeAt, out_.freeAt}), computing_,
          std::max(firstPe_, 1U), ddrPadding_};
}

} // namespace mppasim::model
