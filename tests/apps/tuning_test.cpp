#include "tests/apps/app_fixture.h"

#include <nlohmann/json.hpp>

#include <array>

namespace mppasim::test {
namespace {

struct Cost {
  std::uint64_t faults = 0;
  std::uint64_t nanoseconds = 0;
};

class Tuning : public AppTest {
protected:
  /// Runs both variants of an app, as the demo does. Returns what it printed.
  std::string expectTunedToWin(const Words& command) {
    launcherOptions_ = {"--json", "run.json"};
    const std::string report = succeed(command + Words{"--kernel", "both"});
    const auto run = nlohmann::json::parse(read("run.json"));
    EXPECT_EQ(run.at("findings").dump(), "[]");

    Cost naive;
    Cost tuned;
    for (const auto& launch : run.at("launches")) {
      Cost& cost = launch.at("kernel").get<std::string>().ends_with("_tuned") ? tuned : naive;
      cost.faults += launch.at("page_faults").get<std::uint64_t>();
      cost.nanoseconds += launch.at("simulated_ns").get<std::uint64_t>();
    }
    EXPECT_GT(tuned.nanoseconds, 0U);
    EXPECT_LT(4 * tuned.faults, naive.faults);
    EXPECT_LT(3 * tuned.nanoseconds, 2 * naive.nanoseconds);
    return report;
  }
};

TEST_F(Tuning, Aes) { expectTunedToWin({"aes"}); }

TEST_F(Tuning, Fir) { expectTunedToWin({"fir"}); }

TEST_F(Tuning, Iir) { expectTunedToWin({"iir"}); }

TEST_F(Tuning, Hmm) {
  EXPECT_THAT(expectTunedToWin({"hmm", "demo"}), testing::HasSubstr("recognised 48 of 48"));
}

TEST_F(Tuning, Align) { expectTunedToWin({"align", "--query-count", "2"}); }

TEST_F(Tuning, Nbody) { expectTunedToWin({"nbody", "--bodies", "1000"}); }

TEST_F(Tuning, TunedKernelsSuitOtherPageAndGroupSizes) {
  launcherOptions_ = {"--set", "page_size=1024", "--set", "max_work_group_size=4"};
  for (const Words& command : std::vector<Words>{{"aes", "--size", "100k"},
                                                 {"fir", "--frames", "3001"},
                                                 {"iir", "--frames", "301"},
                                                 {"hmm", "demo", "--iterations", "1"},
                                                 {"align", "--query-count", "3", "--gaps", "15"},
                                                 {"nbody", "--bodies", "4501", "--steps", "1"}})
    EXPECT_THAT(succeed(command), testing::HasSubstr("self-check passed"));
}

class Scaling : public AppTest {
protected:
  /// Expects the same output file from one board and from three, and gives both runs' totals.
  std::array<nlohmann::json, 2> runOnOneAndThree(const Words& command) {
    std::array<nlohmann::json, 2> totals;
    for (const int boards : {1, 3}) {
      const std::string count = std::to_string(boards);
      launcherOptions_ = {"--set", "boards=" + count, "--json", "run.json"};
      succeed(command + Words{"--boards", count, "--host-threads", count, "-o", count});
      const auto run = nlohmann::json::parse(read("run.json"));
      EXPECT_EQ(run.at("findings").dump(), "[]");
      totals[boards / 2] = run.at("totals");
    }
    EXPECT_EQ(read("1"), read("3"));
    EXPECT_EQ(totals[0].at("migrated_bytes").get<int>(), 0);
    EXPECT_LT(2 * totals[1].at("elapsed_ns").get<int>(), totals[0].at("elapsed_ns").get<int>());
    return totals;
  }
};

TEST_F(Scaling, Align) {
  const auto totals = runOnOneAndThree({"align", "--query-count", "24", "--length", "100"});
  // The residues and the 32 x 32 scores leave the first board once, and reach two others.
  EXPECT_EQ(totals[1].at("migrated_bytes").get<int>(), 3 * ((24 * 100) + (16 * 125) + 2048));
}

TEST_F(Scaling, Nbody) {
  const auto totals = runOnOneAndThree({"nbody", "--bodies", "2301", "--steps", "2"});
  // In each step, a source leaves its board once, and reaches two others.
  EXPECT_EQ(totals[1].at("migrated_bytes").get<int>(), 2 * 3 * 2301 * 16);
  EXPECT_DOUBLE_EQ(totals[1].at("static_energy_j").get<double>(),
                   3 * 4.796 * totals[1].at("elapsed_ns").get<double>() / 1e9);
  // The work is the same: at least 15 operations for each pair and step, at 42 pJ a cycle.
  const double compute = totals[0].at("compute_energy_j").get<double>();
  EXPECT_GT(compute, 2 * 2301 * 2301 * 15 * 42e-12);
  EXPECT_NEAR(totals[1].at("compute_energy_j").get<double>(), compute, compute / 20);
}

} // namespace
} // namespace mppasim::test
