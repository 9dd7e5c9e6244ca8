// Both engines' counts must equal those worked out from the model, in closed form or by the oracle.
#include "tests/device_sim/exec/kernel_runner.h"
#include "tests/device_sim/exec/page_oracle.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

namespace mppasim::test {
namespace {

/// Collects calls with their expected figures, to run them all in one process.
class CountedBatch {
public:
  void add(KernelCall call, Figures expected) {
    batch_.calls.push_back(std::move(call));
    expected_.push_back(std::move(expected));
  }

  void check(const Variables& variables) const {
    const std::vector<CallResult> results = runOnMppasim(batch_, variables);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const KernelCall& call = batch_.calls[i];
      SCOPED_TRACE("call " + std::to_string(i) + ", of " + call.kernel + " over " +
                   testing::PrintToString(call.range.global) + ", with " + describe(variables));
      EXPECT_THAT(results[i].findings, testing::IsEmpty());
      for (const auto& [figure, value] : expected_[i])
        EXPECT_EQ(results[i].figures.at(figure), value) << figure;
    }
  }

private:
  Batch batch_{readFile(TEST_KERNELS "/page_counts.cl")};
  std::vector<Figures> expected_;
};

Figures faultsAndWriteBacks(std::uint64_t faults, std::uint64_t writeBacks) {
  return {{"page_faults", faults}, {"write_backs", writeBacks}, {"prefetches", 0}};
}

class ClosedForms : public testing::TestWithParam<const char*> {};

// On mppa256: 16 units of 16 PEs, each holding 10 pages of 2048 words.
TEST_P(ClosedForms, Hold) {
  constexpr std::uint32_t page = 2048;
  const Words pages64(64 * page);
  const Range oneItem{{1}, {1}};
  const Range oneGroup{{16}, {16}};
  CountedBatch batch;

  // Streaming: each of 64 pages of each buffer belongs to one unit, whose 16 PEs all fetch it.
  batch.add({"copy", {{64 * page}, {16}}, {pages64, pages64}},
            faultsAndWriteBacks(2 * 64 * 16, 64 * 16));
  batch.add({"increment", {{64 * page}, {16}}, {pages64}}, faultsAndWriteBacks(64 * 16, 64 * 16));
  // With groups of one, only a unit's first PE works.
  batch.add({"increment", {{64 * page}, {1}}, {pages64}}, faultsAndWriteBacks(64, 64));
  // A page for each work-item: one fault to read all of it, and one for the result.
  batch.add({"walk", {{64}, {16}}, {pages64, Words(64), page, 1U, page, 1U}},
            faultsAndWriteBacks(64 + 64, 64));
  // Strided: two words of each page.
  batch.add({"walk", oneGroup, {pages64, Words(16), 1U, page / 2, 128U, 1U}},
            faultsAndWriteBacks(16 * (64 + 1), 16));

  // Ten pages in turn fit. With eleven, each is evicted just before its next turn.
  batch.add({"walk", oneGroup, {pages64, Words(16), 1U, page, 10U, 50U}},
            faultsAndWriteBacks(16 * (10 + 1), 16));
  batch.add({"walk", oneGroup, {pages64, Words(16), 1U, page, 11U, 50U}},
            faultsAndWriteBacks(16 * (11 * 50 + 1), 16));
  batch.add({"scribble", oneGroup, {pages64, page, 10U, 50U}}, faultsAndWriteBacks(160, 160));
  batch.add({"scribble", oneGroup, {pages64, page, 11U, 50U}},
            faultsAndWriteBacks(16 * 11 * 50, 16 * 11 * 50));
  // Every tenth new page pushes page 0 out, so it is fetched before new pages 1, 11, 21 and 31.
  batch.add({"revisit", oneItem, {pages64, Words(1), page, 35U}},
            faultsAndWriteBacks(35 + 4 + 1, 1));

  batch.add({"straddle", oneItem, {pages64, pages64, page - 1, 0U}}, faultsAndWriteBacks(4, 2));
  batch.add({"straddle", oneItem, {pages64, pages64, page - 4, 0U}}, faultsAndWriteBacks(2, 1));
  // The fence costs each PE a second fetch of `data`.
  batch.add({"local_fence", oneGroup, {Words(32), Words(16)}}, faultsAndWriteBacks(32, 32));
  batch.add({"global_fence", oneGroup, {Words(32), Words(16)}}, faultsAndWriteBacks(48, 32));

  batch.add({"fetch_ahead", oneGroup, {pages64, Words(16), 3 * page}},
            {{"prefetches", 16 * 3}, {"page_faults", 16}, {"write_backs", 16}});
  batch.add(
      {"async_copy", {{40 * 16}, {16}}, {Words(4000), Words(4000)}},
      {{"page_faults", 0}, {"write_backs", 0}, {"bytes_in", 40 * 400}, {"bytes_out", 40 * 200}});
  batch.add({"count_atomically", {{64}, {16}}, {Words(2), Words(64)}},
            {{"global_atomics", 64}, {"page_faults", 32 + 32}, {"write_backs", 32}});

  // Only x is shared out, so 17 groups along y go to one unit, while 16 get one each.
  batch.add({"increment", {{1, 16}, {1, 1}}, {Words(16)}},
            {{"units_used", 16}, {"page_faults", 16}});
  batch.add({"increment", {{1, 17}, {1, 1}}, {Words(17)}}, {{"units_used", 1}, {"page_faults", 1}});
  batch.check({{"MPPASIM_ENGINE", GetParam()}});
}

INSTANTIATE_TEST_SUITE_P(Engines, ClosedForms, testing::Values("fibers", "lockstep"),
                         [](const auto& engine) { return engine.param; });

class AgainstTheOracle : public testing::TestWithParam<OracleDevice> {
protected:
  enum Buffer : std::uint8_t { In, Out };

