// The expected values are worked out from docs/reference/model.md and the mppa256 preset: 400 MHz,
// 2048 cycles for a page on the link, 1100 for a round trip and 400 for a trap.
#include "device_sim/config/device_file.h"
#include "device_sim/model/dispatch.h"
#include "device_sim/model/pe_cache.h"
#include "device_sim/model/timeline.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace mppasim::model {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using config::Split;

/// For each chunk: its unit, its first group and its length.
std::vector<std::tuple<unsigned, Extent, std::uint64_t>> runsOf(const Dispatch& plan) {
  std::vector<std::tuple<unsigned, Extent, std::uint64_t>> runs;
  runs.reserve(plan.chunks.size());
  for (const Chunk& chunk : plan.chunks)
    runs.emplace_back(chunk.unit, chunk.firstGroup(), chunk.count);
  return runs;
}

auto run(unsigned unit, Extent first, std::uint64_t count) {
  return std::tuple(unit, first, count);
}

TEST(Dispatch, FewGroupsGetAUnitEach) {
  for (const Split split : {Split::Columns, Split::All}) {
    const Dispatch few = dispatch({1, 2, 2}, 16, split);
    EXPECT_TRUE(few.takesFreeUnits);
    EXPECT_THAT(runsOf(few), ElementsAre(run(0, {0, 0, 0}, 1), run(1, {0, 1, 0}, 1),
                                         run(2, {0, 0, 1}, 1), run(3, {0, 1, 1}, 1)));
    EXPECT_THAT(dispatch({4, 0, 1}, 16, split).chunks, IsEmpty());
  }
}

TEST(Dispatch, ColumnsAreCutAlongXAlone) {
  const Dispatch narrow = dispatch({2, 9, 1}, 16, Split::Columns);
  EXPECT_FALSE(narrow.takesFreeUnits);
  EXPECT_THAT(runsOf(narrow), ElementsAre(run(7, {0, 0, 0}, 9), run(15, {1, 0, 0}, 9)));

  constexpr std::uint64_t huge = std::uint64_t{1} << 63;
  EXPECT_EQ(runsOf(dispatch({huge, 2, 1}, 16, Split::Columns)).back(),
            run(15, {huge / 16 * 15, 0, 0}, huge / 8));
}

TEST(Dispatch, AllDimensionsAreCutIntoEvenRuns) {
  EXPECT_THAT(runsOf(dispatch({2, 3, 3}, 5, Split::All)),
              ElementsAre(run(0, {0, 0, 0}, 3), run(1, {1, 1, 0}, 4), run(2, {1, 0, 1}, 3),
                          run(3, {0, 2, 1}, 4), run(4, {0, 1, 2}, 4)));
}

class UnitTime : public testing::Test {
protected:
  Cycles timeAfterPhase() {
    clock.endPhase();
    return clock.cost(0).total;
  }

  config::Device device = config::presetDevice("mppa256");
  UnitClock clock{device, {.pes = 16}};
};

TEST_F(UnitTime, APhaseWaitsForItsSlowestPe) {
  clock.compute(10, 0, 16);
  clock.compute(500, 3);
  clock.fault(5);
  EXPECT_EQ(timeAfterPhase(), 10 + 400 + 1100 + 2048);
  clock.compute(7, 1);
  EXPECT_EQ(timeAfterPhase(), 3558 + 7);
  EXPECT_EQ(clock.cost(0).computing, 510 + 7);
}

TEST_F(UnitTime, PesShareTheLink) {
  clock.fault(0, 16);
  EXPECT_EQ(timeAfterPhase(), 16 * 2048);
  EXPECT_EQ(clock.counters().bytesIn, 16 * 8192);
}

TEST_F(UnitTime, AnAccessWaitsOnlyForTheRestOfAPrefetch) {
  const Probes probes;
  const auto forget = [](Page) {};
  PeCache cache(device, 0, clock, probes);
  cache.prefetch(1, Prefetcher::Kernel, forget);
  clock.compute(1000, 0);
  cache.touch(1, false, forget);
  EXPECT_EQ(timeAfterPhase(), 100 + 1100 + 2048);

  cache.prefetch(2, Prefetcher::Kernel, forget);
  clock.compute(5000, 0);
  cache.touch(2, false, forget);
  EXPECT_EQ(timeAfterPhase(), 3248 + 100 + 5000);
  EXPECT_EQ(clock.counters().prefetches, 2);
  EXPECT_EQ(clock.counters().pageFaults, 0);
}

