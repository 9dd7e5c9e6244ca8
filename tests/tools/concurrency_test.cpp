#include "tests/support/process.h"

#include <gmock/gmock.h>

#include <set>
#include <sstream>

namespace mppasim::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

Outcome runCase(Words options, const Words& arguments) {
  const ScratchFolder folder;
  options.insert(options.begin(), MPPASIM_COMMAND);
  options.insert(options.end(), {"--", CONCURRENT_PROGRAM});
  options.insert(options.end(), arguments.begin(), arguments.end());
  return runProcess({options, {}, folder.path()});
}

class CommandsThatWait : public testing::TestWithParam<const char*> {};

TEST_P(CommandsThatWait, EndHoweverTheyAreRun) {
  for (const Words& options : {Words{"run", "--threads", "1"},
                               {"run", "--threads", "3", "--engine", "fibers"},
                               {"run", "--shuffle", "1"},
                               {"trace", "-o", "run.db"}}) {
    const Outcome outcome = runCase(options, {GetParam()});
    EXPECT_EQ(outcome.status, 0) << options[1] << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("no compute unit is free")));
  }
}

INSTANTIATE_TEST_SUITE_P(Concurrency, CommandsThatWait,
                         testing::Values("two-kernels", "other-queue", "other-context",
                                         "polled-buffer", "callback", "native"));

TEST(Concurrency, CheckTellsCommandsThatOverlapApart) {
  EXPECT_THAT(runCase({"check"}, {"two-kernels"}).err, HasSubstr("no defects found"));
  EXPECT_THAT(runCase({"check"}, {"polled-buffer"}).err,
              HasSubstr("clEnqueueWriteBuffer (command 1 of queue 2) writes 4 bytes at offset 0 of "
                        "the memory behind 'flag', which kernel 'await' (command 1 of queue 1)"));
}

TEST(Concurrency, SaysThatTheChipWouldHaveNoUnitFree) {
  const Outcome outcome = runCase({"run"}, {"no-unit-free"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("kernel 'raise' starts while kernel 'await' polls memory at "
                                     "program.cl:3 and no compute unit is free"));
}

TEST(Concurrency, SaysWhatWaitsForWhat) {
  EXPECT_THAT(runCase({"run", "--timeout", "8s"}, {"deadlock"}).err,
              HasSubstr("  the host waits for kernel 'raise' (command 2 of queue 1),\n"
                        "  which waits for kernel 'await' (command 1 of queue 1),\n"
                        "  which polls memory in the loop at program.cl:3, on 1 compute unit"));
}

TEST(Concurrency, RacyGraphsGiveTheSameWithAnyNumberOfThreads) {
  for (const char* seed : {"1", "2", "3", "4"}) {
    const Outcome alone = runCase({"run", "--threads", "1"}, {"graph", seed});
    ASSERT_EQ(alone.status, 0) << alone.err;
    for (const char* threads : {"2", "5"}) {
      const Outcome together = runCase({"run", "--threads", threads}, {"graph", seed});
      EXPECT_EQ(together.out, alone.out) << "seed " << seed << ", threads " << threads;
      EXPECT_EQ(together.err, alone.err);
    }
  }
}

TEST(Shuffle, TakesOnlyLegalOrdersAndRepeatsThem) {
  EXPECT_EQ(runCase({"run", "--threads", "1"}, {"races"}).out, "3 15 1");
  std::set<int> lastCommands;
  std::set<int> lastGroups;
  for (int seed = 0; seed < 8; ++seed) {
    const Words options{"run", "--shuffle", std::to_string(seed)};
    const std::string out = runCase(options, {"races"}).out;
    EXPECT_EQ(runCase(options, {"races"}).out, out);
    int command = -1;
    int group = -1;
    int ordered = -1;
    std::istringstream(out) >> command >> group >> ordered;
    lastCommands.insert(command);
    lastGroups.insert(group);
    EXPECT_EQ(ordered, 1);
  }
  EXPECT_GE(lastCommands.size(), 3U);
  EXPECT_GE(lastGroups.size(), 3U);
}

} // namespace
} // namespace mppasim::test
