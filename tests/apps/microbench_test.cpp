#include "device_sim/config/device_file.h"
#include "device_sim/config/device_keys.h"
#include "tests/apps/app_fixture.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::test {
namespace {

struct Target {
  const char* preset;
  const char* assignments;
};

void PrintTo(const Target& target, std::ostream* out) {
  const std::string_view changes = target.assignments;
  *out << target.preset << (changes.empty() ? "" : "-") << changes.substr(0, changes.find('='));
}

class Microbench : public AppTest, public testing::WithParamInterface<Target> {};

// A key that isn't measured comes from the base preset, which the changed devices would expose.
INSTANTIATE_TEST_SUITE_P(
    Devices, Microbench,
    testing::Values(
        Target{"mppa256", ""}, Target{"coolidge", ""},
        Target{"mppa256",
               "compute_units=6 pes_per_unit=12 max_work_group_size=24 local_memory=48K "
               "global_memory=96M page_size=2K pages_per_pe=23 clock_mhz=650 slots.alu=3 "
               "slots.memory=2 widths.vector=4 widths.access=16 pipeline.alu=2 pipeline.multiply=3 "
               "pipeline.float=5 pipeline.load=4 costs.multiply=2 costs.divide=33 costs.float=3 "
               "costs.double=6 costs.float_divide=27 costs.local_atomic=17 "
               "latencies.noc_round_trip=730 latencies.fault_trap=210 latencies.dma_setup=55 "
               "latencies.barrier=9 latencies.group_start=340 latencies.launch_ns=7700 "
               "latencies.host_link_ns=1250 bandwidths.link_per_cycle=7 bandwidths.ddr=9.1GB/s "
               "bandwidths.host_link=3.3GB/s page_replacement=lru dispatch.split=all "
               "atomics.local_hold=7 atomics.global_hold=61 local.banks=8 local.interleave=16 "
               "local.store_cycles=5"},
        Target{"mppa256",
               "slots.alu=4 slots.multiply=2 slots.memory=2 slots.float_add=3 slots.full_alu=1 "
               "registers.count=90 registers.size=8 pipeline.store_data=2 costs.unaligned=1 "
               "costs.taken_branch=5 costs.loop_setup=7 compiler.combining=on "
               "compiler.hardware_loops=on compiler.pipelining=on"},
        Target{
            "coolidge",
            "page_size=128 pages_per_pe=48 cache.ways=3 cache.shared_size=96K cache.shared_ways=8 "
            "cache.shared_latency=31 slots.multiply=2 costs.memory=2 latencies.fault_trap=12 "
            "math.sin=45 math.pow=777 math.hypot=19 bandwidths.ddr=200GB/s "
            "page_replacement=fifo dispatch.split=columns level2.block_size=512 level2.banks=4 "
            "level2.store_cycles=5 local.latency=13 local.banks=0"}));

TEST_P(Microbench, RecoversTheDeviceFileWithinFivePercent) {
  const auto [preset, assignments] = GetParam();
  launcherOptions_ = {"--device", preset};
  if (*assignments != 0)
    launcherOptions_ = launcherOptions_ + Words{"--set", assignments};
  succeed({"microbench", "--repeats", "1", "-o", "found.toml"});

  const config::Device truth = config::presetDevice(preset, assignments);
  const config::Device found = config::DeviceFile::parse(read("found.toml"), "found.toml").device();
  for (const config::DeviceKey& key : config::deviceKeys()) {
    const auto expected = static_cast<double>(key.field.get(truth));
    EXPECT_NEAR(static_cast<double>(key.field.get(found)), expected, 0.05 * expected) << key.path;
  }

  // Each unit adds its link's bandwidth, until the DDR's is reached.
  const double link = 1e6 * truth.clockMhz * static_cast<double>(truth.bandwidths.linkPerCycle);
  const std::string text = read("found.toml");
  for (unsigned units = 1; units <= truth.computeUnits; ++units) {
    const std::string label = fmt::format("{:2} fetching:", units);
    const double expected =
        std::min(units * link, static_cast<double>(truth.bandwidths.ddrPerSecond));
    ASSERT_THAT(text, testing::HasSubstr(label));
    EXPECT_NEAR(1e9 * std::stod(text.substr(text.find(label) + label.size())), expected,
                0.05 * expected)
        << label;
  }
}

} // namespace
} // namespace mppasim::test
