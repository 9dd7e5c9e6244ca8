// A large kernel starts on quick code, which must not show in its results or figures.
#include "tests/device_sim/exec/kernel_runner.h"
#include "tests/support/process.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <numeric>

namespace mppasim::test {
namespace {

TEST(Warmup, ALargeKernelGivesTheSameBeforeAndAfterItIsOptimised) {
  constexpr unsigned loops = 50;
  constexpr std::uint32_t items = 1024;
  Batch batch{"kernel void k(global uint* out, global const uint* in, uint turns) {\n"
              "  uint sum = get_global_id(0);\n"};
  for (unsigned loop = 0; loop < loops; ++loop)
    batch.source +=
        fmt::format("  for (uint i = 0; i < turns; ++i) sum += in[(sum + {}) % 1024];\n", loop);
  batch.source += "  out[get_global_id(0)] = sum;\n}";
  Words in(items);
  std::iota(in.begin(), in.end(), 7);
  // However fast the host is, the second is long enough to repay optimising.
  const std::array<std::uint32_t, 3> turns{2, 4000, 2};
  for (const std::uint32_t count : turns)
    batch.calls.push_back({"k", {{items}, {16}}, {Words(items), in, count}});

  const ScratchFolder emptyCache;
  const std::vector<CallResult> results =
      runOnMppasim(batch, {{"MPPASIM_CACHE", emptyCache / "cache"}});
  const std::vector<CallResult> lockstep = runOnMppasim(batch, {{"MPPASIM_ENGINE", "lockstep"}});
  EXPECT_EQ(results.front().engine, "fibers");
  EXPECT_EQ(results.back().engine, "lockstep");
  for (std::size_t call = 0; call < turns.size(); ++call) {
    std::uint32_t sum = items - 1;
    for (unsigned loop = 0; loop < loops; ++loop)
      for (unsigned turn = 0; turn < turns[call]; ++turn)
        sum += in[(sum + loop) % items];
    EXPECT_EQ(results[call].buffers[0].back(), sum);
    EXPECT_EQ(results[call].buffers, lockstep[call].buffers);
    EXPECT_EQ(results[call].figures, lockstep[call].figures);
  }
}

} // namespace
} // namespace mppasim::test
