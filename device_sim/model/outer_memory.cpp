#include "device_sim/model/outer_memory.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace mppasim::model {

using config::Scope;
using config::WritePolicy;

OuterMemory::OuterMemory(const config::Device& device, unsigned pes)
    : device_(&device), localBanks_(device.local.banks), localInterleave_(device.local.interleave),
      queues_(pes), tournament_(2 * std::size_t{std::bit_ceil(pes)}) {
  for (const config::Level& level : config::outerLevels(device)) {
    const Cache cache{{level.size / level.blockSize, level.ways, level.replacement},
                      BankQueues(level.banks)};
    levels_.push_back({level,
                       static_cast<unsigned>(std::countr_zero(level.blockSize / device.pageSize)),
                       std::vector(level.scope == Scope::Pe ? pes : 1, cache)});
    // A PE that faults on a page has been through the trap already.
    const bool hasLines = device.memorySystem == config::MemorySystem::Lines;
    const Bytes perCycle = device.bandwidths.linkPerCycle;
    timeToFetch_ = (hasLines ? device.latencies.faultTrap : 0) + device.latencies.nocRoundTrip +
                   (level.blockSize + perCycle - 1) / perCycle;
  }
}

bool OuterMemory::keepsWrites() const {
  return std::ranges::any_of(
      levels_, [](const Level& level) { return level.description.writes == WritePolicy::Back; });
}

bool OuterMemory::hasPrivateLevels() const {
  return std::ranges::any_of(
      levels_, [](const Level& level) { return level.description.scope == Scope::Pe; });
}

bool OuterMemory::makeRoom(Queue& queue) {
  hasRequests_ = true;
  const auto length = static_cast<std::size_t>(queue.end - queue.next);
  if (length == mostRequests)
    return false;
  constexpr std::size_t shortest = 64;
  if (length == queue.storage.size())
    queue.storage.resize(std::max(2 * length, shortest));
  queue.next = queue.storage.data();
  queue.end = queue.storage.data() + length;
  queue.limit = queue.storage.data() + queue.storage.size();
  return true;
}

[[gnu::always_inline]] inline Cycles
OuterMemory::BankQueues::take(std::uint32_t stripe, Cycles time, Bytes size, unsigned stores) {
  Cycles* freeAt = bankOf(stripe);
  if (freeAt == nullptr)
    return time;
  const Cycles start = std::max(time, *freeAt);
  *freeAt = start + holdOf(size, stores);
  return start;
}

OuterMemory::Frame& OuterMemory::hold(std::size_t depth, const Transfer& transfer, Cycles time,
                                      bool fetches) {
  Level& level = levels_[depth];
  CacheSets<Frame>& sets = level.cacheOf(transfer.pe).sets;
  const std::uint32_t block = transfer.page >> level.shift;
  const std::span<Frame> set = sets[sets.indexOf(block)];
  if (Frame* frame = CacheSets<Frame>::find(set, block))
    return sets.use(set, *frame);
  Frame& frame = sets.makeRoom(set);
  fill(depth, transfer.pe, frame, block, time, fetches);
  return frame;
}

OuterMemory::Frame& OuterMemory::useBlock(const Request& request) {
  return hold(0, {0, request.place, sizeOf(request)}, 0, routeOf(request).fetches);
}

void OuterMemory::fill(std::size_t depth, unsigned pe, Frame& frame, std::uint32_t block,
                       Cycles time, bool fetches) {
  evict(depth, pe, frame, time);
  frame.block = block;
  if (!fetches)
    return;
  const Level& level = levels_[depth];
  const Bytes size = level.description.blockSize;
  if (const std::size_t next = depth + 1; next < levels_.size()) {
    frame.readyAt =
        read(next, {pe, block << level.shift, size}, time + levels_[next].description.latency);
    return;
  }
  queues_[pe].traffic.in += size;
  queues_[pe].traffic.padding += burstPadding(*device_, size);
  frame.readyAt = time + timeToFetch_;
}

void OuterMemory::evict(std::size_t depth, unsigned pe, Frame& frame, Cycles time) {
  const Level& level = levels_[depth];
  if (const Frame leaving = std::exchange(frame, {}); leaving.isDirty)
    write(depth + 1, {pe, leaving.block << level.shift, level.description.blockSize}, time);
}

void OuterMemory::empty(std::size_t depth, unsigned pe, Cycles time) {
  CacheSets<Frame>& sets = levels_[depth].cacheOf(pe).sets;
  for (Frame& frame : sets.all())
    if (!CacheSets<Frame>::isEmpty(frame))
      evict(depth, pe, frame, time);
  sets.restartDraws();
}

Cycles OuterMemory::read(std::size_t depth, const Transfer& transfer, Cycles time) {
  Level& level = levels_[depth];
  time =
      level.cacheOf(transfer.pe).banks.take(transfer.page >> level.shift, time, transfer.size, 0);
  return std::max(time, hold(depth, transfer, time, true).readyAt);
}

Cycles OuterMemory::write(std::size_t depth, const Transfer& transfer, Cycles time) {
  for (; depth < levels_.size(); ++depth) {
    Level& level = levels_[depth];
    time = level.cacheOf(transfer.pe)
               .banks.take(transfer.page >> level.shift, time, transfer.size, transfer.stores);
    if (level.description.writes == WritePolicy::Back) {
      hold(depth, transfer, time, transfer.size < level.description.blockSize).isDirty = true;
      return time;
    }
  }
  DdrTraffic& traffic = queues_[transfer.pe].traffic;
  traffic.out += transfer.size;
  traffic.padding += burstPadding(*device_, transfer.size, std::max(transfer.stores, 1U));
  return time;
}

