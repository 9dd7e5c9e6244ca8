// The cycles of loops must be those worked out from docs/reference/pe.md, on both engines.
#include "tests/device_sim/exec/kernel_runner.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>

namespace mppasim::test {
namespace {

using testing::ElementsAre;

/// On mppa256: two ALUs, a multiplier and a memory slot, and 3 cycles for a load and 4 for a float.
std::vector<CallResult> runOnBothEngines(const std::vector<KernelCall>& calls,
                                         const std::string& assignments) {
  const auto run = [&](const char* engine) {
    return runOnMppasim(
        {readFile(TEST_KERNELS "/pe_loops.cl"), calls},
        {{"MPPASIM_SET", "clock_mhz=1000," + assignments}, {"MPPASIM_ENGINE", engine}});
  };
  const std::vector<CallResult> lockstep = run("lockstep");
  std::vector<CallResult> fibers = run("fibers");
  for (std::size_t i = 0; i < calls.size(); ++i)
    EXPECT_EQ(lockstep[i].figures, fibers[i].figures) << calls[i].kernel;
  return fibers;
}

std::vector<std::uint64_t> cyclesPerIteration(std::initializer_list<const char*> kernels,
                                              const std::string& assignments) {
  std::vector<KernelCall> calls;
  for (const char* kernel : kernels)
    for (const std::uint32_t turns : {100, 101})
      calls.push_back({kernel, {{1}, {1}}, {Words(300), turns}});
  const std::vector<CallResult> results = runOnBothEngines(calls, assignments);
  std::vector<std::uint64_t> cycles;
  for (std::size_t i = 0; i < results.size(); i += 2)
    cycles.push_back(results[i + 1].figures.at("simulated_ns") -
                     results[i].figures.at("simulated_ns"));
  return cycles;
}

const std::string goodCompiler = "compiler.combining=on,compiler.hardware_loops=on,";

TEST(PeCosts, StrengthReductionLeavesOnlyTheLoadsAndTheArithmetic) {
  // Loads in cycles 0 and 1 and the multiply-add in 4; a load in 0, a product in 3 and a store
  // in 7.
  EXPECT_THAT(cyclesPerIteration({"dot_product", "scale"}, goodCompiler + "costs.taken_branch=9"),
              ElementsAre(5, 8));
}

TEST(PeCosts, AStoreMayStartBeforeItsValueIsReady) {
  EXPECT_THAT(cyclesPerIteration({"scale"}, goodCompiler + "pipeline.store_data=2"),
              ElementsAre(8 - 2));
}

TEST(PeCosts, ALoopThatTheHardwareDoesNotCountPaysForItsBranch) {
  EXPECT_THAT(cyclesPerIteration({"scale"}, "compiler.combining=on,costs.taken_branch=9"),
              ElementsAre(8 + 9));
}

TEST(PeCosts, APipelinedLoopTakesItsInitiationInterval) {
  // The sum's recurrence; two accesses; a load, a product and a store that a later load waits for;
  // and two accesses again, with a select in place of the branch.
  EXPECT_THAT(cyclesPerIteration({"dot_product", "scale", "running_product", "clamped"},
                                 goodCompiler + "compiler.pipelining=on"),
              ElementsAre(4, 2, 3 + 4 + 1, 2));
}

TEST(PeCosts, WorkItemsOnAUnitsOnlyPeArePipelinedToo) {
  const auto results = runOnBothEngines(
      {{"straight", {{8}, {8}}, {Words(16), 2U}}, {"straight", {{16}, {16}}, {Words(16), 2U}}},
      goodCompiler + "compiler.pipelining=on,pes_per_unit=1," + "latencies.group_start=0");
  EXPECT_EQ(results[1].figures.at("simulated_ns") - results[0].figures.at("simulated_ns"), 8 * 2);
}

TEST(PeCosts, SumsBeyondTheRegistersAreLoadedAndStoredInEveryIteration) {
  EXPECT_THAT(cyclesPerIteration({"sums_40"}, "registers.count=0"), ElementsAre(40));
  // The factor takes one of the 14 registers, and the spilled sums share another. The memory slot
  // is the busiest, but for the cycles in which it waits for the 12 sums that need no load.
  const std::vector<std::uint64_t> cycles =
      cyclesPerIteration({"sums_12", "sums_40"}, goodCompiler + "registers.count=14");
  EXPECT_EQ(cycles[0], 12);
  EXPECT_GE(cycles[1], 2 * (40 - 12));
  EXPECT_LE(cycles[1], (2 * (40 - 12)) + 12);
}

TEST(PeCosts, SplitVloadsStayInTheirLoopAndMoveOneElementAtATime) {
  // Whole, the sum stays in eight registers. Split, the memory slot takes 8 loads and 8 stores.
  EXPECT_THAT(cyclesPerIteration({"sum_in_memory"}, goodCompiler), ElementsAre(8));
  EXPECT_THAT(cyclesPerIteration({"sum_in_memory"}, goodCompiler + "compiler.split_vloads=on"),
              ElementsAre(16));
}

} // namespace
} // namespace mppasim::test
