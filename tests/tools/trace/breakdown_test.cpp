// Where a kernel's time goes, and how kernels and programs are chosen and told apart.
#include "tests/tools/trace/fixture.h"

namespace mppasim::tools {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Words withBuffers(const Words& steps, const std::string& file = advised) {
  return program(Words{"buffer in 524288", "buffer out 524288"} + steps, file);
}

double sumOf(const json& entries, const char* key) {
  double sum = 0;
  for (const json& entry : entries)
    sum += entry[key].get<double>();
  return sum;
}

TEST_F(Trace, ThePartsAddUpAndNameTheBound) {
  const std::map<std::string, std::string> bounds{{"sharedWrite 256 16 out", "ddr"},
                                                  {"workingSet 16 16 in out 12", "link"},
                                                  {"stride 1 1 in out 32", "cache"},
                                                  {"groups 256 4 out", "idle"},
                                                  {"manySumsCured 16x16 1x16 out 20000", "issue"},
                                                  {"chain 256 16 out 20000", "latency"},
                                                  {"tick 1 1 out", "launch"}};
  Words steps;
  for (const auto& [launch, bound] : bounds)
    steps.push_back("run " + launch);
  ASSERT_EQ(record(withBuffers(steps)).status, 0);
  const json kernels = report()["kernels"];
  ASSERT_EQ(kernels.size(), bounds.size());
  for (const json& kernel : kernels) {
    SCOPED_TRACE(kernel["kernel"]);
    EXPECT_EQ(kernel["bound"], bounds.lower_bound(kernel["kernel"])->second);
    Nanoseconds parts = 0;
    for (const char* part : {"launch_ns", "compute_ns", "imbalance_ns", "stalled_ns"})
      parts += kernel[part].get<Nanoseconds>();
    EXPECT_EQ(parts, kernel["simulated_ns"]);
    EXPECT_LE(kernel["imbalance_ns"], 5); // All of these give each PE about the same work.
    for (const char* part : {"compute_ns", "stalled_ns"})
      EXPECT_NEAR(sumOf(kernel["lines"], part), kernel[part].get<double>(), 5);
  }
}

TEST_F(Trace, CountsOperationsAndTheTurnsOfLoops) {
  for (const char* engine : {"fibers", "lockstep"}) {
    ASSERT_EQ(record(withBuffers({"run products 1 1 in out 32"}), {"--engine", engine}).status, 0);
    const json kernel = report()["kernels"][0];
    EXPECT_EQ(kernel["float_operations"], 2 * 32 * 32 * 32);
    // 256 PEs do a multiply-add in each cycle of 2.5 ns.
    EXPECT_NEAR(kernel["peak_share"].get<double>(),
                32 * 32 * 32 * 2.5 / 256 / kernel["simulated_ns"].get<double>(), 1e-12);
    const json& loop = kernel["loops"][0];
    EXPECT_EQ(loop["line"], lineMarked(advised, "reuse"));
    EXPECT_EQ(loop["turns"], 32 * 32 * 32);
    EXPECT_NEAR(loop["compute_ns"].get<double>(),
                32 * 32 * 32 * 2.5 * loop["cycles_per_turn"].get<double>(), 1);
  }
  EXPECT_THAT(
      mppasim({"report", "t.db"}).out,
      ContainsRegex("cycle +alu +multiply +memory +branch +lines\n(.*\n)* +[0-9]+ .* fma "));
}

TEST_F(Trace, AChainLimitsItsLoopInTheReportAndInCc) {
  ASSERT_EQ(record(withBuffers({"run chain 1 1 out 1000"})).status, 0);
  // Three multiply-adds, of 4 cycles each.
  const std::string limit = "a chain of 12 cycles from turn to turn";
  EXPECT_EQ(report()["kernels"][0]["loops"][0]["limit"], limit);
  EXPECT_THAT(mppasim({"cc", advised}).out,
              HasSubstr(":" + std::to_string(lineMarked(advised, "chain")) +
                        ": a loop of chain takes 12 cycles a turn, limited by " + limit));
}

TEST_F(Trace, ACopyAndItsWaitOnOneLineHaveARowEach) {
  ASSERT_EQ(record(withBuffers({"run tiles 16 16 in out"})).status, 0);
  EXPECT_THAT(mppasim({"report", "t.db"}).out,
              ContainsRegex("\\| event_t copied.*\n +in +[0-9].*\n +.waiting for copies. +[0-9]"));
}

TEST_F(Trace, WaitsForLocalMemoryGoToTheLineThatUsesIt) {
  for (const char* setting : {"local.banks=16", "local.latency=20"}) {
    SCOPED_TRACE(setting);
    ASSERT_EQ(record(withBuffers({"run oneBank 16 16 out"}), {"--set", setting}).status, 0);
    const json kernel = report()["kernels"][0];
    EXPECT_EQ(kernel["bound"], "cache");
    EXPECT_EQ(kernel["lines"][0]["line"], lineMarked(advised, "bank-conflict"));
    EXPECT_NEAR(sumOf(kernel["lines"], "stalled_ns"), kernel["stalled_ns"].get<double>(), 5);
  }
}

TEST_F(Trace, AnExperimentOnLocalMemoryLeavesTheFaultsAsTheyWere) {
  ASSERT_EQ(record(withBuffers({"run oneBank 16 16 out"}), {"--set", "local.latency=20"}).status,
            0);
  EXPECT_EQ(select("SELECT count(*) || ' ' || count(DISTINCT faults) FROM experiment"), "2 1");
}

TEST_F(Trace, DiffShowsAChangeInComputing) {
  record(withBuffers({"run inPlace 1 1 in out 50000"}), {}, "a.db");
  record(withBuffers({"run inPlace 1 1 in out 25000"}), {}, "b.db");
  EXPECT_THAT(mppasim({"diff", "a.db", "b.db"}).out,
              ContainsRegex("Lines that changed\n.*\n.* -4[0-9.]+% .*\\| out.0. \\+= "));
}

TEST_F(Trace, OnlyTheNamedKernelIsTracedOrChecked) {
  const Words command = program(
      {"buffer bins 8", "buffer out 65536", "run stray 1 1 bins", "run fenced 16 16 out 1"});
  ASSERT_EQ(record(command, {"--kernel", "fenced"}).status, 0);
  const json result = report();
  ASSERT_EQ(result["kernels"].size(), 1);
  EXPECT_EQ(result["kernels"][0]["kernel"], "fenced");
  EXPECT_THAT(mppasim(Words{"check", "--kernel", "fenced", "--"} + command).err,
              HasSubstr("checked 1 launch of 1 kernel"));

  const Outcome absent = record(command, {"--kernel", "fence"});
  EXPECT_EQ(absent.status, 2);
  EXPECT_THAT(absent.err, HasSubstr("no kernel named 'fence' ran"));
}

TEST_F(Trace, ProgramsWithTheSameKernelAreToldApart) {
  test::writeFile(folder / "a.cl", "kernel void k(global uint* p) { p[0] = 1; }");
  test::writeFile(folder / "b.cl", "kernel void k(global uint* p) { p[0] = 2; p[4096] = 2; }");
  const Outcome outcome = record({"sh", "-c", R"(for f in a.cl b.cl; do "$0" $f "$@"; done)",
                                  SCRIPTED_PROGRAM, "buffer p 8192", "run k 1 1 p"});
  const json kernels = report()["kernels"];
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_NE(kernels[0]["program"]["label"], kernels[1]["program"]["label"]);
  for (const json& kernel : kernels) {
    EXPECT_EQ(kernel["file"], "program.cl");
    const std::string label = kernel["program"]["label"];
    EXPECT_THAT(outcome.err, HasSubstr("k [" + label));
    EXPECT_THAT(mppasim({"report", "t.db"}).out, HasSubstr("program-" + label));
  }
}

TEST_F(Trace, ASourceThatIsEditedInItsFolderRuns) {
  test::writeFile(folder / "a.cl", "kernel void k(global uint* p) { p[0] = 1; }");
  const Words command = Words{"run", "--sources", "sources", "--"} +
                        program({"buffer p 1", "run k 1 1 p", "checksum p"}, "a.cl");
  EXPECT_EQ(mppasim(command).out, "1\n");
  const fs::path saved = fs::directory_iterator(folder / "sources")->path();
  EXPECT_EQ(test::readFile(saved), test::readFile(folder / "a.cl"));

  test::writeFile(saved, "\xef\xbb\xbfkernel void k(global uint* p) {\r\n p[0] = 7; }\r\n");
  EXPECT_EQ(mppasim(command).out, "7\n");
  EXPECT_THAT(test::readFile(saved), Not(HasSubstr("= 1")));
}

} // namespace
} // namespace mppasim::tools
