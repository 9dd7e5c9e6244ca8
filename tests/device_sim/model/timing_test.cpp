// The expected values are worked out from docs/reference/model.md and the mppa256 preset: 400 MHz,
// 2048 cycles for a page on the link, 1100 for a round trip and 400 for a trap.
#include "device_sim/config/device_file.h"
#include "device_sim/model/block_schedule.h"
#include "device_sim/model/dispatch.h"
#include "device_sim/model/page_cache.h"
#include "device_sim/model/timeline.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace mppasim::model {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Dispatch, FewGroupsGetAUnitEach) {
  const Dispatch few = dispatch({1, 2, 2}, 16);
  EXPECT_TRUE(few.takesFreeUnits);
  EXPECT_THAT(few.chunks,
              ElementsAre(Chunk{0, {0, 0, 0}, {1, 1, 1}}, Chunk{1, {0, 1, 0}, {1, 2, 1}},
                          Chunk{2, {0, 0, 1}, {1, 1, 2}}, Chunk{3, {0, 1, 1}, {1, 2, 2}}));
  EXPECT_THAT(dispatch({4, 0, 1}, 16).chunks, IsEmpty());
}

TEST(Dispatch, ManyGroupsAreCutAlongXAlone) {
  const Dispatch narrow = dispatch({2, 9, 1}, 16);
  EXPECT_FALSE(narrow.takesFreeUnits);
  EXPECT_THAT(narrow.chunks,
              ElementsAre(Chunk{7, {0, 0, 0}, {1, 9, 1}}, Chunk{15, {1, 0, 0}, {2, 9, 1}}));

  constexpr std::uint64_t huge = std::uint64_t{1} << 63;
  EXPECT_EQ(dispatch({huge, 2, 1}, 16).chunks.back(),
            (Chunk{15, {huge / 16 * 15, 0, 0}, {huge, 2, 1}}));
}

TEST(BlockSchedule, FillsGapsButNeverPassesACall) {
  BlockSchedule schedule({.alu = 2, .multiply = 1, .memory = 1});
  EXPECT_EQ(schedule.issue(Slot::Multiply, 5, 1), (Interval{5, 6}));
  EXPECT_EQ(schedule.issue(Slot::Multiply, 0, 4), (Interval{0, 4}));
  EXPECT_EQ(schedule.issue(Slot::Multiply, 0, 2), (Interval{6, 8}));
  for (const Cycles start : {0, 0, 1})
    EXPECT_EQ(schedule.issue(Slot::Alu, 0, 1).start, start);
  EXPECT_EQ(schedule.runAlone(0, 10), 18);
  EXPECT_EQ(schedule.issue(Slot::Memory, 0, 1).start, 18);
  schedule.branch(0, 1);
  EXPECT_EQ(schedule.length(), 19);
}

TEST(SharedCache, ServesThePesByTurnsAndLastsAcrossPhases) {
  // One set of two lines.
  const config::Device device =
      config::presetDevice("coolidge", "cache.shared_size=128,cache.shared_ways=2");
  SharedCache cache(device, 2);
  for (const Page line : {2, 1, 2})
    cache.request(1, line);
  for (const Page line : {1, 2, 3})
    cache.request(0, line);
  // In the order 1 2, 2 1, 3 2, the line 3 evicts 2 just before its turn.
  EXPECT_THAT(cache.endPhase(), ElementsAre(2, 2));
  cache.request(0, 3);
  EXPECT_THAT(cache.endPhase(), ElementsAre(0, 0));

  for (Page turn = 0; turn < 3 * SharedCache::mostRequests; ++turn)
    cache.request(1, 10 + turn / 2);
  EXPECT_THAT(cache.endPhase(), ElementsAre(0, 3 * SharedCache::mostRequests / 2));
}

class UnitTime : public testing::Test {
protected:
  Cycles timeAfterPhase() {
    clock.endPhase();
    return clock.cost(0).total;
  }

  config::Device device = config::presetDevice("mppa256");
  UnitClock clock{device, 16};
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
  PageCache cache(device, 0, clock);
  cache.prefetch(1);
  clock.compute(1000, 0);
  cache.touch(1, false);
  EXPECT_EQ(timeAfterPhase(), 100 + 1100 + 2048);

  cache.prefetch(2);
  clock.compute(5000, 0);
  cache.touch(2, false);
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