Cycles OuterMemory::await(const Transfer& transfer, Cycles time) {
  CacheSets<Frame>& sets = levels_.front().cacheOf(transfer.pe).sets;
  const std::uint32_t block = transfer.page >> levels_.front().shift;
  const Frame* frame = CacheSets<Frame>::find(sets[sets.indexOf(block)], block);
  return frame == nullptr ? time : std::max(time, frame->readyAt);
}

[[gnu::always_inline]] inline Cycles OuterMemory::serveOne(unsigned pe, const Request& request,
                                                           Cycles time) {
  const Bytes size = sizeOf(request);
  if (request.kind == Request::Kind::Local)
    return localBanks_.take(localInterleave_.quotientOf(request.place), time, size, request.stores);

  // Most requests are for the newest block of a set. The host can't predict whether the next one is
  // a read or a write, so this does what `read` and `write` would without a branch on that.
  Level& level = levels_.front();
  Cache& cache = level.cacheOf(pe);
  const std::uint32_t block = request.place >> level.shift;
  Frame& newest = cache.sets[cache.sets.indexOf(block)].front();
  const Request::Kind lastUsual =
      level.description.writes == WritePolicy::Back ? Request::Kind::Write : Request::Kind::Read;
  if (newest.block != block || request.kind > lastUsual) [[unlikely]]
    return serveRare(request.kind, {pe, request.place, size, request.stores}, time);
  const bool isWrite = request.kind == Request::Kind::Write;
  newest.isDirty |= isWrite;
  return std::max(cache.banks.take(block, time, size, request.stores),
                  newest.readyAt * Cycles{!isWrite});
}

Cycles OuterMemory::serveRare(Request::Kind kind, const Transfer& transfer, Cycles time) {
  switch (kind) {
  case Request::Kind::Read: return read(0, transfer, time);
  case Request::Kind::Write: return write(0, transfer, time);
  case Request::Kind::Prefetch: read(0, transfer, time + nearestLatency()); break;
  case Request::Kind::Await: return await(transfer, time);
  case Request::Kind::Local: break;
  case Request::Kind::Flush:
    for (std::size_t depth = 0; depth < levels_.size(); ++depth)
      if (levels_[depth].description.scope == Scope::Pe)
        empty(depth, transfer.pe, time);
    break;
  }
  return time;
}

/// Merges the queues with a tournament tree. A leaf holds the time of its PE's next request and,
/// in the low bits, the PE. Any other node holds the lesser of its children.
void OuterMemory::serveInOrder() {
  constexpr unsigned bitsOfPe = 8;
  constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t* const tree = tournament_.data();
  const std::size_t leaves = tournament_.size() / 2;
  const auto enterNext = [&](unsigned pe) {
    const Queue& queue = queues_[pe];
    std::uint64_t key =
        queue.next == queue.end ? none : (queue.next->time + queue.waited) << bitsOfPe | pe;
    for (std::size_t node = leaves + pe; node > 1; node /= 2) {
      tree[node] = key;
      key = std::min(key, tree[node ^ 1]);
    }
    return key;
  };

  std::ranges::fill(tournament_, none);
  std::uint64_t first = none;
  for (unsigned pe = 0; pe < queues_.size(); ++pe)
    first = enterNext(pe);
  while (first != none) {
    const unsigned pe = first & ((1U << bitsOfPe) - 1);
    const Cycles time = first >> bitsOfPe;
    Queue& queue = queues_[pe];
    queue.waited += serveOne(pe, *queue.next, time) - time;
    if (++queue.next - queue.storage.data() == mostRequests / 2) [[unlikely]] {
      queue.waitedAtHalf = queue.waited;
      queue.trafficAtHalf = queue.traffic;
    }
    first = enterNext(pe);
  }
}

DdrTraffic OuterMemory::serve(std::span<Cycles> stalls) {
  hasRequests_ = false;
  serveInOrder();
  for (auto stall = stalls.begin(); Queue & queue : queues_) {
    if (const __uint128_t skipped = std::exchange(queue.skipped, 0)) {
      const auto extend = [&](std::uint64_t& total, std::uint64_t atHalf) {
        total += static_cast<std::uint64_t>((total - atHalf) * skipped / (mostRequests / 2));
      };
      extend(queue.waited, queue.waitedAtHalf);
      for (const auto part : {&DdrTraffic::in, &DdrTraffic::out, &DdrTraffic::padding})
        extend(queue.traffic.*part, queue.trafficAtHalf.*part);
    }
    *stall++ += std::exchange(queue.waited, 0);
    queue.next = queue.end = queue.limit = nullptr;
  }
  return takeTraffic();
}

DdrTraffic OuterMemory::drain() {
  for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
    for (unsigned pe = 0; pe < levels_[depth].caches.size(); ++pe) {
      empty(depth, pe, 0);
      levels_[depth].caches[pe].banks.reset();
    }
  }
  localBanks_.reset();
  return takeTraffic();
}

DdrTraffic OuterMemory::takeTraffic() {
  DdrTraffic sum;
  for (Queue& queue : queues_) {
    const DdrTraffic own = std::exchange(queue.traffic, {});
    sum = {sum.in + own.in, sum.out + own.out, sum.padding + own.padding};
  }
  return sum;
}

} // namespace mppasim::model
