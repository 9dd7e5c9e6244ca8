#include "apps/microbench/experiments.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mppasim::apps::microbench {
namespace {

constexpr double lowestRate = 1e6;
constexpr double highestRate = 1e15;
constexpr std::size_t smallestPage = 64;
constexpr std::size_t mostPagesPerPe = 4096;
constexpr std::size_t mostWays = 64;
constexpr std::size_t mostSharedLines = std::size_t{1} << 17;

double asDouble(std::size_t number) { return static_cast<double>(number); }

/// In bytes a second, with `units` units fetching at once.
double streamRate(Stopwatch& watch, std::size_t units) {
  constexpr std::size_t turns = 16;
  // Units read apart from each other as far as the buffer allows.
  const std::size_t tile = std::min(watch.tileSize(), watch.bufferSize() / (4 * turns));
  const std::size_t stride = (watch.bufferSize() - 2 * turns * tile) / units / 4096 * 4096;
  const double cycles = watch.cyclesPerTurn({.kernel = "stream",
                                             .turns = turns,
                                             .count = tile / sizeof(cl_uint),
                                             .strideBytes = stride,
                                             .groups = units});
  return asDouble(units * tile) / cycles * watch.cyclesPerNanosecond() * 1e9;
}

/// Gives the bytes that a unit's link carries in a cycle.
double measureBandwidths(Stopwatch& watch, DeviceText& file) {
  const std::size_t allUnits = watch.device().computeUnits();
  const double oneUnit = streamRate(watch, 1);
  double highest = 0;
  for (std::size_t units = 1;; units = std::min(units < 16 ? units + 1 : 2 * units, allUnits)) {
    const double rate = units == 1 ? oneUnit : streamRate(watch, units);
    file.remark("bandwidths", fmt::format("{:2} fetching: {:6.2f} GB/s", units, rate / 1e9));
    highest = std::max(highest, rate);
    if (units == allUnits)
      break;
  }

  // The links together may be slower than the DDR, which a copy inside it then shows.
  const std::size_t size = watch.bufferSize() / 8;
  const double copying = watch.nanosecondsToCopy(2 * size) - watch.nanosecondsToCopy(size);
  file.measured("bandwidths.ddr", std::max(highest, 2e9 * asDouble(size) / copying), lowestRate,
                highestRate);

  const double writing = watch.nanosecondsToWrite(2 * size) - watch.nanosecondsToWrite(size);
  file.measured("bandwidths.host_link", 1e9 * asDouble(size) / writing, lowestRate, highestRate);
  file.measured("latencies.host_link_ns", watch.nanosecondsToWrite(1) - 1, 0, highestLatency);
  return file.measured("bandwidths.link_per_cycle", oneUnit / 1e9 / watch.cyclesPerNanosecond(), 1,
                       1 << 20);
}

/// Learns about a PE's caches from walks through a buffer. All cycles are beyond those of a hit.
class CacheProbe {
public:
  explicit CacheProbe(Stopwatch& watch)
      : watch_(&watch), farthest_(watch.bufferSize() / 128), miss_(firstVisit(farthest_)) {}

  /// The cycles of a read that has to go to the DDR.
  [[nodiscard]] double miss() const { return miss_; }

  /// The least stride at which every read goes to the DDR.
  std::size_t outermostBlock() {
    std::size_t stride = smallestPage;
    while (stride < farthest_ && firstVisit(stride) < 0.75 * miss_)
      stride *= 2;
    return stride;
  }

  /// Whether a store to a new page waits for that page.
  bool storesFetch() {
    return watch_->cyclesPerTurn({.kernel = "scribble", .turns = 64, .strideBytes = farthest_}) >
           miss_ / 2;
  }

  /// For a read in a walk that has been made before.
  double revisit(std::size_t count, std::size_t stride, const char* kernel = "walk") {
    const auto perTurn = [&](std::size_t bytes) {
      return watch_->cyclesPerTurn({.kernel = kernel,
                                    .turns = std::max<std::size_t>(8192 / count, 1),
                                    .count = count,
                                    .strideBytes = bytes});
    };
    return (perTurn(stride) - perTurn(0)) / asDouble(count);
  }

  /// How many times `step` places, `stride` apart, stay within reach of `latency`; at most `most`.
  std::size_t capacity(std::size_t stride, std::size_t most, double latency = 0,
                       std::size_t step = 1) {
    most = std::min(most, watch_->bufferSize() / stride) / step;
    return largestWhere(most, [&](std::size_t steps) {
      // One place too many makes at least two reads of a turn miss.
      const double allowance = std::max(4 / asDouble(steps * step), 0.01 * latency);
      return revisit(steps * step, stride) <= latency + allowance;
    });
  }

