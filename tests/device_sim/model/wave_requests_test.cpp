// Requests that PEs make together must cost just what they do when each PE makes its own.
#include "device_sim/config/device_file.h"
#include "device_sim/model/unit_clock.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

namespace mppasim::model {
namespace {

constexpr Page firstLocalLine = 4096;

/// Runs the same random kernel on two clocks.
class TwinClocks {
public:
  explicit TwinClocks(unsigned seed)
      : random_(seed),
        device_(config::presetDevice(
            "coolidge", fmt::format("level2.size={}K,level2.ways={},level2.banks={},local.banks={}",
                                    1 << below(7), 1 << below(4), below(5), below(5)))),
        layout_{.pes = below(2) == 0 ? 16 : 2 + below(14), .firstLocalPage = firstLocalLine} {}

  /// A group repeats its steps at rising addresses, so that batches repeat too.
  void runGroups() {
    struct Step {
      PeMask pes;
      unsigned kind;
      Page line;
      unsigned stride;
      Cycles cycles;
    };
    const PeMask all = (1U << layout_.pes) - 1;
    std::vector<Step> steps(1 + below(6));
    for (Step& step : steps)
      step = {below(3) != 0 ? all : 1 + below(all), below(5), 1 + below(900), below(20), below(60)};
    const unsigned turns = below(2) == 0 ? 1 : 1 + below(80);
    for (unsigned group = 0; group < 30; ++group) {
      for (unsigned turn = 0; turn < turns; ++turn)
        for (const Step& step : steps)
          run(step.pes, step.kind, step.line + (group + turn) * step.stride, step.cycles);
      together.endPhase();
      apart.endPhase();
      ASSERT_EQ(together.now(0), apart.now(0)) << "after group " << group;
    }
  }

private:
  unsigned below(unsigned end) { return random_() % end; }

  void run(PeMask pes, unsigned kind, Page line, Cycles cycles) {
    line += kind % 2 == 1 ? firstLocalLine : 0;
    const DirectAccess store{.size = 4, .instructions = kind == 4 ? 3U : 1U, .isWrite = true};
    const Bytes address = line * device_.pageSize;
    kind < 2 ? together.missTogether(pes, line) : together.accessTogether(pes, address, store);
    for (unsigned pe = 0; pe < layout_.pes; ++pe) {
      if ((pes >> pe & 1) == 0)
        continue;
      kind < 2 ? apart.miss(pe, line) : apart.accessDirectly(pe, address, store);
      together.compute(cycles, pe);
      apart.compute(cycles, pe);
    }
  }

  std::mt19937 random_;
  config::Device device_;
  UnitLayout layout_;

public:
  UnitClock together{device_, layout_};
  UnitClock apart{device_, layout_};
};

TEST(WaveRequests, CostWhatEachPesOwnRequestsDo) {
  if (!host::hasWideVectors())
    GTEST_SKIP() << "This host takes every request by itself.";
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    TwinClocks clocks(seed);
    for (int kernel = 0; kernel < 3; ++kernel)
      clocks.runGroups();
    clocks.together.finish();
    clocks.apart.finish();
    EXPECT_EQ(clocks.together.cost(0).total, clocks.apart.cost(0).total);
    for (const auto count : {&Counters::pageFaults, &Counters::bytesIn, &Counters::bytesOut})
      EXPECT_EQ(clocks.together.counters().*count, clocks.apart.counters().*count);
  }
}

} // namespace
} // namespace mppasim::model
