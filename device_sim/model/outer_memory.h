// The memory of a unit that lies beyond its PEs' own caches: further levels, and local memory.
#pragma once

#include "device_sim/config/hierarchy.h"
#include "device_sim/model/block_sets.h"

#include <cstdint>
#include <span>
#include <vector>

namespace mppasim::model {

/// What a PE asks of the memory beyond its own cache.
struct Request {
  enum class Kind : std::uint8_t {
    Read,     ///< The PE has already been charged the latency of the nearest level.
    Write,    ///< The PE waits only until a bank takes it.
    Prefetch, ///< The PE doesn't wait.
    Await,    ///< The first use of a prefetched block.
    Local,    ///< A read or a write of local memory, which waits only for its bank.
    Flush     ///< Empties the levels that the PE has to itself.
  };

  Cycles time = 0;         ///< On the PE's own clock, without its waits for earlier requests.
  std::uint32_t place = 0; ///< A page of the first level, or an offset in local memory.
  std::uint16_t size = 0;  ///< In bytes, or 0 for a whole page.
  std::uint8_t stores = 0; ///< How many store instructions make it up.
  Kind kind{};

  [[nodiscard]] Request at(Cycles when, std::uint32_t where) const {
    return {when, where, size, stores, kind};
  }
};

/// What reaches the DDR.
struct DdrTraffic {
  Bytes in = 0;
  Bytes out = 0;
  Bytes padding = 0; ///< The unused parts of bursts.
};

/// What `size` bytes leave unused of the DDR's bursts, if they come in so many equal pieces.
constexpr Bytes burstPadding(const config::Device& device, Bytes size, std::uint64_t pieces = 1) {
  const Bytes burst = device.bandwidths.ddrBurst;
  return burst == 1 || pieces == 0 ? 0 : (-(size / pieces) & (burst - 1)) * pieces;
}

/// PEs meet here: one finds what another has fetched, or waits for the bank that another holds. The
/// outcome must not depend on the order in which an engine runs them. So each PE's requests are
/// collected with their times, and later served in the order of simulated time, the lowest PE first
/// among equals. Whatever a PE waits puts off all its later requests.
class OuterMemory {
public:
  /// Of one PE between two calls of `serve`. Each further one costs the mean of the later half.
  static constexpr std::size_t mostRequests = std::size_t{1} << 18;

  OuterMemory(const config::Device& device, unsigned pes);

  [[gnu::always_inline]] void add(unsigned pe, const Request& request) {
    Queue& queue = queues_[pe];
    if (queue.end == queue.limit) [[unlikely]] {
      if (queue.skipped != 0 || !makeRoom(queue)) {
        ++queue.skipped;
        return;
      }
    }
    *queue.end++ = request;
  }
  [[nodiscard]] bool hasRequests() const { return hasRequests_; }

  /// Adds each PE's waits to its element of `stalls`.
  DdrTraffic serve(std::span<Cycles> stalls);
  /// What `bringIn` has caused, if nothing else has been served since.
  DdrTraffic takeTrafficOfBlocks() { return std::exchange(queues_.front().traffic, {}); }
  /// Writes back what is dirty, and starts again empty and at time 0.
  DdrTraffic drain();

  /// From a page of the first level to a block of the nearest.
  [[nodiscard]] unsigned nearestShift() const { return levels_.front().shift; }
  /// What a PE waits for a read, at least.
  [[nodiscard]] Cycles nearestLatency() const { return levels_.front().description.latency; }
  [[nodiscard]] bool keepsWrites() const;
  [[nodiscard]] bool hasPrivateLevels() const;

  // The rest is for `WaveRequests`, which serves requests itself where there is at most one level.

  class BankQueues {
  public:
    explicit BankQueues(const config::Banks& banks)
        : description_(banks), count_(std::max(banks.count, 1U)), width_(banks.width),
          freeAt_(banks.count) {}

