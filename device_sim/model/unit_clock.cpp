#include "device_sim/model/unit_clock.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace mppasim::model {

UnitClock::UnitClock(const config::Device& device, const UnitLayout& layout)
    : device_(&device), layout_(layout), pageShift_(std::countr_zero(device.pageSize)),
      hasOuterLevels_(config::hasOuterLevels(device)), pageOnLink_(timeOnLink(device.pageSize)),
      faultStall_(device.latencies.faultTrap + device.latencies.nocRoundTrip + pageOnLink_),
      missStall_(faultStall_), writeBackStall_(pageOnLink_),
      ownComputed_((std::size_t{layout.pes} + pesInMask - 1) / pesInMask * pesInMask),
      ownStalled_(ownComputed_.size()), lastArrival_(layout.pes),
      stalledBefore_(layout.sumsStalls ? layout.pes : 0) {
  const bool hasLines = device.memorySystem == config::MemorySystem::Lines;
  // An instruction starts the fetch of a line, where a page needs the DMA.
  prefetchStall_ = hasLines ? device.costs.memory : device.latencies.dmaSetup;
  if (hasOuterLevels_ || device.local.banks.count != 0)
    outer_.emplace(device, layout.pes * layout.groupsAtOnce);
  if (outer_ && layout.pes > 1 && WaveRequests::suit(device))
    waves_.emplace(*outer_);
  if (device.local.banks.count != 0)
    bitsWithinPlace_ = std::min<unsigned>(pageShift_, std::countr_zero(device.local.interleave));
  const auto lagAt = [&](const config::Banks& banks) {
    return banks.count == 0 ? 0
                            : banks.storeCycles - std::min(banks.storeCycles, device.costs.memory);
  };
  localStoreLag_ = lagAt(device.local.banks);
  if (hasOuterLevels_) {
    storeLag_ = lagAt((device.level2.size != 0 ? device.level2 : device.level3).banks);
    missStall_ = (hasLines ? 0 : device.latencies.faultTrap) + outer_->nearestLatency();
    writeBackStall_ = outer_->keepsWrites() ? 0 : pageOnLink_;
  }
  if (layout.groupsAtOnce > 1)
    endsOfPes_.resize(layout.groupsAtOnce);
}

void UnitClock::reset() {
  startTimeAgain();
  counters_ = {};
  ddrPadding_ = mostComputing_ = firstPe_ = 0;
  std::ranges::fill(endsOfPes_, 0);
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

void UnitClock::evictDirty(unsigned pe, Page page) {
  if (isLocal(page))
    return accessLocal(pe, offsetOfLocal(page), {.isWrite = true});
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

inline void UnitClock::stallTogether(PeMask pes, Cycles cycles) {
  if (pes == (PeMask{1} << layout_.pes) - 1) {
    common_.stalled += cycles;
  } else if (std::has_single_bit(pes)) {
    stall(std::countr_zero(pes), cycles);
  } else if (cycles != 0) {
    uneven_ = true;
    addEach(ownStalled_.data(), widened(flagsOf(pes) & static_cast<std::uint32_t>(cycles)));
  }
}

inline bool UnitClock::requestAsWave(PeMask pes, Request request) {
  if (!waves_ || !waves_->takesMore())
    return false;
  request.time = waves_->isEmpty() ? phaseStart_ : waves_->origin();
  const Cycles common = phaseStart_ - request.time + common_.computed + common_.stalled;
  PeCycles times = PeCycles{} + common;
  if (uneven_)
    times += cyclesAt(ownComputed_.data()) + cyclesAt(ownStalled_.data());
  if (__builtin_reduce_or(times) >= WaveRequests::longestPhase)
    return false;
  waves_->add(pes, request, __builtin_convertvector(times, PeVector));
  return true;
}

inline void UnitClock::requestTogether(PeMask pes, const Request& request) {
  if (!requestAsWave(pes, request))
    for (; pes != 0; pes &= pes - 1)
      this->request(std::countr_zero(pes), request);
}

void UnitClock::missTogether(PeMask pes, Page page) {
  if (isLocal(page))
    return accessTogether(pes, Bytes{page} << pageShift_, {});
  stallTogether(pes, missStall_);
  (hasOuterLevels_ ? counters_.pageFaults : faults_) += std::popcount(pes);
  if (hasOuterLevels_)
    requestTogether(pes, {.place = page, .kind = Request::Kind::Read});
}

void UnitClock::accessTogether(PeMask pes, Bytes address, DirectAccess access) {
  const auto page = static_cast<Page>(address >> pageShift_);
  const bool isGlobal = !isLocal(page);
  if (isGlobal ? !hasOuterLevels_ : device_->local.banks.count == 0) {
    for (; pes != 0; pes &= pes - 1)
      accessDirectly(std::countr_zero(pes), address, access);
    return;
  }
  const Cycles cycles = isGlobal ? directStall(access) : localStall(access);
  const Bytes offset = address - (Bytes{layout_.firstLocalPage} << pageShift_);
  if (!access.isWrite)
    stallTogether(pes, cycles);
  requestTogether(
      pes,
      isGlobal
          ? requestFor(page, access, access.isWrite ? Request::Kind::Write : Request::Kind::Read)
          : requestFor(firstPe_ * layout_.localMemory + offset, access, Request::Kind::Local));
  if (access.isWrite)
    stallTogether(pes, cycles);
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
  const bool hasWaves = waves_ && !waves_->isEmpty();
  if (!hasWaves && !outer_->hasRequests())
    return;
  if (waves_)
    waves_->serve(std::span(ownStalled_).first<pesInMask>());
  const DdrTraffic traffic =
      outer_->hasRequests() ? outer_->serve(ownStalled_) : outer_->takeTrafficOfBlocks();
  uneven_ = hasUsedOuter_ = true;
  in_.awaited += traffic.in;
  out_.awaited += traffic.out;
  ddrPadding_ += traffic.padding;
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
  if (outer_ && layout_.groupsAtOnce == 1) [[unlikely]]
    serveRequests();
  for (unsigned pe = 0; pe < stalledBefore_.size(); ++pe)
    stalledBefore_[pe] = stalledSoFar(pe);
  const auto [computed, slowest] =
      std::exchange(uneven_, false) ? takeOwnTimes() : std::pair<Cycles, Cycles>();
  const Times common = std::exchange(common_, {});
  const Cycles end = phaseStart_ + std::max(common.computed + common.stalled + slowest, least);
  const std::uint64_t faults = std::exchange(faults_, 0);
  const std::uint64_t writeBacks = std::exchange(writeBacks_, 0);
  counters_.pageFaults += faults;
  counters_.writeBacks += writeBacks;
  in_.awaited += faults * device_->pageSize;
  out_.awaited += writeBacks * device_->pageSize;
  ddrPadding_ += (faults + writeBacks) * burstPadding(*device_, device_->pageSize);

  phaseStart_ = std::max({end, carry(in_, counters_.bytesIn), carry(out_, counters_.bytesOut)});
  computing_ += common.computed + computed;
  ++phase_;
}

void UnitClock::startNextPe() {
  endsOfPes_[firstPe_++] = cost(0).total;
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
