// The extension cl_mppasim_results.
#include "runtime/api/cl_mppasim.h"
#include "tests/runtime/api/api_test.h"

namespace mppasim::test {
namespace {

using Results = ApiTest;

cl_ulong countOf(cl_event event, cl_event_info name) {
  return info<cl_ulong>(clGetEventInfo, event, name);
}

TEST_F(Results, AnEventHasItsLaunchsCountsAndThePlatformTheirSums) {
  const auto total = [&] {
    return info<cl_ulong>(clGetPlatformInfo, cl.platform(), CL_PAGE_FAULTS_MPPASIM);
  };
  const cl_ulong before = total();
  const Kernel kernel = cl.kernel("kernel void k(global int* p) { p[2048] = p[0]; }");
  const Memory twoPages = cl.buffer<int>(4096);
  const Event three = cl.run(kernel, {{3}, {3}}, twoPages);
  const Event one = cl.run(kernel, {{1}, {1}}, twoPages);
  EXPECT_EQ(countOf(three, CL_PAGE_FAULTS_MPPASIM), 6U);
  EXPECT_EQ(countOf(three, CL_WRITE_BACKS_MPPASIM), 3U);
  EXPECT_EQ(countOf(one, CL_BYTES_IN_MPPASIM), 16384U);
  EXPECT_EQ(countOf(one, CL_BYTES_OUT_MPPASIM), 8192U);
  EXPECT_EQ(countOf(one, CL_SIMULATED_NS_MPPASIM),
            info<cl_ulong>(clGetEventProfilingInfo, one, CL_PROFILING_COMMAND_END) -
                info<cl_ulong>(clGetEventProfilingInfo, one, CL_PROFILING_COMMAND_START));
  EXPECT_EQ(total() - before, 8U);
}

TEST_F(Results, ChildrenCountTowardsTheirParentsEvent) {
  const Queue queue = defaultQueueOn(cl);
  const Event event = cl.run(cl.kernel(R"(kernel void k(global int* p) {
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ *p = 1; });
  })",
                                       "-cl-std=CL2.0"),
                             {{2}}, cl.buffer<int>(1));
  EXPECT_EQ(countOf(event, CL_LAUNCHES_MPPASIM), 3U);
  EXPECT_THAT(infoText(clGetEventInfo, event, CL_COUNTS_JSON_MPPASIM),
              AllOf(HasSubstr(R"("kernel":"k")"), HasSubstr(R"("write_backs":2,)")));
}

TEST_F(Results, OnlyALaunchThatHasEndedHasCounts) {
  const Event user(clCreateUserEvent(cl.context(), nullptr));
  for (int step = 0; step < 2; ++step, clSetUserEventStatus(user, CL_COMPLETE))
    EXPECT_EQ(clGetEventInfo(user, CL_PAGE_FAULTS_MPPASIM, 0, nullptr, nullptr),
              CL_PROFILING_INFO_NOT_AVAILABLE);
  EXPECT_EQ(clGetEventInfo(user, CL_BYTES_OUT_MPPASIM + 1, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Results, AFindingThatIsMadeAgainCountsAgain) {
  const Kernel kernel = cl.kernel("kernel void k(global int* p) { p[1] = 0; }");
  for (int run = 0; run < 2; ++run) {
    const auto mark = info<cl_ulong>(clGetPlatformInfo, cl.platform(), CL_FINDINGS_MARK_MPPASIM);
    EXPECT_EQ(infoText(clGetFindingsInfoMPPASIM, cl.platform(), mark, CL_FINDINGS_JSON_MPPASIM),
              "[]");
    cl.run(kernel, {{4}}, cl.buffer<int>(1));
    EXPECT_EQ(
        info<cl_ulong>(clGetFindingsInfoMPPASIM, cl.platform(), mark, CL_FINDINGS_COUNT_MPPASIM),
        1U);
    EXPECT_THAT(infoText(clGetFindingsInfoMPPASIM, cl.platform(), mark, CL_FINDINGS_TEXT_MPPASIM),
                HasSubstr("program.cl:1: error: out-of-bounds"));
  }
}

} // namespace
} // namespace mppasim::test
