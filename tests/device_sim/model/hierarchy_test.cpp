// The expected values are worked out from docs/reference/model.md, unless a test names a source.
#include "device_sim/config/device_file.h"
#include "device_sim/model/atomic_queues.h"
#include "device_sim/model/pe_cache.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

namespace mppasim::model {
namespace {

using testing::ElementsAre;
using Kind = Request::Kind;

/// One unit of a changed `mppa256`, with lines of 64 bytes that take 100 + 1 cycles from the DDR.
class SmallUnit {
public:
  explicit SmallUnit(const std::string& assignments, const UnitLayout& layout = {})
      : device(config::presetDevice("mppa256",
                                    "memory_system=lines,page_size=64,pages_per_pe=2,cache.ways=2,"
                                    "latencies.fault_trap=0,latencies.noc_round_trip=100,"
                                    "bandwidths.link_per_cycle=64," +
                                        assignments)),
        clock(device, layout) {
    for (unsigned pe = 0; pe < layout.pes; ++pe)
      caches.emplace_back(device, pe, clock, probes_);
  }

  void read(std::initializer_list<Page> pages, unsigned pe = 0) {
    for (const Page page : pages)
      caches[pe].touch(page, false, [](Page) {});
  }
  void write(Page page) {
    caches[0].touch(page, true, [](Page) {});
  }
  void store(Bytes address, Bytes size, unsigned instructions = 1) {
    clock.pay(0, clock.fareOf({size, instructions, true}, false), address);
  }
  UnitCost finish() {
    for (PeCache& cache : caches)
      cache.flush([](Page) {});
    clock.endPhase();
    clock.finish();
    return clock.cost(0);
  }

