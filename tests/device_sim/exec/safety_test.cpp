// No kernel may crash, corrupt or hang its host, and none may make its memory grow.
#include "tests/device_sim/exec/kernel_runner.h"
#include "tests/support/process.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include <sys/resource.h>

namespace mppasim::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Words countingFrom(std::uint32_t first, std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

class FaultyKernels : public testing::TestWithParam<std::string> {
protected:
  CallResult run(const std::string& kernel, const std::vector<KernelArgument>& arguments,
                 const Range& range = {{16}, {16}}) {
    return runOnMppasim({source_, {{kernel, range, arguments}}},
                        {{"MPPASIM_ENGINE", GetParam()}, {"MPPASIM_SET", "max_work_group_size=64"}})
        .front();
  }

  /// Matches a finding on the line that ends in the comment.
  auto at(const std::string& comment, const std::string& message) {
    const std::string_view before(source_.data(), source_.find("// " + comment));
    const std::string line = std::to_string(std::ranges::count(before, '\n') + 1);
    return AllOf(HasSubstr("\"line\":" + line + ","), HasSubstr(message));
  }

private:
  std::string source_ = readFile(TEST_KERNELS "/faulty.cl");
};

TEST_P(FaultyKernels, ReadZeroAndDropWritesPastTheEnd) {
  const CallResult result = run("past_the_end", {Words(16), countingFrom(100, 8)});
  EXPECT_THAT(result.buffers[0],
              ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 105, 106, 107, 108, 1, 1, 1, 1));
  EXPECT_THAT(
      result.findings,
      ElementsAre(at("read past", "work-item 4 reads 4 bytes at offset 32 of 'in', which has 32"),
                  at("write past", "work-item 8 writes 4 bytes at offset 64 of 'out'")));
}

TEST_P(FaultyKernels, StopAtBothEndsOfALongWalk) {
  constexpr std::uint32_t each = 500;
  constexpr std::uint32_t size = 16 * each;
  const CallResult result = run("walks_off_the_ends", {Words(size), countingFrom(0, size), each});
  Words expected;
  for (std::uint32_t i = 0; i < size; ++i)
    expected.push_back(1 + (i + 100 < size ? i + 100 : 0) + (i >= 100 ? i - 100 : 0));
  EXPECT_EQ(result.buffers[0], expected);
  EXPECT_THAT(result.findings,
              ElementsAre(at("walk up", "work-item 15 reads 4 bytes at offset 32000 of 'in'"),
                          at("walk down", "work-item 0 reads 4 bytes at offset -4 of 'in'")));
}

TEST_P(FaultyKernels, KeepTheValidElementsOfAVector) {
  const CallResult result =
      run("vectors_over_the_ends", {Words(64, 9), countingFrom(100, 8), Words(13)});
  for (int i = 0; i < 64; ++i) {
    const int from = i / 4 + i % 4 - 5;
    EXPECT_EQ(result.buffers[0][i], from >= 0 && from < 8 ? 100 + from : 0) << i;
  }
  EXPECT_THAT(result.buffers[2], ElementsAre(2, 3, 4, 41, 42, 43, 44, 81, 82, 83, 84, 121, 122));
  EXPECT_THAT(result.findings,
              ElementsAre(at("vector read", "reads 16 bytes at offset -20 of 'in'"),
                          at("vector write", "52 bytes; the elements outside are dropped")));
}

TEST_P(FaultyKernels, KeepTheValidElementsInEverySpaceAndType) {
  constexpr std::uint32_t last = 0x4500'1234; // The upper half is 5.0 as a `half`.
  const CallResult result =
      run("vectors_in_every_space", {Words(13, 9), Words{0, 0, 0, 0, 11, last}, 3U}, {{1}, {1}});
  EXPECT_THAT(result.buffers[0], ElementsAre(5, 0, 2, 7, 8, 0, 11, last, 0, 0, last >> 8, 5, 0));
}

TEST_P(FaultyKernels, CannotReachOneBufferThroughAnother) {
  const CallResult result = run("far_away", {Words(16), Words(16)});
  EXPECT_THAT(result.buffers[1], Each(0));
  EXPECT_THAT(result.findings, ElementsAre(at("far write", "of 'out'")));
}

TEST_P(FaultyKernels, KeepToEachLocalAndPrivateArray) {
  const CallResult result = run("own_arrays", {Words(16), countingFrom(0, 16)});
  EXPECT_THAT(result.buffers[0],
              ElementsAre(55011, 55012, 55013, 55014, 55001, 55002, 55003, 55004, 65001, 65002,
                          65003, 65004, 65001, 65002, 65003, 65004));
  EXPECT_THAT(result.findings, ElementsAre(at("local write", "of 'shared', which has 64 bytes"),
                                           at("private update", "of 'own', which has 16 bytes")));
}