  static std::size_t itemsIn(const Range& range) {
    return std::accumulate(range.global.begin(), range.global.end(), std::size_t{1},
                           std::multiplies());
  }

  void add(const KernelCall& call, const std::vector<Phase>& phases) {
    batch.add(call, expectedFigures(GetParam(), call.range, phases));
  }

  void addStreaming(const Range& range) {
    add({"copy", range, {Words(itemsIn(range)), Words(itemsIn(range))}},
        {[](OraclePe& pe, std::size_t id) {
          pe.read(In, id);
          pe.write(Out, id);
        }});
  }

  void addWalk(const Range& range, std::uint32_t start, std::uint32_t stride, std::uint32_t count) {
    constexpr std::uint32_t rounds = 3;
    const std::size_t items = itemsIn(range);
    add({"walk",
         range,
         {Words(items * start + count * stride), Words(items), start, stride, count, rounds}},
        {[=](OraclePe& pe, std::size_t id) {
          for (std::uint32_t i = 0; i < rounds * count; ++i)
            pe.read(In, id * start + i % count * stride);
          pe.write(Out, id);
        }});
  }

  void addScribble(std::uint32_t count) {
    const std::uint32_t stride = std::max(page, 48U);
    add({"scribble", {{48}, {16}}, {Words(count * stride), stride, count, 4U}},
        {[=](OraclePe& pe, std::size_t id) {
          for (std::uint32_t i = 0; i < 4 * count; ++i) {
            pe.read(Out, i % count * stride + id);
            pe.write(Out, i % count * stride + id);
          }
        }});
  }

  void addChase(const Range& range) {
    constexpr std::uint32_t steps = 40;
    Words next(std::max<std::size_t>(2 * held * page + 5, itemsIn(range)));
    std::mt19937 random(1);
    for (std::uint32_t& link : next)
      link = static_cast<std::uint32_t>(random() % next.size());
    add({"chase", range, {next, Words(itemsIn(range)), steps}}, {[&](OraclePe& pe, std::size_t id) {
          for (std::size_t i = id % 5, at = id; i < steps; ++i, at = next[at])
            pe.read(In, at);
          pe.write(Out, id);
        }});
  }

  void addRoaming(std::size_t groupSize) {
    constexpr std::uint32_t steps = 100;
    const std::uint32_t words = 3 * held * page + 1;
    std::map<std::size_t, std::uint32_t> places;
    const Phase turn = [&](OraclePe& pe, std::size_t id) {
      std::uint32_t& at = places.try_emplace(id, id).first->second;
      for (std::uint32_t i = id % 3; i < steps; ++i) {
        at = (at * 69069 + i) % words;
        pe.read(In, at, 2);
        if (i % 3 == 0)
          pe.write(In, at);
      }
      pe.read(In, at);
    };
    const Phase fence = [](OraclePe& pe, std::size_t) { pe.flush(); };
    const Phase twoTurns = [&](OraclePe& pe, std::size_t id) { turn(pe, id), turn(pe, id); };
    const Phase lastTurn = [&](OraclePe& pe, std::size_t id) {
      turn(pe, id);
      pe.write(In, places[id]);
    };
    add({"roam_and_rest", {{20 * groupSize}, {groupSize}}, {Words(words + 1), words, steps}},
        {twoTurns, fence, lastTurn});
  }

  void addStraddle(std::uint32_t first, std::uint32_t stride) {
    const Words words(first + 40 * stride + 4);
    add({"straddle", {{40}, {8}}, {words, words, first, stride}},
        {[=](OraclePe& pe, std::size_t id) {
          pe.read(In, first + id * stride, 4);
          pe.write(Out, first + id * stride, 4);
        }});
  }

  void addSubBuffer() {
    constexpr std::uint32_t origin = 2016;
    add({"through_part",
         {{800}, {16}},
         {Words(origin + 800), SubBuffer{0, 4 * origin, 4 * 800}, Words(800), origin}},
        {[](OraclePe& pe, std::size_t id) {
          pe.read(In, origin + id);
          pe.write(Out, id);
        }});
  }

  void addFences(const Range& range) {
    const std::size_t items = itemsIn(range);
    const Phase before = [](OraclePe& pe, std::size_t id) {
      pe.read(In, id);
      pe.write(In, id);
    };
    const Phase fence = [](OraclePe& pe, std::size_t) { pe.flush(); };
    const Phase after = [=](OraclePe& pe, std::size_t id) {
      pe.read(In, id + items);
      pe.write(Out, id);
    };
    add({"local_fence", range, {Words(2 * items), Words(items)}}, {before, after});
    add({"global_fence", range, {Words(2 * items), Words(items)}}, {before, fence, after});
  }

