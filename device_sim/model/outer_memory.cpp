#include "device_sim/model/outer_memory.h"

#include "device_sim/support/host_cpu.h"

#include <algorithm>
#include <atomic>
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
    const Cache cache{BlockSets(level), BankQueues(level.banks)};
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

inline Cycles OuterMemory::BankQueues::take(std::uint32_t stripe, Cycles time, Bytes size,
                                            unsigned stores) {
  if (count() == 0)
    return time;
  Cycles& freeAt = freeAt_[bankOf(stripe)];
  const Cycles start = std::max(time, freeAt);
  freeAt = start + holdOf(size, stores);
  return start;
}

inline BlockSets::Frame& OuterMemory::hold(std::size_t depth, const Transfer& transfer, Cycles time,
                                           bool fetches) {
  Level& level = levels_[depth];
  BlockSets& sets = level.cacheOf(transfer.pe).sets;
  const std::uint32_t block = transfer.page >> level.shift;
  const BlockSets::Index set = sets.setOf(block);
  const std::optional<BlockSets::Index> frame = sets.find(set, block);
  if (!frame)
    return fill(depth, transfer.pe, block, time, fetches);
  sets.use(set, *frame);
  return sets[*frame];
}

inline void OuterMemory::evict(std::size_t depth, unsigned pe, BlockSets::Leaving leaving,
                               Cycles time) {
  const Level& level = levels_[depth];
  if (leaving.isDirty)
    write(depth + 1, {pe, leaving.block << level.shift, level.description.blockSize}, time);
}

BlockSets::Frame& OuterMemory::fill(std::size_t depth, unsigned pe, std::uint32_t block,
                                    Cycles time, bool fetches) {
  Level& level = levels_[depth];
  BlockSets& sets = level.cacheOf(pe).sets;
  const BlockSets::Index index = sets.makeRoom(sets.setOf(block));
  evict(depth, pe, sets.replace(index, block), time);
  BlockSets::Frame& frame = sets[index];
  if (!fetches)
    return frame;
  const Bytes size = level.description.blockSize;
  if (const std::size_t next = depth + 1; next < levels_.size())
    return frame = {read(next, {pe, block << level.shift, size},
                         time + levels_[next].description.latency)};
  queues_[pe].traffic.in += size;
  queues_[pe].traffic.padding += burstPadding(*device_, size);
  return frame = {time + timeToFetch_};
}

void OuterMemory::empty(std::size_t depth, unsigned pe, Cycles time) {
  levels_[depth].cacheOf(pe).sets.empty(
      [&](BlockSets::Leaving leaving) { evict(depth, pe, leaving, time); });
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
  BlockSets& sets = levels_.front().cacheOf(transfer.pe).sets;
  const std::uint32_t block = transfer.page >> levels_.front().shift;
  const std::optional<BlockSets::Index> frame = sets.find(sets.setOf(block), block);
  return frame ? std::max(time, sets[*frame].readyAt) : time;
}

inline Cycles OuterMemory::serveOne(unsigned pe, const Request& request, Cycles time) {
  const Bytes size = sizeOf(request);
  if (request.kind == Request::Kind::Local)
    return localBanks_.take(localInterleave_.quotientOf(request.place), time, size, request.stores);

  // The host can't predict whether the next request is a read or a write, so this does what `read`
  // and `write` would without a branch on that.
  Level& level = levels_.front();
  const Request::Kind lastUsual =
      level.description.writes == WritePolicy::Back ? Request::Kind::Write : Request::Kind::Read;
  if (request.kind > lastUsual) [[unlikely]]
    return serveRare(request.kind, {pe, request.place, size, request.stores}, time);
  const bool isWrite = request.kind == Request::Kind::Write;
  time = level.cacheOf(pe).banks.take(request.place >> level.shift, time, size, request.stores);
  BlockSets::Frame& frame =
      hold(0, {pe, request.place, size}, time, size * Bytes{isWrite} < level.description.blockSize);
  frame.isDirty |= isWrite;
  return std::max(time, frame.readyAt * Cycles{!isWrite});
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
inline void OuterMemory::serveInOrder() {
  constexpr unsigned bitsOfPe = 8;
  constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t* const tree = tournament_.data();
  const std::size_t leaves = tournament_.size() / 2;
  const auto enterNext = [&](unsigned pe) __attribute__((always_inline)) {
    const Queue& queue = queues_[pe];
    const std::uint64_t key =
        queue.next == queue.end ? none : (queue.next->time + queue.waited) << bitsOfPe | pe;
    std::uint64_t ofOthers = none;
    for (std::size_t node = leaves + pe; node > 1; node /= 2) {
      tree[node] = std::min(key, ofOthers);
      ofOthers = std::min(ofOthers, tree[node ^ 1]);
    }
    // Another PE is usually next. With a branch on that, the host starts on it without waiting for
    // this one's outcome. The fence keeps the compiler from removing the branch.
    if (key < ofOthers) [[unlikely]] {
      std::atomic_signal_fence(std::memory_order_seq_cst);
      return key;
    }
    return ofOthers;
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
  host::withBestVectors([this] { serveInOrder(); });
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
