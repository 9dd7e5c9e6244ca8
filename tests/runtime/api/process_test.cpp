// The runtime as a guest in its host's process. Each test runs its body in a new process.

#include "tests/runtime/api/api_test.h"
#include "tests/support/process.h"

#include <CL/cl_ext.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace mppasim::test {
namespace {

using testing::ExitedWithCode;

constexpr const char* endlessKernel =
    "kernel void endless(volatile global int* p) { for (;;) ++*p; }";

class HostProcess : public testing::Test {
protected:
  HostProcess() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

[[noreturn]] void exitWith(bool success) { std::exit(success ? 0 : 1); }

bool computes(const TestDevice& cl) {
  const Memory number = cl.buffer(std::vector<cl_int>{6});
  cl.run(cl.kernel("kernel void k(global int* p) { *p *= 7; }"), {{1}}, number);
  return cl.read<cl_int>(number)[0] == 42;
}

template <typename Body>
bool holdsInChild(Body body) {
  const pid_t child = fork();
  if (child == 0) {
#ifdef SANITIZED
    std::_Exit(body() ? 0 : 1); // What the parent's other threads held would count as leaked.
#else
    exitWith(body());
#endif
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

/// Returns once the kernel is running.
void startEndlessKernel(const TestDevice& cl) {
  static std::atomic<cl_int> turns = 0;
  const Memory counter =
      create(clCreateBuffer, cl.context(), CL_MEM_USE_HOST_PTR, sizeof(turns), &turns);
  check(cl.enqueue(cl.kernel(endlessKernel), {{1}}, counter));
  while (turns == 0)
    std::this_thread::yield();
}

std::string outputOf(const Invocation& invocation) {
  const Outcome outcome = runProcess(invocation);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

TEST_F(HostProcess, ABadDeviceFileGivesNoPlatformAndSaysWhy) {
  const auto body = [] {
    const cl_int status = [] {
      const ScratchFolder folder;
      writeFile(folder / "chip.toml", "compute_unitz = 4\n");
      setenv("MPPASIM_DEVICE", (folder / "chip.toml").c_str(), 1);
      cl_uint count = 0;
      return clGetPlatformIDs(0, nullptr, &count);
    }();
    exitWith(status == CL_PLATFORM_NOT_FOUND_KHR);
  };
  EXPECT_EXIT(body(), ExitedWithCode(0), "^mppasim: error: [^\n]*compute_unitz[^\n]*\n$");
}

TEST_F(HostProcess, OrdinaryErrorsArePrintedOnlyOnRequest) {
  const auto body = [](const char* log) {
    setenv("MPPASIM_LOG_ERRORS", log, 1);
    exitWith(errorOf(clCreateBuffer, TestDevice().context(), 0, 0, nullptr) != CL_SUCCESS);
  };
  EXPECT_EXIT(body("0"), ExitedWithCode(0), "^$");
  EXPECT_EXIT(body("1"), ExitedWithCode(0),
              "clCreateBuffer: CL_INVALID_BUFFER_SIZE: the size is 0");
}

TEST_F(HostProcess, EachBoardIsADevice) {
  const auto body = [] {
    setenv("MPPASIM_SET", "boards=3", 1);
    const auto context =
        create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
    std::exit(info<cl_uint>(clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES));
  };
  EXPECT_EXIT(body(), ExitedWithCode(3), "");
}

TEST_F(HostProcess, ATimeoutFailsTheKernelAndItsDependants) {
  const auto body = [] {
    setenv("MPPASIM_TIMEOUT", "0.2", 1);
    const TestDevice cl;
    const Kernel kernel = cl.kernel(endlessKernel);
    const Memory counter = cl.buffer<cl_int>(1);
    setArguments(kernel, counter);
    const Event launch = after({}, clEnqueueTask, cl.queue(), kernel);
    const Event dependant = after({launch}, clEnqueueMarkerWithWaitList, cl.queue());
    exitWith(waitFor(dependant) != CL_SUCCESS && statusOf(launch) < 0 && computes(cl));
  };
  EXPECT_EXIT(body(), ExitedWithCode(0), "timeout");
}

TEST_F(HostProcess, AChildForkedBeforeTheFirstContextWorks) {
  const auto body = [] {
    cl_uint count = 0;
    check(clGetPlatformIDs(0, nullptr, &count));
    exitWith(holdsInChild([] { return computes(TestDevice()); }) && computes(TestDevice()));
  };
  EXPECT_EXIT(body(), ExitedWithCode(0), "");
}

TEST_F(HostProcess, AChildForkedAfterUseGetsErrors) {
  const auto body = [] {
    const TestDevice cl;
    startEndlessKernel(cl);
    exitWith(holdsInChild([&] { return clFinish(cl.queue()) == CL_OUT_OF_RESOURCES; }));
  };
  EXPECT_EXIT(body(), ExitedWithCode(0), "forked");
}

TEST_F(HostProcess, ExitsInTheMiddleOfAKernel) {
  const auto body = [] {
    // Its destructor waits for the queue, after the runtime's exit handler.
    static const TestDevice cl;
    startEndlessKernel(cl);
    check(submit(clEnqueueMarkerWithWaitList, cl.queue()));
    std::exit(5);
  };
  EXPECT_EXIT(body(), ExitedWithCode(5), "^$");
}

TEST_F(HostProcess, ExitsInTheMiddleOfABuild) {
  const auto body = [] {
    setenv("MPPASIM_CACHE", "off", 1);
    const TestDevice cl;
    const Program program = cl.program("kernel void k(global float* p) { *p = tgamma(*p); }");
    std::thread([&] { clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr); }).detach();
    while (info<cl_build_status>(clGetProgramBuildInfo, program, cl.device(),
                                 CL_PROGRAM_BUILD_STATUS) == CL_BUILD_NONE)
      std::this_thread::yield();
    std::exit(5);
  };
  EXPECT_EXIT(body(), ExitedWithCode(5), "^$");
}

TEST_F(HostProcess, ExitsWhileAnotherThreadKeepsBuilding) {
  const auto body = [] {
    setenv("MPPASIM_CACHE", "off", 1);
    const TestDevice cl;
    const auto builds = [&cl] {
      const Program program = cl.program("kernel void k(global float* p) { *p = cos(*p); }");
      return clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr) == CL_SUCCESS;
    };
    std::thread([builds] {
      while (builds()) {
      }
    }).detach();
    std::exit(builds() ? 5 : 1);
  };
  EXPECT_EXIT(body(), ExitedWithCode(5), "^$");
}

TEST_F(HostProcess, ExitsFromACallback) {
  const auto body = [] {
    const TestDevice cl;
    const Event gate = create(clCreateUserEvent, cl.context());
    const Event marker = after({gate}, clEnqueueMarkerWithWaitList, cl.queue());
    check(clSetEventCallback(
        marker, CL_RUNNING, [](cl_event, cl_int, void*) { std::exit(5); }, nullptr));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    for (;;)
      pause();
  };
  EXPECT_EXIT(body(), ExitedWithCode(5), "^$");
}

TEST_F(HostProcess, SignalsStayTheHostsOwn) {
  const auto handlers = [] {
    std::vector<void (*)(int)> found;
    for (int signal = 1; signal < SIGRTMIN; ++signal)
      if (struct sigaction action{}; sigaction(signal, nullptr, &action) == 0)
        found.push_back(action.sa_handler);
    return found;
  };
  const auto body = [&] {
    const auto before = handlers();
    const TestDevice cl;
    startEndlessKernel(cl);
    // A thread of the runtime that accepted the signal would die of it, with the process.
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt, nullptr);
    kill(getpid(), SIGINT);
    exitWith(sigwaitinfo(&interrupt, nullptr) == SIGINT && handlers() == before);
  };
  EXPECT_EXIT(body(), ExitedWithCode(0), "");
}

TEST_F(HostProcess, SharesAProcessWithPoclAndItsOwnLlvm) {
  if (IN_CONDA)
    GTEST_SKIP() << "two of conda's releases of LLVM share variables in a process";
  const auto body = [] {
    const ScratchFolder vendors;
    writeFile(vendors / "pocl.icd", readFile(POCL_ICD));
    writeFile(vendors / "mppasim.icd", ICD_LIBRARY "\n");
    setenv("OCL_ICD_VENDORS", vendors.path().c_str(), 1);
    const TestDevice ours("mppasim");
    const TestDevice theirs("Portable Computing Language");
    char byte = 0;
    return computes(ours) && computes(theirs) && computes(ours) &&
           submit(clEnqueueReadBuffer, ours.queue(), theirs.buffer<char>(1), CL_TRUE, 0, 1,
                  &byte) == CL_INVALID_MEM_OBJECT;
  };
  EXPECT_EXIT(exitWith(body()), ExitedWithCode(0), "");
}

TEST(Library, ExportsOnlyWhatTheLoaderAndGdbNeed) {
  EXPECT_EQ(outputOf({{"nm", "--dynamic", "--defined-only", "--extern-only", "--just-symbols",
                       ICD_LIBRARY}}),
            "clGetExtensionFunctionAddress\nclGetPlatformInfo\nclIcdGetPlatformIDsKHR\n"
            "mppasim_debugged_group\n");
}

// A sanitized library loads only into a sanitized program.
#ifndef SANITIZED

TEST(Clients, ClinfoGetsEveryAnswer) {
  EXPECT_THAT(outputOf({{"clinfo"}}),
              AllOf(HasSubstr("mppa256"), testing::Not(HasSubstr(": error"))));
}

TEST(Clients, PyOpenClComputes) {
  EXPECT_EQ(outputOf({{TEST_PYTHON, PYOPENCL_PROGRAM}, {"PYOPENCL_NO_CACHE=1"}}),
            "mppa256 332833500\n");
}

TEST(Clients, PyOpenClsCacheFollowsThePageSize) {
  const ScratchFolder cache;
  const auto runWith = [&](const std::string& setting) {
    return outputOf({{TEST_PYTHON, PYOPENCL_CACHE},
                     {"XDG_CACHE_HOME=" + cache.path().string(), "MPPASIM_SET=" + setting}});
  };
  EXPECT_EQ(runWith(""), "8192 built\n");
  EXPECT_EQ(runWith("page_size=4K"), "4096 built\n");
  if (std::ranges::none_of(std::filesystem::recursive_directory_iterator(cache.path()),
                           [](const auto& entry) { return entry.path().filename() == "binary"; }))
    GTEST_SKIP() << "This release of PyOpenCL keeps no binaries.";
  EXPECT_EQ(runWith("pages_per_pe=3"), "8192 cached\n");
}

#endif

} // namespace
} // namespace mppasim::test
