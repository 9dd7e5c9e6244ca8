#include "tests/tools/views/fixture.h"

#include <nlohmann/json.hpp>

namespace mppasim::test {
namespace {

class Fit : public ToolTest {
protected:
  /// The nanoseconds of one launch, on a device with these changes.
  [[nodiscard]] double timeOf(const std::string& step, const std::string& changes) const {
    EXPECT_EQ(
        mppasim(Words{"run", "--set", changes, "--json", "run.json"} + program({step})).status, 0);
    return nlohmann::json::parse(readFile(folder / "run.json"))
        .at("launches")
        .at(0)
        .at("simulated_ns");
  }

  [[nodiscard]] Outcome fit(const std::string& table, const Words& options = {}) const {
    writeFile(folder / "times.csv", table);
    return mppasim(Words{"fit", "--measured", "times.csv"} + options + program({"{step}"}));
  }
};

TEST_F(Fit, RecoversTheKeysOfTheDeviceThatMadeTheTimes) {
  // With one work-item in a group, a fault's latency isn't hidden behind the queue for the link.
  const std::string board = "latencies.launch_ns=70000 latencies.noc_round_trip=4000";
  std::string table = "step,pages_per_pe,ns\n";
  for (const auto& [step, pages] :
       {std::pair("cycle:1:1", "4"), {"cycle:1:1", "20"}, {"accumulate:1:1", "4"}})
    table += std::string(step) + ',' + pages + ',' +
             std::to_string(timeOf(step, board + " pages_per_pe=" + pages)) + '\n';

  const Outcome outcome =
      fit(table, {"--key", "latencies.launch_ns,latencies.noc_round_trip", "--key", "math.sin"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("launch_ns = (69[89]..|70[01]..) \\(was 20000\\)"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("noc_round_trip = (399.|400.) \\(was 1100\\)"));
  EXPECT_THAT(outcome.out, testing::HasSubstr("math.sin = 80 (not fitted"));
  EXPECT_THAT(mppasim({"devices", "mppasim-fit/device.toml"}).out,
              testing::ContainsRegex("noc_round_trip = (399.|400.) "));
}

TEST_F(Fit, WithoutKeysGivesTheErrorsBesideABaseline) {
  // A launch this costly takes the same time to 4 digits, whatever it does.
  const Words slow{"--set",
                   "latencies.launch_ns=10000000 clock_mhz=100000 bandwidths.ddr=1000GB/s"};
  for (const char* table : {"step,ms\naccumulate:1:1,8\naccumulate:1:1*2,25\naccumulate:1:1*3,20\n",
                            "\xEF\xBB\xBFMy board;\r\n\"Ms\";step\r\n8,0;accumulate:1:1\r\n;\r\n"
                            "25;\"accumulate:1:1*2\"\r\n20;accumulate:1:1*3;\r\n"}) {
    const Outcome outcome = fit(table, slow);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(column("mppasim-fit/fit.csv", "error %"),
                testing::ElementsAre("25.0", "-20.0", "50.0"));
    EXPECT_THAT(outcome.out,
                testing::EndsWith(
                    "On 3 runs, the simulation is off by 31.7% on average and 50.0% at worst.\n"
                    "Always guessing the median is off by 56.7% on average and 150.0% at worst.\n"
                    "Kendall's tau is 0.33.\n"));
    EXPECT_THAT(readFile(folder / "mppasim-fit/fit.svg"), testing::HasSubstr("measured, ms"));
  }
}

TEST_F(Fit, FitsPower) {
  const Outcome outcome =
      fit("step,watts\naccumulate:1:1,7\n",
          {"--key", "energy.static_mw", "--set", "latencies.launch_ns=10000000"});
  // Two buffers of 256 KiB cross the link at 240 pJ a byte, which adds 13 mW to those 10 ms.
  EXPECT_THAT(outcome.out, testing::ContainsRegex("static_mw = 698. ")) << outcome.err;
}

TEST_F(Fit, NamesWhatIsWrong) {
  const auto errorOf = [&](const std::string& table, const Words& options = {}) {
    const Outcome outcome = fit(table, options);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  using testing::HasSubstr;
  EXPECT_THAT(errorOf("step,time\na,1\n"), HasSubstr("has no column of measured values"));
  EXPECT_THAT(errorOf("step,ms\n"), HasSubstr("has no rows"));
  EXPECT_THAT(errorOf("step,ms\na,1\nb,\"1,200\"\n"), HasSubstr("times.csv:3: '1,200' is not a"));
  EXPECT_THAT(errorOf("step,ms\nabsent:1,1\n"), HasSubstr("times.csv:2: the run failed; see "));
  EXPECT_THAT(errorOf("step,kernel,ms\ncycle:1,other,1\n"), HasSubstr("no kernel 'other'"));
  EXPECT_THAT(errorOf("step,ms\na,1\n", {"--key", "clock_mz"}), HasSubstr("mean 'clock_mhz'?"));
  EXPECT_THAT(errorOf("step,ms\na,1\n", {"--key", "dialect"}), HasSubstr("is a choice"));
  EXPECT_THAT(errorOf("step,ms\na,1\n", {"--key", "boards,clock_mhz"}), HasSubstr("2 keys need"));
}

} // namespace
} // namespace mppasim::test
