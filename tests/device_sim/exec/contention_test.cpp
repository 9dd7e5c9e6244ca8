// What PEs cost each other, against times worked out from docs/reference/model.md.
#include "tests/device_sim/exec/kernel_runner.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>

namespace mppasim::test {
namespace {

class Contention : public testing::TestWithParam<const char*> {
protected:
  /// The cycles of one more turn, for each call. A call's last argument, the turns, is added here.
  static std::vector<double> cyclesPerTurn(const std::vector<KernelCall>& calls,
                                           Variables variables) {
    Batch batch{readFile(TEST_KERNELS "/contended.cl")};
    for (const KernelCall& call : calls)
      for (const std::uint32_t turns : {100, 200})
        batch.calls.emplace_back(call).arguments.emplace_back(turns);
    variables["MPPASIM_SET"] += ",clock_mhz=1000";
    variables["MPPASIM_ENGINE"] = GetParam();
    const std::vector<CallResult> results = runOnMppasim(batch, variables);
    std::vector<double> cycles;
    for (std::size_t i = 0; i < results.size(); i += 2)
      cycles.push_back(static_cast<double>(results[i + 1].figures.at("simulated_ns") -
                                           results[i].figures.at("simulated_ns")) /
                       100);
    return cycles;
  }

  static KernelCall strided(const char* kernel, std::uint32_t stride, std::size_t items = 16) {
    return {kernel, {{items}, {16}}, {Words(16 << 10), stride}};
  }
};

INSTANTIATE_TEST_SUITE_P(Engines, Contention, testing::Values("fibers", "lockstep"));

// Coolidge's 16 banks take turns every 16 words of local memory, and every 64 of the second level.
TEST_P(Contention, StoresToOneBankTakeTurns) {
  EXPECT_THAT(cyclesPerTurn({strided("store_local", 16), strided("store_local", 64),
                             strided("store_local", 256), strided("store_global", 64),
                             strided("store_global", 128), strided("store_global", 1024)},
                            {{"MPPASIM_DEVICE", "coolidge"},
                             {"MPPASIM_SET", "local.store_cycles=10,level2.store_cycles=20"}}),
              testing::ElementsAre(10, 4 * 10, 16 * 10, 20, 2 * 20, 16 * 20));
}

TEST_P(Contention, AtomicsOnOneWordTakeTurns) {
  const auto near = [](double cycles) { return testing::DoubleNear(cycles, 5); }; // For the loop.
  EXPECT_THAT(cyclesPerTurn({strided("count_local", 1), strided("count_local", 0),
                             strided("count_global", 1, 256), strided("count_global", 0, 256)},
                            {}),
              testing::ElementsAre(near(10), 16 * 10, near(1100), 256 * 40));
}

TEST_P(Contention, EachPeRunsAGroupIfLocalMemoryHasRoom) {
  // 16 units get 16 groups of one work-item each. Local memory has room for 16, or for 4.
  const std::vector<KernelCall> calls{
      {"rotate_values", {{256}, {1}}, {Words(256), Local{8 << 10}}},
      {"rotate_values", {{256}, {1}}, {Words(256), Local{32 << 10}}},
      {"rotate_values", {{768}, {3}}, {Words(768), Local{12}}}};
  // Otherwise the pages of the results would take longer than the turns.
  Variables variables{{"MPPASIM_SET", "bandwidths.link_per_cycle=8K,bandwidths.ddr=1000GB/s"}};
  const std::vector<double> onUnits = cyclesPerTurn(calls, variables);
  variables["POCL_MPPA_EXTRA_EXEC_MODE"] = "LW";
  EXPECT_THAT(cyclesPerTurn(calls, variables),
              testing::ElementsAre(onUnits[0] / 16, onUnits[1] / 4, onUnits[2] * 3 / 16));
}

} // namespace
} // namespace mppasim::test