TEST_F(UnitTime, UnusedPrefetchesDelayOnlyLaterTrafficAndTheEnd) {
  for (unsigned pe = 0; pe < 16; ++pe)
    clock.startPrefetch(pe);
  EXPECT_EQ(timeAfterPhase(), 16 * 2048);
  clock.compute(20'000, 0, 16);
  EXPECT_EQ(timeAfterPhase(), 16 * 2048);
  clock.fault(0);
  EXPECT_EQ(timeAfterPhase(), 17 * 2048);
}

TEST_F(UnitTime, AsyncCopiesQueueAndOverlapWithWork) {
  clock.startCopyIn(0, 4000);
  const Cycles second = clock.startCopyIn(0, 4000);
  clock.compute(1500, 0);
  clock.waitForCopies(0, second);
  EXPECT_EQ(timeAfterPhase(), 100 + 1000 + 1000 + 1100);
}

class BoardTime : public testing::Test {
protected:
  BoardTime() { std::iota(units.begin(), units.end(), 0); }

  /// Each group takes 20 us to launch and 100 us to run.
  Interval launch(Nanoseconds ready, unsigned groups, Bytes traffic = 0) {
    LaunchCost cost{.counters = {.bytesIn = traffic}, .takesFreeUnits = true};
    for (unsigned unit = 0; unit < groups; ++unit)
      cost.units.push_back({unit, 40'000, 40'000});
    return timeline.launch(ready, cost, units).interval;
  }

  Timeline timeline{config::presetDevice("mppa256")};
  std::array<unsigned, 16> units{};
};

TEST_F(BoardTime, IndependentLaunchesOverlapWhereUnitsAreFree) {
  EXPECT_EQ(launch(0, 10), (Interval{0, 120'000}));
  EXPECT_EQ(launch(0, 6), (Interval{0, 120'000}));
  EXPECT_EQ(launch(0, 1), (Interval{120'000, 240'000}));
}

TEST_F(BoardTime, ALaterCommandFillsAnEarlierGap) {
  EXPECT_EQ(launch(500'000, 16), (Interval{500'000, 620'000}));
  EXPECT_EQ(launch(0, 16), (Interval{0, 120'000}));
}

TEST_F(BoardTime, LaunchesShareTheDdr) {
  EXPECT_EQ(launch(0, 1, 12'800'000).end, 1'020'000);
  EXPECT_EQ(launch(0, 1, 12'800'000).end, 2'020'000);
}

TEST_F(BoardTime, TheUnusedPartsOfBurstsHoldTheDdrToo) {
  const LaunchCost cost{.counters = {.bytesOut = 800'000}, .units = {{.ddrPadding = 12'000'000}}};
  EXPECT_EQ(timeline.launch(0, cost, units).interval.end, 1'020'000);
}

TEST_F(BoardTime, TheHostLinkCarriesOneTransferEachWay) {
  EXPECT_EQ(timeline.transfer(0, 7880, Direction::ToDevice), (Interval{0, 3000}));
  EXPECT_EQ(timeline.transfer(0, 7880, Direction::ToHost), (Interval{0, 3000}));
  EXPECT_EQ(timeline.transfer(0, 7880, Direction::ToDevice), (Interval{3000, 6000}));
}

TEST(Calendar, BooksTheFirstFreeStretch) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Calendar calendar;
    std::string busy(2000, ' ');
    for (int booking = 0; booking < 60; ++booking) {
      const std::size_t ready = random() % 600;
      const std::size_t length = 1 + random() % 20;
      const std::size_t start = busy.find(std::string(length, ' '), ready);
      busy.replace(start, length, length, '#');
      ASSERT_EQ(calendar.book(ready, length), (Interval{start, start + length}));
    }
  }
}

} // namespace
} // namespace mppasim::model