  config::Device device;
  UnitClock clock;
  std::vector<PeCache> caches;

private:
  Probes probes_;
};

std::uint64_t faultsWith(const std::string& replacement) {
  SmallUnit unit("memory_system=pages,pages_per_pe=3,page_replacement=" + replacement);
  unit.read({7, 9, 1, 2, 9, 3, 9, 4, 2, 3, 9, 3, 2, 1, 2, 9, 1, 7, 9, 1});
  unit.finish();
  return unit.clock.counters().pageFaults;
}

// The reference string that textbooks on operating systems use, with its page 0 called 9.
TEST(Replacement, GivesTheTextbookCounts) {
  EXPECT_EQ(faultsWith("fifo"), 15);
  EXPECT_EQ(faultsWith("lru"), 12);
}

// With one page too many, the page that is left out is any of the 10 others alike, and so comes up
// after 5.5 accesses on average.
TEST(Replacement, AtRandomKeepsMostOfALoopThatIsJustTooLong) {
  SmallUnit unit("memory_system=pages,pages_per_pe=10,page_replacement=random");
  for (unsigned turn = 0; turn < 10'000; ++turn)
    unit.read({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  unit.finish();
  EXPECT_NEAR(unit.clock.counters().pageFaults, 110'000 / 5.5, 400);
}

TEST(FirstLevel, FetchesTheFollowingLinesOnAMiss) {
  SmallUnit unit("pages_per_pe=8,cache.prefetch=1");
  unit.read({1, 2, 3, 4});
  // A prefetch starts when its miss has ended.
  EXPECT_EQ(unit.finish().total, 4 * 101);
  EXPECT_EQ(unit.clock.counters().pageFaults, 2);
  EXPECT_EQ(unit.clock.counters().prefetches, 2);
}

TEST(FirstLevel, WithoutACacheMovesOnlyTheBytesThatAreUsed) {
  SmallUnit unit("cache.path=direct,bandwidths.ddr_burst=32");
  unit.clock.pay(0, unit.clock.fareOf({.size = 4}, false), 64);
  unit.store(64, 8, 2);
  const UnitCost cost = unit.finish();
  EXPECT_EQ(cost.total, 101);
  EXPECT_EQ(cost.ddrPadding, 3 * (32 - 4));
  EXPECT_EQ(unit.clock.counters(), (Counters{.bytesIn = 4, .bytesOut = 8}));
}

TEST(OuterLevels, ALargerBlockServesSeveralLines) {
  SmallUnit unit("level2.size=4K,level2.block_size=256,level2.latency=10");
  unit.read({4, 5, 6, 7, 8});
  EXPECT_EQ(unit.finish().total, 5 * 10 + 2 * (100 + 4));
  EXPECT_EQ(unit.clock.counters().bytesIn, 2 * 256);
}

TEST(OuterLevels, EachAddsItsLatencyToWhatItMisses) {
  SmallUnit unit(
      "level2.size=256,level2.ways=4,level2.latency=10,level3.size=1K,level3.latency=30");
  unit.read({1, 2, 3, 1}); // The second 1 is still in the second level,
  unit.read({4, 5, 2});    // but 2 only in the third.
  EXPECT_EQ(unit.finish().total, 5 * (10 + 30 + 101) + 10 + (10 + 30));
}

TEST(OuterLevels, APeWaitsForTheRestOfAnothersFetch) {
  for (const auto& [scope, fetches, end] : {std::tuple("unit", 1, 111), {"pe", 2, 50 + 111}}) {
    SmallUnit unit(std::string("level2.size=1K,level2.latency=10,level2.scope=") + scope,
                   {.pes = 2});
    unit.clock.compute(50, 0);
    unit.read({1}, 0);
    unit.read({1}, 1);
    EXPECT_EQ(unit.finish().total, end) << scope;
    EXPECT_EQ(unit.clock.counters().bytesIn, fetches * 64) << scope;
  }
}

TEST(OuterLevels, KeepStoresOnlyIfTheyWriteBack) {
  for (const auto& [writes, in, out] : {std::tuple("back", 64, 64), {"through", 0, 40}}) {
    SmallUnit unit(std::string("level2.size=1K,level2.writes=") + writes);
    for (unsigned store = 0; store < 10; ++store)
      unit.store(64, 4);
    unit.finish();
    EXPECT_EQ(unit.clock.counters().bytesIn, in) << writes;
    EXPECT_EQ(unit.clock.counters().bytesOut, out) << writes;
  }
}

TEST(OuterLevels, TakeThePagesThatPesWriteBack) {
  SmallUnit unit("cache.writes=back,level2.size=1K,level2.writes=back");
  for (const Page page : {1, 2, 3, 1, 2, 3})
    unit.write(page);
  unit.finish();
  EXPECT_EQ(unit.clock.counters(),
            (Counters{.pageFaults = 6, .writeBacks = 6, .bytesIn = 192, .bytesOut = 192}));
}

TEST(OuterLevels, GoOnAtTheirLateRateBeyondTheRequestsThatTheyKeep) {
  const SmallUnit unit("level2.size=1K");
  OuterMemory levels(unit.device, 1);
  // One line comes up many times at first, and then each line twice.
  constexpr std::uint32_t most = OuterMemory::mostRequests;
  for (std::uint32_t turn = 0; turn < 3 * most; ++turn)
    levels.add(0, {.place = turn < most / 2 ? 1 : turn / 2, .kind = Kind::Read});
  std::array<Cycles, 1> stalls{};
  const std::uint64_t misses = 1 + (3 * most - most / 2) / 2;
  EXPECT_EQ(levels.serve(stalls).in, misses * 64);
  EXPECT_THAT(stalls, ElementsAre(misses * 101));
}

/// Steps through the cycles one by one, with a queue at each of 4 banks of 8 bytes.
std::vector<Cycles> waitsAtBanks(const std::vector<std::vector<Request>>& ofPe) {
  std::vector<Cycles> waited(ofPe.size());
  std::vector<std::size_t> next(ofPe.size());
  std::array<Cycles, 4> backlog{};
  for (Cycles cycle = 0; cycle < 5000; ++cycle) {
    for (std::size_t pe = 0; pe < ofPe.size(); ++pe) {
      while (next[pe] < ofPe[pe].size() && ofPe[pe][next[pe]].time + waited[pe] == cycle) {
        const Request& request = ofPe[pe][next[pe]++];
        Cycles& ahead = backlog.at(request.place / 8 % 4);
        waited[pe] += ahead;
        ahead += std::max((request.size + 7) / 8, 3 * request.stores);
      }
    }
    for (Cycles& ahead : backlog)
      ahead -= ahead != 0 ? 1 : 0;
  }
  return waited;
}

TEST(Banks, ServeRequestsInTheOrderOfTheirArrival) {
  const SmallUnit unit("local.banks=4,local.interleave=8,local.bank_width=8,local.store_cycles=3");
  std::mt19937 random(1);
  for (unsigned round = 0; round < 100; ++round) {
    std::vector<std::vector<Request>> ofPe(1 + random() % 11);
    OuterMemory memory(unit.device, ofPe.size());
    for (unsigned pe = 0; pe < ofPe.size(); ++pe) {
      for (Cycles time = 0, count = random() % 30; count-- > 0; time += random() % 9) {
        const auto stores = static_cast<std::uint8_t>(random() % 3);
        ofPe[pe].push_back({time, static_cast<std::uint32_t>(random() % 100),
                            static_cast<std::uint16_t>(1 + random() % 40), stores, Kind::Local});
        memory.add(pe, ofPe[pe].back());
      }
    }
    std::vector<Cycles> stalls(ofPe.size());
    memory.serve(stalls);
    ASSERT_EQ(stalls, waitsAtBanks(ofPe)) << "round " << round;
  }
}

TEST(Banks, HoldAPeUntilTheyHaveTakenTheLastInstructionOfItsStore) {
  SmallUnit unit("level2.size=1K,level2.writes=back,level2.banks=1,level2.store_cycles=3");
  unit.clock.compute(8, 0); // The PE would have issued them in the cycles 1 to 8.
  unit.store(64, 8, 8);
  unit.clock.endPhase();
  EXPECT_EQ(unit.clock.cost(0).total, 1 + 7 * 3);
}

TEST(LocalMemory, IsCachedForAPhaseAndCountsAsNoMiss) {
  SmallUnit unit("local.path=cached,local.latency=7", {.firstLocalPage = 50});
  unit.read({1, 50, 50, 1});
  unit.caches[0].dropLocalLines([](Page) {});
  unit.read({1, 50});
  EXPECT_EQ(unit.finish().total, 101 + 2 * 7);
  EXPECT_EQ(unit.clock.counters(), (Counters{.pageFaults = 1, .bytesIn = 64}));
}

TEST(GroupsOnPes, RunSideBySideAndShareTheLink) {
  for (const auto& [link, end] : {std::pair(64, 300 + 101), {1, 8 * 64}}) {
    SmallUnit unit("bandwidths.link_per_cycle=" + std::to_string(link), {.groupsAtOnce = 16});
    for (unsigned pe = 0; pe < 8; ++pe) {
      if (pe != 0)
        unit.clock.startNextPe();
      unit.clock.compute(pe == 3 ? 300 : 10, 0);
      unit.read({1});
      unit.caches[0].flush([](Page) {});
      unit.clock.endPhase();
    }
    EXPECT_EQ(unit.finish(), (UnitCost{.total = Cycles(end), .computing = 300, .groupsAtOnce = 8}));
  }
}

auto at(std::initializer_list<Bytes> places) {
  return [places = std::vector(places)](auto visit) { std::ranges::for_each(places, visit); };
}

TEST(AtomicQueues, CountTheBusiestWordOfEachPhaseOrOfAllUnits) {
  LocalAtomicQueues local(64);
  local.join(at({0, 4, 4, 60, 4}));
  EXPECT_EQ(local.endPhase(), 3);
  EXPECT_EQ(local.endPhase(), 0);
  local.join(at({4, 8, 8}));
  EXPECT_EQ(local.endPhase(), 2);

  GlobalAtomicQueues first;
  GlobalAtomicQueues second;
  first.join(at({8192, 8192, 8196}));
  second.join(at({8196, 8196}));
  EXPECT_EQ((first += second).longest(), 3);
}

} // namespace
} // namespace mppasim::model
