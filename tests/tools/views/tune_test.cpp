#include "device_sim/config/device_file.h"
#include "device_sim/model/group_shapes.h"
#include "tests/tools/views/fixture.h"

namespace mppasim::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

class Tune : public ToolTest {
protected:
  /// The fibers engine compiles once for all shapes.
  const Words tune{"tune", "--engine", "fibers", "--csv", "shapes.csv"};
};

TEST_F(Tune, RanksShapesByTheTimesThatRunningThemGives) {
  const Outcome outcome = mppasim(tune + program({"accumulate:16x256:16x1"}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Words shapes = column("shapes.csv", "local_size");
  const Words times = column("shapes.csv", "simulated_ns");
  // The pairs of powers of two whose product is at most 16, and a group on each PE.
  ASSERT_EQ(shapes.size(), 15U + 1);
  EXPECT_TRUE(std::ranges::is_sorted(times, {}, [](const auto& time) { return std::stol(time); }));
  // Only groups one work-item wide give all 16 units a column.
  EXPECT_THAT(outcome.err, ContainsRegex("accumulate over 16x256: the local size 1x[0-9]+ is "));

  const Words homes = column("shapes.csv", "group_on");
  const std::size_t last = homes[15] == "unit" ? 15 : 14;
  const Words sweep{"sweep", "--vary", "shape=" + shapes[0] + ',' + shapes[last]};
  ASSERT_EQ(mppasim(sweep + program({"accumulate:16x256:{shape}"})).status, 0);
  EXPECT_THAT(column("mppasim-sweep/sweep.csv", "simulated_ns"),
              ElementsAre(times[0], times[last]));
}

TEST_F(Tune, TriesAGroupOnEachPe) {
  // Groups of one leave 15 of a unit's PEs idle, and no other size divides a prime range.
  const Words command = program({"by_group:4099:1"});
  const Outcome outcome = mppasim(tune + Words{"--device", "coolidge"} + command);
  EXPECT_THAT(outcome.err, HasSubstr("by_group over 4099: a group on each PE (LW mode) is "));
  ASSERT_THAT(column("shapes.csv", "group_on"), ElementsAre("pe", "unit"));

  const Words sweep{"sweep", "--device", "coolidge", "--vary", "dispatch.group_on=pe,unit"};
  ASSERT_EQ(mppasim(sweep + command).status, 0);
  EXPECT_EQ(column("mppasim-sweep/sweep.csv", "simulated_ns"),
            column("shapes.csv", "simulated_ns"));
}

TEST_F(Tune, LeavesTheProgramsResultsAndCostsAlone) {
  const Words command = program({"-cl-std=CL2.0", "count:2:1*3", "accumulate:2:1*2", "talks:2:2"});
  const Outcome plain = mppasim(Words{"run"} + command);
  const Outcome tuned = mppasim(Words{"tune"} + command);
  EXPECT_EQ(tuned.out, plain.out);
  EXPECT_THAT(tuned.err, testing::StartsWith(plain.err));
  // Each trial starts from the same buffers and variables.
  EXPECT_THAT(tuned.err, ContainsRegex("count over 2:[^\n]*\n[^\n]*\n +1 [^\n]*\n +2 [^\n]*\n\n"
                                       "mppasim: accumulate[^\n]*\n[^\n]*\n +1 [^\n]*\n +2 "));
  EXPECT_THAT(tuned.err, HasSubstr("rejected, since it changes what is printed: 1\n"));
}

TEST_F(Tune, RejectsShapesThatTheKernelCannotTake) {
  const Outcome outcome = mppasim(tune + program({"by_group:64:16", "endless_alone:2:2",
                                                  "staged:64:4", "fixed:64", "cycle:1"}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("rejected, since it doesn't end: 1\n"));
  EXPECT_THAT(outcome.err, ContainsRegex("\n +[0-9] +16 [^\n]* with __local arguments 4 times"));
  EXPECT_THAT(outcome.err, HasSubstr("fixed over 64 is not tuned: it has reqd_work_group_size"));
  EXPECT_THAT(outcome.err, HasSubstr("cycle over 1 is not tuned: no other shape"));

  const Words kernels = column("shapes.csv", "kernel");
  const Words shapes = column("shapes.csv", "local_size");
  const Words rejections = column("shapes.csv", "rejection");
  Words changing;
  for (std::size_t row = 0; row < kernels.size(); ++row)
    if (rejections[row] == "changes 'out'")
      changing.push_back(kernels[row] + ' ' + shapes[row]);
  EXPECT_THAT(changing,
              testing::UnorderedElementsAre("by_group 1", "by_group 2", "by_group 4", "staged 1"));
}

TEST_F(Tune, KeepsToTheKernelShapesAndSizesAskedFor) {
  const Outcome outcome =
      mppasim(tune + Words{"--kernel", "accumulate", "--shapes", "1"} +
              program({"cycle:2", "accumulate:16*2", "accumulate:32", "accumulate:48",
                       "accumulate:64", "accumulate:80", "accumulate:96"}));
  EXPECT_THAT(column("shapes.csv", "global_size"),
              ElementsAre("16", "16", "32", "32", "48", "48", "64", "64"));
  EXPECT_THAT(outcome.err, HasSubstr("not tried: 3 shapes"));
  EXPECT_THAT(outcome.err, HasSubstr("over 80 is not tuned: only a kernel's first 4 sizes are"));
  EXPECT_THAT(mppasim({"tune", "--csv", "no/such.csv", "true"}).err, HasSubstr("--csv: can't"));
}

TEST_F(Tune, JudgesAKernelByTheLaunchesThatCarryItsTime) {
  const Outcome outcome = mppasim(tune + program({"accumulate:16", "accumulate:32", "accumulate:48",
                                                  "accumulate:64", "accumulate:65536:16"}));
  EXPECT_THAT(outcome.err, HasSubstr("accumulate over 65536: "));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("accumulate over 32: ")));
}

TEST(GroupShapes, TheFirstKeepsEveryUnitAndPeBusy) {
  using model::Extent;
  const std::pair<Extent, Extent> cases[] = {
      {{4096, 1, 1}, {16, 1, 1}},    {{64, 1, 1}, {4, 1, 1}},   {{1000, 1, 1}, {10, 1, 1}},
      {{4099, 1, 1}, {1, 1, 1}},     {{64, 64, 1}, {4, 4, 1}},  {{16, 1024, 1}, {1, 16, 1}},
      {{1920, 1080, 1}, {16, 1, 1}}, {{32, 2, 512}, {2, 2, 4}}, {{0, 1, 1}, {1, 1, 1}},
  };
  for (const auto& [global, local] : cases)
    EXPECT_EQ(model::groupShapes(config::presetDevice("mppa256"), global, 16, 16).front(), local)
        << global[0];
}

TEST_F(Tune, ANullLocalSizeUsesAllUnits) {
  EXPECT_THAT(mppasim(Words{"run"} + program({"accumulate:64x64"})).err,
              ContainsRegex("accumulate +1 [^\n]*iB +16 "));
}

} // namespace
} // namespace mppasim::test
