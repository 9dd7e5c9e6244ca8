// Requests that PEs make together must cost just what they do when each PE makes its own.
#include "device_sim/config/device_file.h"
#include "device_sim/model/lane_clock.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

namespace mppasim::model {
namespace {

constexpr Page firstLocalLine = 8192;

/// Runs the same random kernel on two clocks.
class TwinClocks {
public:
  explicit TwinClocks(unsigned seed)
      : random_(seed),
        device_(config::presetDevice(
            "coolidge",
            fmt::format(
                "level2.size={}K,level2.ways={},level2.banks={},local.banks={},level2.latency={}",
                1 << below(7), 1 << below(4), below(5), below(5),
                below(20) == 0 ? 10'000'000 : 23))),
        layout_{.pes = below(2) == 0 ? 16 : 2 + below(14), .firstLocalPage = firstLocalLine} {}

  /// A group repeats its steps at rising addresses, so that batches repeat too.
  void runGroups() {
    struct Step {
      PeMask pes;
      unsigned kind;
      Page line;
      unsigned stride;
      unsigned betweenLanes; ///< In bytes.
      unsigned cycles;
    };
    const PeMask all = (1U << layout_.pes) - 1;
    std::vector<Step> steps(1 + below(6));
    for (Step& step : steps)
      step = {below(3) != 0 ? all : 1 + below(all), below(5), 1 + below(900), below(20),
              below(3) == 0 ? 4U << below(9) : 0,   below(60)};
    const unsigned turns = below(2) == 0 ? 1 : 1 + below(80);
    for (unsigned group = 0; group < 30; ++group) {
      lanes_.open();
      for (unsigned turn = 0; turn < turns; ++turn)
        for (const Step& step : steps)
          run(step.pes, step.kind, step.line + (group + turn) * step.stride, step.betweenLanes,
              step.cycles);
      lanes_.endPhase();
      lanes_.close();
      apart.endPhase();
      ASSERT_EQ(together.now(0), apart.now(0)) << "after group " << group;
    }
  }

private:
  unsigned below(unsigned end) { return random_() % end; }

  /// Kinds 0 and 1 are misses, and the odd kinds are in local memory.
  void run(PeMask pes, unsigned kind, Page line, unsigned betweenLanes, unsigned cycles) {
    const bool isLocal = kind % 2 == 1;
    const DirectAccess store{.size = 4, .instructions = kind == 4 ? 3U : 1U, .isWrite = true};
    const Fare fare = kind < 2 ? apart.fareOfMiss(isLocal) : apart.fareOf(store, isLocal);
    const Bytes start = (line + (isLocal ? firstLocalLine : 0)) * device_.pageSize;
    PeVector offsets{};
    for (unsigned pe = 0; pe < layout_.pes; ++pe) {
      offsets[pe] = pe * betweenLanes;
      if ((pes >> pe & 1) == 0)
        continue;
      apart.pay(pe, fare, start + offsets[pe]);
      apart.compute(cycles, pe);
    }
    lanes_.pay(pes, fare, start, offsets, layout_.pes * betweenLanes);
    lanes_.compute(flagsOf(pes) & cycles);
    if (below(40) == 0) { // As when the log is full.
      lanes_.close();
      lanes_.open();
    }
  }

  std::mt19937 random_;
  config::Device device_;
  UnitLayout layout_;

public:
  UnitClock together{device_, layout_};
  UnitClock apart{device_, layout_};

private:
  LaneClock lanes_{together};
};

TEST(WaveRequests, CostWhatEachPesOwnRequestsDo) {
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    TwinClocks clocks(seed);
    for (int kernel = 0; kernel < 3; ++kernel)
      clocks.runGroups();
    clocks.together.finish();
    clocks.apart.finish();
    EXPECT_EQ(clocks.together.cost(0), clocks.apart.cost(0));
    for (const auto count : {&Counters::pageFaults, &Counters::bytesIn, &Counters::bytesOut})
      EXPECT_EQ(clocks.together.counters().*count, clocks.apart.counters().*count);
  }
}

} // namespace
} // namespace mppasim::model
