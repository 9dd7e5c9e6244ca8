// Kernels' times must be those worked out from docs/reference/model.md, and keep to their bounds.
#include "tests/device_sim/exec/kernel_runner.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace mppasim::test {
namespace {

using testing::ElementsAre;

std::vector<CallResult> runTimed(std::vector<KernelCall> calls, const char* preset,
                                 const std::string& assignments, const char* engine = "auto") {
  return runOnMppasim(
      {readFile(TEST_KERNELS "/timed.cl"), std::move(calls)},
      {{"MPPASIM_DEVICE", preset}, {"MPPASIM_SET", assignments}, {"MPPASIM_ENGINE", engine}});
}

std::uint64_t timeOf(const CallResult& result) { return result.figures.at("simulated_ns"); }

std::vector<std::uint64_t> cyclesPerTurn(const char* preset, const std::string& assignments) {
  std::vector<KernelCall> calls;
  for (const char* kernel : {"chain_of_three", "two_chains", "sixteen_chains", "sine", "power"})
    for (const std::uint32_t turns : {100, 101})
      calls.push_back({kernel, {{1}, {1}}, {Words(48), turns}});
  const std::vector<CallResult> results = runTimed(calls, preset, "clock_mhz=1000," + assignments);
  std::vector<std::uint64_t> cycles;
  for (std::size_t i = 0; i < results.size(); i += 2)
    cycles.push_back(timeOf(results[i + 1]) - timeOf(results[i]));
  return cycles;
}

// A float takes 4 cycles and the one slot for 1. After a call, which overlaps with nothing, the
// loop has still to count, compare and branch.
TEST(BlockCosts, AreThoseOfTheLongestChainOrTheBusiestSlot) {
  EXPECT_THAT(cyclesPerTurn("mppa256", "math.sin=500,math.exp2=70"),
              ElementsAre(3 * 4, 4, 16, 500 + 3, 2 * 70 + 3));
  // Two floats fit in a register, doubles cost no more than floats, and a taken branch 2 more.
  EXPECT_THAT(cyclesPerTurn("coolidge", "pipeline.float=7,costs.math_function=9"),
              ElementsAre(3 * 7, 7, 8, 9 + 5, 9 + 5));
}

TEST(LineCaches, ASharedLevelFetchesALineOnceForAllPes) {
  for (const char* engine : {"fibers", "lockstep"}) {
    const auto run = [&](const char* assignments) {
      return runTimed({{"read_together", {{16}, {16}}, {Words(1600), Words(16), 100U}}}, "coolidge",
                      assignments, engine)[0];
    };
    const CallResult alone = run("bandwidths.link_per_cycle=64,cache.shared_size=0");
    const CallResult shared =
        run("bandwidths.link_per_cycle=64,level2.block_size=64,level2.banks=0,"
            "level2.writes=through,level2.latency=23");
    EXPECT_EQ(alone.figures.at("bytes_in"), 16 * 100 * 64);
    EXPECT_EQ(shared.figures.at("bytes_in"), 100 * 64);
    EXPECT_EQ(shared.figures.at("page_faults"), 16 * 100);
    EXPECT_EQ(shared.figures.at("bytes_out"), 16 * 4);
    // The first PE finds nothing there, and the others wait for its fetch.
    EXPECT_EQ(timeOf(shared), timeOf(alone) + 100 * 23);
  }
}

TEST(PageCaches, ASharedLevelFetchesAPageOnceForAllPes) {
  for (const char* engine : {"fibers", "lockstep"}) {
    const CallResult shared =
        runTimed({{"read_together", {{16}, {16}}, {Words(8192), Words(16), 512U}}}, "mppa256",
                 "cache.shared_size=64K", engine)[0];
    // Four pages of the input, and one of the output.
    EXPECT_EQ(shared.figures.at("page_faults"), 16 * 5);
    EXPECT_EQ(shared.figures.at("bytes_in"), 5 * 8192);
  }
}

TEST(AsyncCopyCosts, ABoxIsOneCopyAndAFenceHoldsTheNext) {
  const auto call = [](std::uint32_t fenced) {
    return KernelCall{"copy_both_ways", {{16}, {16}}, {Words(500), Words(400), fenced}};
  };
  for (const char* engine : {"fibers", "lockstep"}) {
    const auto results = runTimed({call(0), call(1)}, "mppa256", "clock_mhz=1000", engine);
    EXPECT_EQ(results[0].figures.at("bytes_in"), 1600);
    // The launch, the group's start, two set-ups, 1600 bytes, a round trip and the barrier, and a
    // few instructions between them. With the fence, the second set-up is hidden by the first copy.
    const std::uint64_t overlapped = 20'000 + 100 + 2 * 100 + 400 + 1100 + 40;
    EXPECT_NEAR(timeOf(results[0]), overlapped, 15);
    EXPECT_NEAR(timeOf(results[1]), overlapped - 100 + 400 + 1100, 15);
  }
}

class KernelTimeProperties : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(Seeds, KernelTimeProperties, testing::Range(0U, 6U));

TEST_P(KernelTimeProperties, HoldAsADeviceGetsFaster) {
  std::mt19937 random(GetParam());
  const auto upTo = [&](std::uint32_t most) {
    return 1 + static_cast<std::uint32_t>(random() % most);
  };
  const char* preset = GetParam() % 2 == 0 ? "mppa256" : "coolidge";
  std::vector<KernelCall> calls(20);
  for (KernelCall& call : calls)
    call = {"mixture",
            {{16 * std::size_t{upTo(60)}}, {16}},
            {Words(8192), Words(1024), upTo(200), upTo(upTo(3000))}};

  // Clock in MHz, link in bytes a cycle and DDR in MB/s, which are raised one after the other.
  std::array<std::uint64_t, 3> speeds{upTo(1500), upTo(16), 10 * upTo(2000)};
  const auto& [clock, link, ddr] = speeds;
  const std::string rest =
      ",latencies.launch_ns=0,latencies.group_start=0,widths.vector=4,page_size=" +
      std::to_string(32 << upTo(5)) + ",cache.shared_size=" + (GetParam() % 4 == 1 ? "16K" : "0");
  std::vector<CallResult> slower;
  for (std::size_t raised = 0; raised <= speeds.size(); ++raised) {
    const std::vector<CallResult> results =
        runTimed(calls, preset,
                 "clock_mhz=" + std::to_string(clock) +
                     ",bandwidths.link_per_cycle=" + std::to_string(link) +
                     ",bandwidths.ddr=" + std::to_string(ddr) + "MB/s" + rest);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const auto& figures = results[i].figures;
      const std::uint64_t time = timeOf(results[i]);
      const std::uint64_t unitCycles = time * clock / 1000 * figures.at("units_used");
      const std::uint64_t multiplies =
          calls[i].range.global[0] * 4 * std::get<std::uint32_t>(calls[i].arguments[2]);
      EXPECT_GE(time * ddr, (figures.at("bytes_in") + figures.at("bytes_out")) * 1000);
      EXPECT_GE(unitCycles * link, std::max(figures.at("bytes_in"), figures.at("bytes_out")));
      EXPECT_GE(unitCycles * 16, multiplies);
      EXPECT_LE(time, slower.empty() ? time : timeOf(slower[i]));
    }
    slower = results;
    if (raised < speeds.size())
      speeds[raised] += upTo(static_cast<std::uint32_t>(speeds[raised]));
  }
}

} // namespace
} // namespace mppasim::test