    /// Gives when the bank of the `stripe`th block begins to serve a request that comes at `time`.
    [[gnu::always_inline]] inline Cycles take(std::uint32_t stripe, Cycles time, Bytes size,
                                              unsigned stores);
    [[nodiscard]] unsigned count() const { return description_.count; }
    [[nodiscard]] std::uint32_t bankOf(std::uint32_t stripe) const {
      return count_.remainderOf(stripe);
    }
    Cycles& freeAt(std::uint32_t bank) { return freeAt_[bank]; }
    [[nodiscard]] Cycles holdOf(Bytes size, unsigned stores) const {
      return std::max<Cycles>(
          width_.quotientOf(static_cast<std::uint32_t>(size + description_.width - 1)),
          stores * description_.storeCycles);
    }
    void reset() { std::ranges::fill(freeAt_, 0); }

  private:
    config::Banks description_;
    Divisor count_;
    Divisor width_;
    std::vector<Cycles> freeAt_;
  };

  /// Those that a read, a write or a local access meets first.
  BankQueues& banksOf(Request::Kind kind) {
    return kind == Request::Kind::Local ? localBanks_ : levels_.front().caches.front().banks;
  }
  [[nodiscard]] const Divisor& localInterleave() const { return localInterleave_; }
  [[nodiscard]] Bytes sizeOf(const Request& request) const {
    return request.size == 0 ? device_->pageSize : request.size;
  }
  BlockSets& nearestSets() { return levels_.front().caches.front().sets; }
  /// How long the last level takes to get a block from the DDR.
  [[nodiscard]] Cycles timeToFetch() const { return timeToFetch_; }
  /// Does to the level's tags and to the traffic what a miss would.
  BlockSets::Frame& bringIn(std::uint32_t block, bool fetches) {
    return fill(0, 0, block, 0, fetches);
  }
  /// Puts off the requests that the PE has yet to add.
  void addWait(unsigned pe, Cycles cycles) { queues_[pe].waited += cycles; }

private:
  struct Cache {
    BlockSets sets;
    BankQueues banks;
  };
  struct Level {
    config::Level description;
    unsigned shift;            ///< From a page of the first level to a block of this one.
    std::vector<Cache> caches; ///< One, or one for each PE.

    Cache& cacheOf(unsigned pe) { return caches[description.scope == config::Scope::Pe ? pe : 0]; }
  };

  /// A request on its way through the levels.
  struct Transfer {
    unsigned pe;
    std::uint32_t page;
    Bytes size;
    unsigned stores = 0;
  };

  struct Queue {
    std::vector<Request> storage;
    const Request* next = nullptr; ///< The first that hasn't been served.
    Request* end = nullptr;
    Request* limit = nullptr; ///< Null while the queue is empty.
    std::uint64_t skipped = 0;
    Cycles waited = 0;
    DdrTraffic traffic;
    // The same when half of `mostRequests` had been served.
    Cycles waitedAtHalf = 0;
    DdrTraffic trafficAtHalf;
  };

  /// Gives false if the queue is as long as it may be.
  bool makeRoom(Queue& queue);
  [[gnu::always_inline]] inline void serveInOrder();
  DdrTraffic takeTraffic();
  // These give the time at which the PE can go on.
  [[gnu::always_inline]] inline Cycles serveOne(unsigned pe, const Request& request, Cycles time);
  Cycles serveRare(Request::Kind kind, const Transfer& transfer, Cycles time);
  Cycles read(std::size_t depth, const Transfer& transfer, Cycles time);
  Cycles write(std::size_t depth, const Transfer& transfer, Cycles time);
  Cycles await(const Transfer& transfer, Cycles time);

  /// Gives the frame of the transfer's block. One that isn't there is fetched if `fetches`.
  [[gnu::always_inline]] inline BlockSets::Frame& hold(std::size_t depth, const Transfer& transfer,
                                                       Cycles time, bool fetches);
  BlockSets::Frame& fill(std::size_t depth, unsigned pe, std::uint32_t block, Cycles time,
                         bool fetches);
  void evict(std::size_t depth, unsigned pe, BlockSets::Leaving leaving, Cycles time);
  void empty(std::size_t depth, unsigned pe, Cycles time);

  const config::Device* device_;
  std::vector<Level> levels_;
  BankQueues localBanks_;
  Divisor localInterleave_;
  std::vector<Queue> queues_;
  std::vector<std::uint64_t> tournament_;
  bool hasRequests_ = false;
  Cycles timeToFetch_ = 0;
};

} // namespace mppasim::model