  /// For a set of `ways` blocks that lie `stride` apart. Empty if it can't be told.
  std::string_view replacement(std::size_t ways, std::size_t stride) {
    const std::size_t many = 4 * ways;
    if (ways < 2 || (many + 1) * stride > watch_->bufferSize())
      return {};
    const double missing = revisit(many, stride);
    if (revisit(ways + 1, stride) < 0.8 * missing)
      return "random";
    // A block that is used all the time leaves once in `ways` misses, unless hits count.
    const double extra = revisit(many, stride, "walk_and_return") / missing - 1;
    return extra > 0.5 / asDouble(ways) ? "fifo" : "lru";
  }

private:
  double firstVisit(std::size_t stride) {
    const std::size_t count = std::min<std::size_t>(watch_->bufferSize() / 2 / stride, 1024);
    const auto walk = [&](std::size_t reads, std::size_t bytes) {
      return watch_->cycles({.kernel = "walk", .count = reads, .strideBytes = bytes});
    };
    const double hits = walk(2 * count, 0) - walk(count, 0);
    return (walk(2 * count, stride) - walk(count, stride) - hits) / asDouble(count);
  }

  Stopwatch* watch_;
  std::size_t farthest_;
  double miss_;
};

void measureReplacement(CacheProbe& probe, DeviceText& file, std::size_t ways, std::size_t stride) {
  if (const std::string_view policy = probe.replacement(ways, stride); !policy.empty())
    file.word("page_replacement", policy);
}

/// Local memory goes through the first level if a walk that is too long for that gets slower.
void measureLocalPath(CacheProbe& probe, DeviceText& file, std::size_t tileSize, std::size_t size,
                      std::size_t lineSize) {
  if (tileSize < 2 * size)
    return;
  const double latency = probe.revisit(2 * size / lineSize, lineSize, "local_walk");
  file.word("local.path", latency < 0.5 ? "direct" : "cached");
  file.measured("local.latency", latency, 0, highestLatency);
}

/// The ways of a cache of `lines` lines. They must divide those, whatever the noise.
std::size_t waysOf(CacheProbe& probe, std::size_t lines, std::size_t lineSize, double latency) {
  std::size_t ways = probe.capacity(lines * lineSize, mostWays, latency);
  while (lines % ways != 0)
    --ways;
  return ways;
}

/// `blocks` blocks of the outermost level fill the first. Gives the latency of the second level, or
/// 0 if there is none.
double measureLineCaches(CacheProbe& probe, DeviceText& file, std::size_t tileSize,
                         std::size_t blocks, std::size_t blockSize) {
  const double beyond = probe.revisit(2 * blocks, blockSize);
  // A line is the least stride at which every read misses the first level.
  const std::size_t size = blocks * blockSize;
  std::size_t lineSize = smallestPage;
  while (lineSize < blockSize && probe.revisit(2 * size / lineSize, lineSize) < 0.75 * beyond)
    lineSize *= 2;
  file.measured("page_size", asDouble(lineSize), smallestPage, 1 << 30);
  file.measured("pages_per_pe", asDouble(size / lineSize), 1, mostPagesPerPe);
  const std::size_t ways = waysOf(probe, size / lineSize, lineSize, 0);
  file.measured("cache.ways", asDouble(ways), 1, mostWays);
  measureReplacement(probe, file, ways, size / ways);
  measureLocalPath(probe, file, tileSize, size, lineSize);
  if (beyond > 0.75 * probe.miss())
    return file.measured("cache.shared_size", 0, 0, 0);

  const std::size_t shared = blocks * probe.capacity(blockSize, mostSharedLines, beyond, blocks);
  file.measured("cache.shared_size", asDouble(shared * blockSize), 0, 64 << 20);
  file.measured("cache.shared_ways", asDouble(waysOf(probe, shared, blockSize, beyond)), 1,
                mostWays);
  file.measured("level2.block_size", asDouble(blockSize), smallestPage, 64 << 20);
  return file.measured("cache.shared_latency", beyond, 0, highestLatency);
}

} // namespace

bool measureMemory(Stopwatch& watch, DeviceText& file, IssueCosts issue) {
  const double linkPerCycle = measureBandwidths(watch, file);
  file.measured("latencies.dma_setup", watch.cyclesPerStep("empty_copies") - issue.alu, 0,
                highestLatency);
  const double roundTrip =
      file.measured("latencies.noc_round_trip",
                    watch.cyclesPerStep("global_atomics") - issue.memory, 0, highestLatency);

  CacheProbe probe(watch);
  const std::size_t pageSize = probe.outermostBlock();
  const std::size_t pages = probe.capacity(pageSize, mostPagesPerPe);
  const bool hasPages = probe.storesFetch();
  file.word("base", hasPages ? "mppa256" : "coolidge");
  file.word("memory_system", hasPages ? "pages" : "lines");
  if (hasPages) {
    file.measured("page_size", asDouble(pageSize), smallestPage, 1 << 30);
    file.measured("pages_per_pe", asDouble(pages), 1, mostPagesPerPe);
    measureReplacement(probe, file, pages, pageSize);
  }
  const double sharedLatency =
      hasPages ? 0 : measureLineCaches(probe, file, watch.tileSize(), pages, pageSize);

  file.remark("latencies",
              fmt::format("a read from the DDR stalls for {:.0f} cycles", probe.miss()));
  file.measured("latencies.fault_trap",
                probe.miss() - sharedLatency - roundTrip -
                    std::ceil(asDouble(pageSize) / linkPerCycle),
                0, highestLatency);
  return sharedLatency != 0;
}

} // namespace mppasim::apps::microbench
