// Coolidge's toolchain: its makefile, native functions and PAPI.
#include "tests/tools/kalray/installation.h"

namespace mppasim::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

/// Runs kernel `k` of the binary on one group of 4, and prints the device's identity and 8 longs.
constexpr const char* binaryRunner = R"(
  #include <CL/cl.h>
  #include <stdio.h>
  int main(void) {
    static unsigned char bytes[1 << 20];
    const unsigned char* binary = bytes;
    size_t size = fread(bytes, 1, sizeof bytes, fopen("output/opencl_kernels/k.cl.pocl", "rb"));
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, NULL);
    const cl_device_info queries[] = {CL_DEVICE_NAME, CL_DEVICE_PROFILE, CL_DEVICE_VERSION};
    for (int i = 0; i < 3; ++i) {
      char text[99];
      clGetDeviceInfo(device, queries[i], sizeof text, text, NULL);
      printf("%.16s|", text);
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    long values[8] = {0};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    size = 4;
    if (clSetKernelArg(kernel, 0, sizeof buffer, &buffer) ||
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL) ||
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL))
      return 1;
    for (int i = 0; i < 8; ++i)
      printf(" %ld", values[i]);
  }
)";

class Coolidge : public Installation {
protected:
  /// Makes a project of a kernel, and a library of C and C++.
  [[nodiscard]] Outcome make(std::string_view kernel, std::string_view c, std::string_view cxx = "",
                             const Words& more = {}) const {
    writeFile(folder / "k.cl", kernel);
    writeFile(folder / "a.c", c);
    writeFile(folder / "b.cpp", cxx);
    writeFile(folder / "host.c", binaryRunner);
    writeFile(folder / "Makefile", R"(
cluster-lib := natives
natives-srcs := a.c b.cpp
natives-cflags := -O3 -DSTEP=10
opencl-kernel-bin := kernels
kernels-name := k.cl.pocl
kernels-srcs := k.cl
kernels-cl-lflags := -lnatives
host-bin := app
app-srcs := host.c
include $(KALRAY_TOOLCHAIN_DIR)/share/make/Makefile.kalray
)");
    Words words{"make", "-j2"};
    words.insert(words.end(), more.begin(), more.end());
    return run(words);
  }

  /// What the kernel has written.
  [[nodiscard]] std::string values(const Words& variables = {}) const {
    const std::string printed = succeed({app}, variables).out;
    return printed.substr(printed.rfind('|') + 2);
  }

  const std::string app = folder / "output/bin/app";
};

TEST_F(Coolidge, KernelsCallCAndCxxOnADeviceLikeTheBoard) {
  const Outcome made = make(R"(
    #if !__KVX__ || __OPENCL_VERSION__ != 120 || !defined cl_khr_fp16 || defined cl_khr_subgroups
    #error not the board
    #endif
    typedef struct { long terms[4]; } Terms;
    __attribute__((mppa_native)) void scale(global long* p, int i);
    __attribute__((mppa_native)) long sum(Terms terms);
    kernel void k(global long* p) {
      const int i = get_global_id(0);
      scale(p, i);
      p[4 + i] = sum((Terms){{i, 1, 2, 3}});
    })",
                            R"(
    #include <math.h>
    #include <string.h>
    static const char* const words[] = {"one", "three"};
    void scale(long* p, int i) { p[i] = STEP * lroundf(sqrtf(i * i)) + strlen(words[i % 2]); })",
                            R"(
    #include <algorithm>
    #include <array>
    #include <numeric>
    struct Base { long value; Base() : value(100) {} } base;
    extern "C" long sum(std::array<long, 4> terms) {
      return std::accumulate(terms.begin(), terms.end(), base.value) +
             *std::max_element(terms.begin(), terms.end());
    })");
  ASSERT_EQ(made.status, 0) << made.err;
  EXPECT_THAT(succeed({app}).out, HasSubstr("MPPA Coolidge|EMBEDDED_PROFILE|OpenCL 1.2"));
  for (const char* engine : {"MPPASIM_ENGINE=fibers", "MPPASIM_ENGINE=lockstep"})
    EXPECT_EQ(values({engine}), "3 15 23 35 109 110 111 112");
}

