#include "device_sim/codegen/jit.h"
#include "device_sim/config/device_file.h"
#include "runtime/compiler/compiler.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace mppasim::codegen {
namespace {

using testing::HasSubstr;
using testing::Optional;
using testing::ThrowsMessage;

class Codegen : public testing::Test {
protected:
  std::shared_ptr<const compiler::Module> build(const std::string& source) {
    const compiler::Result built =
        compiler::Compiler({.device = device}).build(source, "-DSIDE=64 -DGROUP=16");
    if (!built.module)
      throw std::runtime_error(built.log);
    return built.module;
  }

  KernelLayout layoutOf(const std::string& body) {
    const auto module = build("kernel void k(global volatile int* p, int n) {\n" + body + "\n}");
    return describeKernel(*module->bitcode, "k", device);
  }

  std::optional<std::string> obstacleFor(const std::string& body) {
    return lockstepObstacle(layoutOf(body), device);
  }

  config::Device device = config::presetDevice("mppa256");
};

// The engines' tests run such code only on a host that has AVX-512. This much works on any.
TEST_F(Codegen, MakesAndLinksCodeForAvx512) {
  const auto module = build(test::readFile(BENCH_KERNELS));
  Jit jit(device, "skylake-avx512");
  for (const compiler::KernelInfo& kernel : module->kernels)
    EXPECT_NE(jit.compile(*module->bitcode, kernel.name, {WaveMapping::of({16, 1, 1}, 16)}).entry,
              nullptr);
}

TEST_F(Codegen, CachesCodeUnderAllThatItDependsOn) {
  std::map<std::vector<std::string>, std::string> kept;
  const CodeCache cache = [&](std::span<const std::string_view> key, const auto& make) {
    std::string& object = kept[{key.begin(), key.end()}];
    return object = object.empty() ? make() : object;
  };
  const auto module = build("kernel void k(global int* p) { *p = 1; } kernel void other() {}");
  const CodeKind row{WaveMapping::of({16, 1, 1}, 16)};
  const auto jitFor = [&](const char* settings, const char* cpu = "") {
    return Jit(config::presetDevice("mppa256", settings), cpu, Checking::Off, {}, cache);
  };

  for (int process = 0; process < 2; ++process) {
    Jit jit = jitFor("");
    EXPECT_NE(jit.compile(*module->bitcode, "k", row).entry, nullptr);
    jit.compile(*module->bitcode, "k", {row.wave, true});
    jit.compile(*module->bitcode, "k", {row.wave, false, false});
    jit.compile(*module->bitcode, "k",
                {.wave = row.wave, .specialization = {.samplers = {{8, 1}}}});
    jit.compile(*module->bitcode, "k", {WaveMapping::of({4, 4, 1}, 16)});
    jit.compile(*module->bitcode, "k", {});
    jit.compile(*module->bitcode, "other", row);
    jit.compile(*build("kernel void k() {}")->bitcode, "k", row);
    jitFor("page_size=4K").compile(*module->bitcode, "k", row);
    jitFor("costs.memory=2").compile(*module->bitcode, "k", row);
    jitFor("", "x86-64").compile(*module->bitcode, "k", row);
    EXPECT_EQ(kept.size(), 11U);
  }
}

TEST_F(Codegen, NamesAnUnknownCpu) {
  EXPECT_THAT([] { checkHostCanRun("z80"); }, ThrowsMessage<CodegenError>(HasSubstr("'z80'")));
}

TEST_F(Codegen, TellsLoopsThatMayWait) {
  for (const char* loop : {
           "while (atomic_xchg(p, 1)) {}",
           "for (int slot = n; atomic_cmpxchg(&p[slot & 255], 0, n) != 0;) ++slot;",
           "for (int i = 0; i < n; ++i) if (*p) break;",
           "while (!*(global int*)p) barrier(CLK_GLOBAL_MEM_FENCE);",
           "for (int i = 0; i < n;) if (p[i]) ++i;",
           "while (atomic_dec(p) <= 0) atomic_inc(p);",
           "int v; do v = *p; while (v == 0 || atomic_cmpxchg(p, v, v - 1) != v);",
           "for (bool done = false; !done;) if (!atomic_cmpxchg(p, 0, 1)) { *p = 0; done = true; }",
       })
    EXPECT_TRUE(layoutOf(loop).mayWait) << loop;
}

TEST_F(Codegen, TellsLoopsThatNeverWait) {
  for (const char* loop : {
           "for (int i = 0; i < n; ++i) if (p[i] > 3) p[i] = 0;",
           "for (int i = n; i > 0; i >>= 1) p[i] += p[2 * i];",
           "for (int i = 0; ((global int*)p)[i]; ++i) atomic_inc(p + n);",
       })
    EXPECT_FALSE(layoutOf(loop).mayWait) << loop;
}

TEST_F(Codegen, LockstepHasOnlySixteenLanes) {
  device = config::presetDevice("mppa256", "pes_per_unit=32");
  EXPECT_THAT(obstacleFor("*p = n;"), Optional(HasSubstr("32 PEs")));
}

TEST(WaveMappings, HaveStepsWhereAllWavesAgree) {
  const WaveMapping square = WaveMapping::of({8, 8, 1}, 16);
  EXPECT_EQ(square.wholeGroup, std::nullopt);
  EXPECT_EQ(square.localIdSteps[0], (LaneOffsets{0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(square.localIdSteps[1], (LaneOffsets{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}));

  const WaveMapping odd = WaveMapping::of({5, 7, 1}, 16);
  EXPECT_TRUE(odd.lastWaveIsShort);
  EXPECT_EQ(odd.localIdSteps[0], std::nullopt);
  EXPECT_EQ(odd.localIdSteps[2], LaneOffsets{});
}

} // namespace
} // namespace mppasim::codegen
