#include "tests/support/process.h"

#include <gmock/gmock.h>

#include <sstream>

namespace mppasim::test {
namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

Outcome runSteps(Words options, const Words& steps) {
  const ScratchFolder folder;
  options.insert(options.begin(), MPPASIM_COMMAND);
  options.insert(options.end(), {"--", GPU_PROGRAM});
  options.insert(options.end(), steps.begin(), steps.end());
  return runProcess({options, {"TMPDIR=" + folder.path().string()}, folder.path()});
}

TEST(AsGpu, RunsWhatTheChipWouldRefuseAndListsIt) {
  // The stack holds 2000 ints and a frame of 64 bytes.
  for (const Words& options : {Words{"run", "--as-gpu"}, {"trace", "--as-gpu", "-o", "run.db"}}) {
    const Outcome outcome = runSteps(options, {"gpu", "cpu", "query", "line", "square", "deep"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("mppasim: porting list for mppa256:\n"
                                       "  The program asks for CL_DEVICE_TYPE_GPU;"));
    EXPECT_THAT(outcome.err, ContainsRegex("tile +work-group size +16 +16 ?x ?16 = 256 +line 1\n"
                                           " +deep +stack +4096 B +8064 B +'table', line 3\n"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("refused")));
  }
}

TEST(AsGpu, ComparesWithTheChosenDevice) {
  EXPECT_THAT(runSteps({"run", "--as-gpu", "--device", "coolidge"}, {"deep"}).err,
              EndsWith("porting list for coolidge:\n  No kernel that ran exceeds its limits.\n"));
}

TEST(Diagnosis, GivesTheReasonAndTheCure) {
  const std::pair<const char*, const char*> cases[] = {
      {"gpu", "asked for CL_DEVICE_TYPE_GPU, but mppa256 is a CL_DEVICE_TYPE_ACCELERATOR. Run "
              "with --as-gpu."},
      {"square", "its work-groups have 256 work-items, and mppa256 allows 16. Make them smaller, "
                 "or run with --as-gpu."},
      {"deep", "8064 bytes of stack ('table', line 3), and mppa256 has 4096."},
      {"build", "didn't build: program.cl:2:3: error: use of undeclared identifier 'oops'"},
      {"query", "largest work-group, which is 16 on mppa256, and launched nothing after that."},
      {"overread", "last OpenCL call failed: clEnqueueReadBuffer: CL_INVALID_VALUE"},
  };
  for (const auto& [step, reason] : cases) {
    const std::string err = runSteps({"run"}, {step}).err;
    EXPECT_THAT(err, HasSubstr(reason));
    EXPECT_EQ(err.find("last OpenCL call") != std::string::npos, step == std::string("overread"));
  }
}

TEST(Diagnosis, IsSilentAboutAnErrorThatTheProgramGotOver) {
  EXPECT_THAT(runSteps({"run"}, {"overread", "small"}).err, EndsWith("against hardware.\n"));
}

// The launch takes simulated minutes, beside which the host's own time is nothing. A wait whose
// deadline wasn't translated would last as long.
TEST(HostClock, StopwatchesShowSimulatedTimeAndWaitsStillEnd) {
  const Outcome outcome = runSteps({"run", "--host-clock", "simulated", "--set", "clock_mhz=1",
                                    "--set", "costs.divide=10000", "--set", "costs.multiply=10000"},
                                   {"time", "wait"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::istringstream figures(outcome.out);
  double simulated = 0;
  figures >> simulated;
  EXPECT_GT(simulated, 200);
  int stopwatches = 0;
  for (double seconds = 0; figures >> seconds; ++stopwatches)
    EXPECT_NEAR(seconds / simulated, 1, 0.02);
  EXPECT_EQ(stopwatches, 4);
}

TEST(HostClock, AnAllocatorMayReadItBeforeTheLibrariesStart) {
  EXPECT_EQ(runSteps({"run", "--host-clock", "simulated"}, {"early"}).status, 0);
}

TEST(DumpIr, LeavesTheProgramsSignalsAlone) {
  const Outcome outcome = runSteps({"run", "--dump-ir", "ir"}, {"small", "signals"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

} // namespace
} // namespace mppasim::test
