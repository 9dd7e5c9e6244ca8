#include "tests/tools/views/fixture.h"
#include "tools/mppasim/plot/line_plot.h"
#include "tools/mppasim/plot/scale.h"
#include "tools/mppasim/text/table.h"

#include <cmath>
#include <csignal>

namespace mppasim::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Sweep : public ToolTest {
protected:
  /// A script that notes its point in the file "log".
  static Words logging(const std::string& script) {
    return {"--", "sh", "-c", R"(echo "$0" >> log; )" + script, "{n}"};
  }
  [[nodiscard]] std::string log() const { return readFile(folder / "log"); }

  const Words grid{"sweep", "--vary", "page_size=8K, 16 KiB", "--vary", "pages_per_pe=4,10,20"};
  // A PE reads 12 pages of 8 KiB or 6 of 16 KiB, once if they fit and else three times, and then
  // writes one. There are 16 PEs.
  const Words faults{"592", "592", "208", "304", "112", "112"};
};

TEST_F(Sweep, GivesATableCsvAndAPlot) {
  const Outcome outcome = mppasim(grid + Words{"--jobs", "2"} + program({"cycle:16:16"}),
                                  {"MPPASIM_SET=pages_per_pe=1"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("[6/6] page_size="));
  EXPECT_THAT(outcome.out, ContainsRegex("16 KiB +4 +1 +[0-9.]+ .s +[0-9]+% +304 "));
  EXPECT_THAT(outcome.out, ContainsRegex("8K +20 .* 208 [^\n]* best\n"));
  EXPECT_EQ(column("mppasim-sweep/sweep.csv", "page_faults"), faults);
  EXPECT_EQ(column("mppasim-sweep/kernels.csv", "page_faults"), faults);
  EXPECT_THAT(column("mppasim-sweep/sweep.csv", "page_size"),
              ElementsAre("8192", "8192", "8192", "16384", "16384", "16384"));
  EXPECT_THAT(readFile(folder / "mppasim-sweep/sweep.svg"), HasSubstr(">pages_per_pe = 20<"));
}

TEST_F(Sweep, HandsPointsToGnuParallel) {
  const Words sweep = grid + Words{"-o", "it's $(here)"};
  const Outcome list = mppasim(sweep + Words{"--list"} + program({"cycle:16:16"}));
  const ScratchFolder elsewhere;
  const Outcome parallel = runProcess({{"parallel", "--will-cite", "-j2"},
                                       {"PARALLEL_HOME=" + elsewhere.path().string()},
                                       elsewhere.path(),
                                       list.out});
  ASSERT_EQ(parallel.status, 0) << parallel.err;

  EXPECT_THAT(mppasim(sweep + program({"cycle:16:16"})).err,
              HasSubstr("has 6 of 6 points already"));
  EXPECT_EQ(column("it's $(here)/sweep.csv", "page_faults"), faults);
}

TEST_F(Sweep, APointThatOthersStartTakesOneThread) {
  const auto threadsWith = [&](const Words& options) {
    const Outcome list = mppasim(Words{"sweep", "--list", "--vary", "n=1"} + options +
                                 logging("echo $MPPASIM_THREADS > log"));
    EXPECT_EQ(runProcess({{"sh", "-c", "unset MPPASIM_THREADS; " + list.out}}).status, 0);
    return log();
  };
  EXPECT_EQ(threadsWith({}), "1\n");
  EXPECT_EQ(threadsWith({"--restart", "--threads", "3"}), "3\n");
}

TEST_F(Sweep, SaysWhichSettingsHaveNoEffect) {
  const Words ways{"sweep", "--list", "--vary", "cache.shared_ways=2,4"};
  EXPECT_THAT(mppasim(ways + Words{"true"}).err,
              HasSubstr("cache.shared_ways has no effect on this device"));
  EXPECT_EQ(mppasim(ways + Words{"--vary", "cache.shared_size=0,1M", "true"}).err, "");

  // The kernel takes no sine, and its 12 pages fit in 20 but not in 4.
  const Outcome outcome =
      mppasim(Words{"sweep", "--vary", "math.sin=10,20", "--vary", "pages_per_pe=4,20"} +
              program({"cycle:16:16"}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("math.sin had no effect"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("pages_per_pe had no effect")));
}

TEST_F(Sweep, VariesArgumentsAndCountsOneKernel) {
  const Words command = program({"accumulate:16:16", "cycle:{items}:16"});
  const Words sweep{"sweep", "--vary", "items=16,32", "--kernel"};
  ASSERT_EQ(mppasim(sweep + Words{"cycle"} + command).status, 0);
  EXPECT_THAT(column("mppasim-sweep/sweep.csv", "page_faults"), ElementsAre("592", "1184"));
  EXPECT_THAT(mppasim(sweep + Words{"cicle"} + command).err,
              HasSubstr("no point launched 'cicle'"));
}

TEST_F(Sweep, StartsPointsThroughAPrefix) {
  const Words sweep{"sweep", "--vary", "n=a b,$HOME", "--via", "env 'PLACE=node 7'"};
  EXPECT_EQ(mppasim(sweep + logging("echo $PLACE >> log")).status, 0);
  EXPECT_EQ(log(), "a b\nnode 7\n$HOME\nnode 7\n");
}

TEST_F(Sweep, RunsOnlyFailedAndNewPointsAgain) {
  const Words command = logging("test $0 != 2 || test -e fixed || exit 5");
  const Outcome failed = mppasim(Words{"sweep", "--vary", "n=1,2,3"} + command);
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, HasSubstr("n=2: failed with status 5; see "));
  EXPECT_THAT(column("mppasim-sweep/sweep.csv", "status"), ElementsAre("0", "5", "0"));

  writeFile(folder / "fixed", "");
  EXPECT_EQ(mppasim(Words{"sweep", "--vary", "n=1,2,3,4"} + command).status, 0);
  EXPECT_EQ(mppasim(Words{"sweep", "--vary", "n=3", "--restart"} + command).status, 0);
  EXPECT_EQ(mppasim(Words{"sweep", "--vary", "n=1", "--set", "page_size=4K"} + command).status, 0);
  EXPECT_EQ(log(), "1\n2\n3\n2\n4\n3\n1\n");
}

TEST_F(Sweep, ARebuiltProgramOutdatesItsResults) {
  for (const std::string word : {"old", "newer"}) {
    writeFile(folder / "program", "#!/bin/sh\necho " + word + " >> log\n");
    std::filesystem::permissions(folder / "program", std::filesystem::perms::owner_all);
    EXPECT_EQ(mppasim({"sweep", "--vary", "page_size=4K", "./program"}).status, 0);
  }
  EXPECT_EQ(log(), "old\nnewer\n");
}

TEST_F(Sweep, APointThatWasInterruptedDoesNotCountAsDone) {
  // The second point has the sweep stopped, and then ends as if all were well.
  const Words sweep =
      Words{"sweep", "--vary", "n=1,2,3"} +
      logging("if [ $0 = 2 ] && [ ! -e once ]; then touch once; trap 'exit 0' TERM; "
              "kill $(cut -d' ' -f4 /proc/$PPID/stat); while :; do sleep 0.02; done; fi");
  EXPECT_EQ(mppasim(sweep).status, -SIGTERM);
  EXPECT_EQ(mppasim(sweep).status, 0);
  EXPECT_EQ(log(), "1\n2\n2\n3\n");
}

TEST_F(Sweep, ReadsTheFirstFormatOfAPointAndRefusesANewer) {
  std::filesystem::copy(DATA_FOLDER "/point1", folder / "point");
  ASSERT_EQ(mppasim({"point", "point"}).status, 0);
  EXPECT_THAT(readFile(folder / "point/output.txt"), testing::StartsWith("a b \xff\n"));

  const Words sweep{"sweep", "--vary", "page_size=4K", "true"};
  ASSERT_EQ(mppasim(sweep).status, 0);
  const std::string point = "mppasim-sweep/" + column("mppasim-sweep/sweep.csv", "point").at(0);
  writeFile(folder / (point + "/result.json"), readFile(DATA_FOLDER "/point1/result.json"));
  ASSERT_EQ(mppasim(sweep).status, 0);
  EXPECT_THAT(column("mppasim-sweep/sweep.csv", "page_faults"), ElementsAre("592"));
  EXPECT_THAT(readFile(folder / "mppasim-sweep/sweep.csv"),
              ContainsRegex(",bytes_out,elapsed_ns,energy_j,status,point,global_atomics[^\n]*\n[^"
                            "\n]*points/[0-9a-f]+,+\n"));

  writeFile(folder / "point/job.json", R"({"format": 2})");
  EXPECT_THAT(mppasim({"point", "point"}).err, HasSubstr("has format 2, but"));
}

TEST_F(Sweep, RefusesABadGridBeforeRunningAnything) {
  const std::pair<Words, const char*> cases[] = {
      {{"--vary", "page_sise=4K"}, "did you mean 'page_size'?"},
      {{"--vary", "page_size=4K,3K"}, "must be a power of two, not '3K'"},
      {{"--vary", "page_size=4K,4096"}, "are the same point"},
      {{"--vary", "page_size"}, "expected KEY=VALUE"},
      {{"--vary", "n=,"}, "n has no values"},
      {{"--vary", "n=1", "--vary", "n=2"}, "n is given twice"},
      {{"--vary", "device=nowhere"}, "the presets are"},
      {{"--vary", "n=1", "--engine", "fast"}, "--engine must be"},
      {{"--vary", "n=1", "--jobs", "0"}, "--jobs must be"},
      {{"--vary", "n=1", "--via", "a | b"}, "--via must be"},
      {{"--vary", "n=1", "-o", "/dev/null/x"}, "can't make /dev/null/x"},
      {{}, "--vary is required"},
  };
  for (const auto& [words, message] : cases) {
    const Outcome outcome = mppasim(Words{"sweep"} + words + logging(""));
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Csv, TextStaysText) {
  const tools::Row row{"a,b", "say \"x\"", "=SUM(A1)", "-1.5", "--fast"};
  EXPECT_EQ(tools::csvText({&row, 1}), "\"a,b\",\"say \"\"x\"\"\",'=SUM(A1),-1.5,'--fast\n");
}

TEST(Plot, TicksAreRoundAndSpanTheValues) {
  const plot::Axis linear;
  const plot::Scale fromZero(linear, {130, 870, NAN}, true);
  EXPECT_THAT(fromZero.ticks(), ElementsAre(0, 200, 400, 600, 800, 1000));
  EXPECT_DOUBLE_EQ(fromZero.fractionOf(250), 0.25);
  EXPECT_EQ(fromZero.textOf(2.5e6), "2.5M");

  const plot::Axis logarithmic{.logarithmic = true};
  const plot::Scale decades(logarithmic, {0, 30, 9000}, true);
  EXPECT_THAT(decades.ticks(), ElementsAre(10, 100, 1000, 10000));
  EXPECT_DOUBLE_EQ(decades.fractionOf(100), 1.0 / 3);
}

TEST(Plot, EscapesNamesAndLeavesGaps) {
  const plot::Panel panel{.series = {{"<b>&\x01\xffé", {{1, 1}, {2, NAN}, {3, 1}, {4, 2}}}}};
  const std::string svg = plot::toSvg({"", {panel, {}}});
  EXPECT_THAT(svg, HasSubstr(">&#60;b&#62;&#38;?\?é<"));
  EXPECT_THAT(svg, ContainsRegex("d=\"M[0-9. ]+M[0-9. ]+L[0-9. ]+\" fill=\"none\""));
  EXPECT_THAT(svg, Not(HasSubstr("nan")));
}

} // namespace
} // namespace mppasim::test