TEST_F(Coolidge, AnOfflineBinaryIsCheckedAndTracedDownToItsNativeLines) {
  const Outcome made = make("__attribute__((mppa_native)) void add(global long* p, int i);\n"
                            "kernel void k(global long* p) { add(p, get_global_id(0)); }",
                            "void add(long* p, int i) {\n  *p += i;\n}");
  ASSERT_EQ(made.status, 0) << made.err;
  const Outcome checked = run({bin("mppasim"), "check", "--", app});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.err, ContainsRegex("a.c:2:[0-9]+: error: data-race[^\n]*\n +2 \\|   \\*p"));
  succeed({bin("mppasim"), "trace", "-o", "a.trace", "--", app});
  EXPECT_THAT(succeed({bin("mppasim"), "report", "a.trace"}).out, HasSubstr("a.c:2"));
}

TEST_F(Coolidge, PapiReadsTheSimulatedClockAndCaches) {
  const Outcome made = make(R"(
    __attribute__((mppa_native)) void measure(global long* p, constant char* lines);
    constant char lines[64 * 10] __attribute__((aligned(64))) = {1};
    kernel void k(global long* p) { if (get_global_id(0) == 2) measure(p, lines); })",
                            R"(
    #include <mppa_cos.h>
    #include <papi.h>
    #include <unistd.h>
    void measure(long* p, const volatile char* lines) {
      int set = PAPI_NULL;
      PAPI_create_eventset(&set);
      PAPI_add_named_event(set, "DCLME");
      PAPI_add_named_event(set, "DCLHE");
      long long counts[2];
      PAPI_start(set);
      for (int i = 0; i < 64 * 10; i += 16)
        (void)lines[i];
      PAPI_stop(set, counts);
      p[0] = counts[0];
      p[1] = counts[1];
      p[2] = PAPI_stop(set, counts) == PAPI_ENOTRUN;
      p[3] = PAPI_add_named_event(set, "NOTHING") == PAPI_ENOEVNT;
      const long long before = PAPI_get_real_usec();
      usleep(5000);
      p[4] = (PAPI_get_real_usec() - before) / 10;
      p[5] = mppa_cos_get_pe_id();
    })");
  ASSERT_EQ(made.status, 0) << made.err;
  // Each of the 10 lines of 64 bytes is read 4 times.
  for (const char* engine : {"MPPASIM_ENGINE=fibers", "MPPASIM_ENGINE=lockstep"})
    EXPECT_EQ(values({engine}), "10 30 1 1 500 2 0 0");
}

TEST_F(Coolidge, WhatIsNotSimulatedIsRefusedByName) {
  const std::string kernel = "__attribute__((mppa_native)) int f(int);\n"
                             "kernel void k(global long* p) { *p = f(*p); }";
  const std::pair<const char*, const char*> refusals[] = {
      {"int f(int x) { return __builtin_kvx_sbmm8(x, x); }", "intrinsic"},
      {"#include <omp.h>", "OpenMP"},
      {"#include <stdlib.h>\nint f(int x) { return !malloc(x); }", "no heap"},
      {"int g(int x) { return x; }", "undefined function 'f'"},
  };
  for (const auto& [source, reason] : refusals) {
    const Outcome made = make(kernel, source, "", {"--always-make"});
    EXPECT_NE(made.status, 0) << source;
    EXPECT_THAT(made.err, AllOf(HasSubstr("error"), HasSubstr(reason)));
  }
  EXPECT_THAT(make(kernel, "", "", {"cluster-bin=main"}).err, HasSubstr("no programs or OpenMP"));
}

} // namespace
} // namespace mppasim::test