  void addPrefetch(std::uint32_t span) {
    add({"fetch_ahead", {{20}, {1}}, {Words(20 * span), Words(20), span}},
        {[=](OraclePe& pe, std::size_t id) {
          pe.prefetch(In, id * span, span);
          pe.read(In, id * span);
          pe.read(In, id * span + span - 1);
          pe.write(Out, id);
        }});
  }

  void addSmallKernels() {
    add({"revisit", {{4}, {4}}, {Words((3 * held + 1) * page), Words(4), page, 3 * held}},
        {[&](OraclePe& pe, std::size_t id) {
          for (std::uint32_t i = 1; i <= 3 * held; ++i) {
            pe.read(In, 0);
            pe.read(In, i * page);
          }
          pe.write(Out, id);
        }});
    add({"look_up", {{1600}, {16}}, {Words(4096), Words(1600)}}, {[](OraclePe& pe, std::size_t id) {
          pe.read(In, id * 37 % 4096);
          pe.write(Out, id);
        }});
  }

  const std::uint32_t page = GetParam().pageSize / 4;
  const std::uint32_t held = GetParam().pagesPerPe;
  CountedBatch batch;
};

TEST_P(AgainstTheOracle, CountsAreEqual) {
  const Range ranges[] = {
      {{16 * 16}, {16}},        {{17 * 16}, {16}},
      {{20'000}, {16}},         {{7 * 300}, {7}, {11}},
      {{4096}, {64}},           {{40 * 19}, {40}},
      {{16, 16}, {4, 4}},       {{200, 30}, {8, 2}, {3, 9}},
      {{15, 90}, {3, 5}},       {{64, 48}, {16, 8}},
      {{4, 4, 8}, {2, 2, 2}},   {{38, 12, 10}, {2, 3, 2}, {1, 2, 3}},
      {{3, 40, 40}, {1, 1, 8}},
  };
  for (const Range& range : ranges)
    addStreaming(range);
  for (const Range& range : {Range{{48}, {16}}, Range{{40, 6}, {2, 3}}, Range{{80}, {40}}}) {
    addWalk(range, 1, page, held);
    addWalk(range, 1, page, held + 1);
    addWalk(range, page / 4 + 1, page / 3, 20);
    addChase(range);
  }
  addScribble(held);
  addScribble(held + 1);
  addStraddle(3 * page - 42, 4);
  addStraddle(page - 3, page + 1);
  for (const std::size_t groupSize : {16, 7, 32})
    addRoaming(groupSize);
  addSubBuffer();
  addFences({{40 * 16}, {16}});
  addFences({{20 * 48}, {48}});
  addPrefetch(page / 2 + 1);
  addPrefetch(std::min(held, 3U) * page);
  addSmallKernels();

  const OracleDevice& device = GetParam();
  const std::string assignments =
      "page_size=" + std::to_string(device.pageSize) +
      ",pages_per_pe=" + std::to_string(device.pagesPerPe) +
      ",compute_units=" + std::to_string(device.computeUnits) +
      ",pes_per_unit=" + std::to_string(device.pesPerUnit) +
      ",page_replacement=" + (device.isLru ? "lru" : "fifo") +
      ",dispatch.split=" + (device.splitsAll ? "all" : "columns") +
      ",dispatch.group_on=" + (device.hasGroupsOnPes ? "pe" : "unit") +
      (device.ways == 0 ? "" : ",memory_system=lines,cache.ways=" + std::to_string(device.ways));
  // Lockstep need not take a device whose PEs aren't its 16 lanes.
  for (const char* engine : {"fibers", device.pesPerUnit == 16 ? "lockstep" : "auto"})
    batch.check({{"MPPASIM_DEVICE", "mppa256-wide"},
                 {"MPPASIM_SET", assignments},
                 {"MPPASIM_ENGINE", engine}});
}

INSTANTIATE_TEST_SUITE_P(
    Devices, AgainstTheOracle,
    testing::Values(OracleDevice{}, OracleDevice{64, 10}, OracleDevice{256, 1},
                    OracleDevice{1024, 3, 5}, OracleDevice{128, 16}, OracleDevice{65536, 2},
                    OracleDevice{128, 70, 1}, OracleDevice{512, 4, 40, 6},
                    OracleDevice{2048, 5, 3, 32}, OracleDevice{64, 32, 5, 16, 4},
                    OracleDevice{128, 3, 2, 16, 3}, OracleDevice{256, 6, 3, 6, 2},
                    OracleDevice{.pageSize = 256, .pagesPerPe = 4, .isLru = true},
                    OracleDevice{.pageSize = 512, .computeUnits = 5, .splitsAll = true},
                    OracleDevice{.pageSize = 256, .computeUnits = 3, .hasGroupsOnPes = true},
                    OracleDevice{64, 32, 5, 16, 4, false, true, true}));

} // namespace
} // namespace mppasim::test