TEST_P(FaultyKernels, SurviveMadeUpPointers) {
  const CallResult result = run("made_up_pointers", {Words(16)});
  EXPECT_THAT(result.buffers[0], Each(1));
  EXPECT_THAT(result.findings, ElementsAre(at("wild read", "at address 0x7fff00000000"),
                                           at("null write", "at address 0x0"),
                                           at("atomic past", "at offset 400 of 'out'")));
}

TEST_P(FaultyKernels, MayLeaveABufferAndComeBack) {
  const CallResult result = run("comes_back", {Words(16), Words(32)});
  EXPECT_EQ(result.buffers[0], countingFrom(0, 16));
  EXPECT_THAT(result.findings, IsEmpty());
}

TEST_P(FaultyKernels, CopyOnlyWhatIsInBounds) {
  const CallResult result = run("long_copy", {Words(16), countingFrom(1, 12)});
  EXPECT_THAT(result.buffers[0], ElementsAre(9, 10, 11, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_THAT(result.findings, ElementsAre(at("copy past", "at offset 48 of 'in'")));
}

TEST_P(FaultyKernels, DivideByOneInsteadOfTrapping) {
  EXPECT_EQ(run("divides", {Words(16), Words(16)}).buffers[0], countingFrom(0x8000'0007, 16));
}

TEST_P(FaultyKernels, GetPastABarrierThatSomeNeverReach) {
  const CallResult result = run("half_at_barrier", {Words(16)});
  EXPECT_THAT(result.buffers[0], ElementsAre(0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1));
  EXPECT_THAT(result.findings, ElementsAre(at("lonely barrier", "barrier-divergence")));
}

TEST_P(FaultyKernels, NameTheWorkItemInAGroupOfSeveralWaves) {
  const CallResult result = run("waves_part", {Words(128)}, {{128}, {64}});
  for (std::size_t i = 0; i < 128; ++i)
    EXPECT_EQ(result.buffers[0][i], i % 64 < 48 && i != 100) << i;
  EXPECT_THAT(result.findings, testing::UnorderedElementsAre(at("later waves", "work-item 16 "),
                                                             at("third wave", "work-item 100 ")));
}

INSTANTIATE_TEST_SUITE_P(, FaultyKernels, testing::Values("fibers", "lockstep"),
                         [](const auto& engine) { return engine.param; });

/// A unit for each group, so that all are resident. The groups are a wave, or two and a half.
class WaitingKernels : public testing::TestWithParam<std::tuple<std::string, int, std::size_t>> {
protected:
  std::vector<CallResult> run(std::initializer_list<const char*> kernels) const {
    Batch batch{readFile(TEST_KERNELS "/waiting.cl")};
    for (const char* kernel : kernels)
      batch.calls.push_back({kernel, {{items}, {groupSize}}, {Words(items), Words(2)}});
    return runOnMppasim(batch, {{"MPPASIM_ENGINE", std::get<0>(GetParam())},
                                {"MPPASIM_THREADS", std::to_string(std::get<1>(GetParam()))},
                                {"MPPASIM_SET", "max_work_group_size=64"},
                                {"MPPASIM_TIMEOUT", "2min"}});
  }

  std::size_t groupSize = std::get<2>(GetParam());
  std::size_t items = 4 * groupSize;
};

TEST_P(WaitingKernels, AllGetTheLock) {
  for (const CallResult& result :
       run({"spin_lock", "bit_lock", "any_free_lock", "semaphore", "ticket_lock", "local_lock"})) {
    EXPECT_EQ(result.buffers[0][0], items);
    EXPECT_THAT(result.findings, IsEmpty());
  }
}

TEST_P(WaitingKernels, AllMeet) {
  for (const CallResult& result :
       run({"neighbours_meet", "groups_meet_at_a_barrier", "fence_and_plain_load"})) {
    EXPECT_THAT(result.buffers[0], Each(1));
    EXPECT_THAT(result.findings, IsEmpty());
  }
  EXPECT_THAT(run({"all_groups_meet"})[0].buffers[0], Each(4));
}

TEST_P(WaitingKernels, KeepTheirValues) {
  const std::vector<CallResult> results =
      run({"relay", "keeps_its_values", "retry", "take_tickets"});
  constexpr std::array<std::uint32_t, 4> lastDigits{11, 22, 34, 46};
  for (std::uint32_t id = 0; id < items; ++id) {
    EXPECT_EQ(results[0].buffers[0][id], items - 1 - id);
    EXPECT_EQ(results[1].buffers[0][id], 100 * id + lastDigits[id % 4]);
    EXPECT_EQ(results[3].buffers[0][id], id < 100 ? id : 0);
  }
  EXPECT_EQ(results[2].buffers[0][0], 3 * items);
}

INSTANTIATE_TEST_SUITE_P(, WaitingKernels,
                         testing::Combine(testing::Values("fibers", "lockstep"),
                                          testing::Values(1, 3), testing::Values(16, 40)));

TEST(Yields, RepeatExactlyOnOneThread) {
  const Batch batch{readFile(TEST_KERNELS "/waiting.cl"),
                    {{"relay", {{256}, {16}}, {Words(256), Words(1)}}}};
  const Variables oneThread{{"MPPASIM_THREADS", "1"}};
  EXPECT_EQ(runOnMppasim(batch, oneThread)[0].figures, runOnMppasim(batch, oneThread)[0].figures);
}

TEST(Yields, LeaveALoopThatNeverWaitsOnLockstepWithTheSameFigures) {
  constexpr std::uint32_t items = 240;
  constexpr std::uint32_t bound = 210;
  Batch batch{readFile(TEST_KERNELS "/waiting.cl")};
  for (const std::size_t groupSize : {16, 40, 48})
    batch.calls.push_back(
        {"search", {{items}, {groupSize}}, {Words(items), Words{bound, 0}, Words(80 << 11, 1)}});
  Words sums;
  for (std::uint32_t id = 0; id < items; ++id)
    sums.push_back(bound + id % 7 * 20);

  const Variables::value_type wide{"MPPASIM_SET", "max_work_group_size=64"};
  const auto chosen = runOnMppasim(batch, {wide, {"MPPASIM_THREADS", "3"}});
  const auto fibers = runOnMppasim(batch, {wide, {"MPPASIM_ENGINE", "fibers"}});
  for (std::size_t call = 0; call < chosen.size(); ++call) {
    EXPECT_EQ(chosen[call].engine, "lockstep");
    EXPECT_EQ(chosen[call].buffers[0], sums);
    EXPECT_EQ(chosen[call].buffers[1][1], 5); // Work-items 0, 50, 100, 150 and 200 have a hit.
    EXPECT_EQ(chosen[call].figures, fibers[call].figures);
  }
}

/// The tests above need a process that has never used OpenCL, so these run in a child.
class InAChild : public testing::Test {
protected:
  template <typename Body>
  static void expect(const Variables& variables, const std::string& printed, Body body) {
    const auto child = [&] {
      for (const auto& [name, value] : variables)
        setenv(name.c_str(), value.c_str(), 1);
      TestDevice cl;
      std::_Exit(body(cl) ? 0 : 1);
    };
    EXPECT_EXIT(child(), testing::ExitedWithCode(0), printed) << describe(variables);
  }

  static Kernel waiting(const TestDevice& cl, const std::string& name) {
    return TestDevice::kernel(cl.build(readFile(TEST_KERNELS "/waiting.cl")), name);
  }
};

TEST_F(InAChild, ATimeoutSaysWhereTheKernelWas) {
  for (const char* engine : {"fibers", "lockstep"})
    expect({{"MPPASIM_ENGINE", engine}, {"MPPASIM_TIMEOUT", "100ms"}},
           "program.cl:4[45].*ran out of time with work-item 0 in this loop",
           [](const TestDevice& cl) {
             const Memory words = cl.buffer<cl_uint>(2);
             check(cl.enqueue(waiting(cl, "endless"), {{16}, {16}}, words));
             clFinish(cl.queue());
             return true;
           });
}

// No host formats 8 MB in a millisecond, and a plain loop is asked to stop far less often.
TEST_F(InAChild, ATimeoutEndsALoopOfPrintfAtItsNextIteration) {
  for (const char* engine : {"fibers", "lockstep"})
    expect({{"MPPASIM_ENGINE", engine}, {"MPPASIM_TIMEOUT", "1ms"}}, "ran out of time",
           [](const TestDevice& cl) {
             const Kernel kernel = cl.kernel(R"(kernel void chatter(global uint* count) {
               for (;; ++*count) printf("%4096.4000f%4096.4000f", 1e300, 1e300);
             })");
             const Memory count = cl.buffer<cl_uint>(1);
             std::ignore = std::freopen("/dev/null", "w", stdout);
             check(cl.enqueue(kernel, {{1}, {1}}, count));
             clFinish(cl.queue());
             return cl.read<cl_uint>(count)[0] < 1000;
           });
}

// A sanitizer holds on to memory that was freed.
#ifndef SANITIZED
TEST_F(InAChild, MemoryDoesNotGrowWithTheWorkItems) {
  const auto peakKibibytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  for (const auto& [engine, items] : {std::pair("lockstep", 1U << 28), {"fibers", 1U << 22}})
    expect({{"MPPASIM_ENGINE", engine}}, "", [&, items = items](const TestDevice& cl) {
      const Kernel kernel = cl.kernel(R"(kernel void last(global uint* out) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_global_id(0) == get_global_size(0) - 1) *out = get_global_id(0);
      })");
      const Memory out = cl.buffer<cl_uint>(1);
      cl.run(kernel, {{4096}, {16}}, out);
      const long before = peakKibibytes();
      cl.run(kernel, {{items}, {16}}, out);
      return cl.read<cl_uint>(out)[0] == items - 1 && peakKibibytes() - before < 1024;
    });
}
#endif

} // namespace
} // namespace mppasim::test
