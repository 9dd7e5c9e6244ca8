// The device mppa256-k1, as an OpenCL program sees it.
#include "runtime/api/cl_kalray.h"
#include "tests/support/process.h"
#include "tests/support/test_device.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <numeric>

extern "C" {
void pointers(void* out, void* in, void* scratch);
void integers(void* out, void* in, void* scratch);
void mathematics(void* out, void* in, void* scratch);
}

namespace mppasim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// Before the first call of OpenCL reads it.
const int deviceChosen = setenv("MPPASIM_DEVICE", "mppa256-k1", 1);

class K1Device : public testing::Test, protected TestDevice {
protected:
  [[nodiscard]] std::string logOf(const std::string& source, cl_int expected,
                                  const char* options = "") const {
    const Program made = program(source);
    EXPECT_EQ(clBuildProgram(made, 0, nullptr, options, nullptr, nullptr), expected) << source;
    return buildLog(made);
  }
};

TEST_F(K1Device, OffersOpenCl12AndKalraysQueries) {
  EXPECT_THAT(infoText(clGetPlatformInfo, platform(), CL_PLATFORM_VERSION),
              StartsWith("OpenCL 1.2 "));
  EXPECT_THAT(infoText(clGetDeviceInfo, device(), CL_DEVICE_VERSION), StartsWith("OpenCL 1.2 "));
  EXPECT_EQ(info<cl_uint>(clGetMPPAInfo, device(), CL_MPPA_PAGE_SIZE_KALRAY), 8192);
  EXPECT_EQ(info<cl_uint>(clGetMPPAInfo, device(), CL_MPPA_PAGE_PER_PE_KALRAY), 10);
  EXPECT_EQ(info<cl_uint>(clGetMPPAInfo, device(), CL_MPPA_PAGE_PER_CU_KALRAY), 160);
  char tooSmall = 0;
  EXPECT_EQ(clGetMPPAInfo(device(), CL_MPPA_PAGE_SIZE_KALRAY, 1, &tooSmall, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceInfo(device(), CL_DEVICE_SVM_CAPABILITIES, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clSVMAlloc(context(), 0, 64, 0), nullptr);

  const Memory out = buffer<int>(3);
  const Kernel macros = kernel(R"(
    __kernel void k(__global int* out) {
      out[0] = CL_MPPA_PAGE_SIZE_KALRAY, out[1] = __OPENCL_VERSION__, out[2] = __STDC_VERSION__;
    })");
  run(macros, {{1}}, out);
  EXPECT_THAT(read<int>(out), ElementsAre(8192, 120, 201112));
  EXPECT_EQ(enqueue(macros, {{5}, {2}}, out), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(K1Device, RefusesAnEmptyRangeAsOpenCl12Does) {
  const Kernel idle = kernel("__kernel void k() {}");
  for (const Range& range : {Range{{0}}, Range{{0}, {16}}, Range{{16, 0}}, Range{{1, 1, 0}}})
    EXPECT_EQ(enqueue(idle, range), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(
      clEnqueueNDRangeKernel(queue(), idle, 1, nullptr, nullptr, nullptr, 0, nullptr, nullptr),
      CL_INVALID_GLOBAL_WORK_SIZE);
}

TEST_F(K1Device, CopiesLiteralsAndPrefetchesStructs) {
  const Memory out = buffer<char>(4);
  run(kernel(R"(
    #include <string.h>
    struct Word { char letters[4]; };
    __kernel void k(__global struct Word* word) {
      prefetch(word, 1);
      memcpy(word, "ACGT", sizeof *word);
    })"),
      {{1}}, out);
  EXPECT_THAT(read<char>(out), ElementsAre('A', 'C', 'G', 'T'));
}

TEST_F(K1Device, GivesWhatTheHostsCCompilerGives) {
  const std::pair<const char*, void (*)(void*, void*, void*)> functions[] = {
      {"pointers", pointers}, {"integers", integers}, {"mathematics", mathematics}};
  for (const char* options : {"-Werror", "-Werror -cl-opt-disable"}) {
    const Program built = build(readFile(PLAIN_C), options);
    for (const auto& [name, onHost] : functions) {
      std::vector<float> in{0.375F, 2, 6.5F, 8, 16, 32, 64, 128};
      std::vector<float> scratch(8);
      std::vector<double> expected(128);
      const Memory out = buffer(expected);
      run(kernel(built, name), {{1}}, out, buffer(in), Local{32});
      onHost(expected.data(), in.data(), scratch.data());

      const std::vector<double> actual = read<double>(out);
      for (std::size_t i = 0; i < expected.size(); ++i) {
        // Functions of floats may differ by a few of their last bits, and the rest by far less.
        const bool isFloat =
            onHost == mathematics && static_cast<float>(expected[i]) == expected[i];
        EXPECT_NEAR(actual[i], expected[i], std::abs(expected[i]) * (isFloat ? 1e-6 : 1e-14))
            << name << '[' << i << "] with " << options;
      }
    }
  }
  EXPECT_EQ(messages(), "");
}

TEST_F(K1Device, KeepsOpenClsVectorsAndBuiltIns) {
  std::vector<float> values(32);
  std::iota(values.begin(), values.end(), 0.0F);
  const Memory data = buffer(values);
  const Memory totals = buffer<int>(4);
  run(kernel(R"(
        #include <math.h>
        kernel __attribute__((reqd_work_group_size(4, 1, 1)))
        void k(global float* data, global void* totals_, local float* tile, local int* shared) {
          int* totals = totals_;
          const size_t i = get_local_id(0);
          float* mine = data + 16 * get_group_id(0);
          prefetch(totals_, 16);
          *shared = 0;
          event_t copied = async_work_group_copy(tile, mine, 16, 0);
          wait_group_events(1, &copied);
          const float4 v = vload4(i, tile);
          vstore4(sqrt(v * v).wzyx + fmax(v, (float4)(0, 0, 0, 1)) * 0, i, tile);
          atomic_add(shared, i);
          barrier(CLK_LOCAL_MEM_FENCE);
          copied = async_work_group_copy(mine, tile, 16, 0);
          wait_group_events(1, &copied);
          atomic_inc(&totals[0]);
          atom_max(totals + 1, *shared);
          atomic_cmpxchg(totals + 2, 0, 7);
          atomic_xchg((float*)totals + 3, 1.0f);
        })",
             "-Werror"),
      {{8}, {4}}, data, totals, Local{64}, Local{4});
  for (auto four = values.begin(); four != values.end(); four += 4)
    std::reverse(four, four + 4);
  EXPECT_EQ(read<float>(data), values);
  EXPECT_THAT(read<int>(totals), ElementsAre(8, 6, 7, 0x3F800000));
  EXPECT_EQ(messages(), "");
}

TEST_F(K1Device, MakesALocalVariableOfABodyPrivateAndSaysSo) {
  const std::string source = R"(
    __kernel void k(__global int* out, __local int* argument) {
      __local int *pointer = argument, variable[4];
      const int i = get_local_id(0);
      for (int j = 0; j < 4; ++j)
        variable[j] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      variable[i] = pointer[i] = i + 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = 10 * variable[0] + pointer[3 - i];
    })";
  const Program built = build(source);
  EXPECT_THAT(buildLog(built),
              StartsWith("program.cl:3:40: warning: '__local' is ignored outside a kernel's "
                         "parameters: 'variable' is private to each work-item"));
  EXPECT_THAT(buildLog(built), HasSubstr("1 warning generated"));
  const Memory out = buffer<int>(4);
  run(kernel(built, "k"), {{4}, {4}}, out, Local{16});
  EXPECT_THAT(read<int>(out), ElementsAre(14, 3, 2, 1));

  EXPECT_EQ(logOf(source, CL_SUCCESS, "-w"), "");
  EXPECT_THAT(logOf(source, CL_BUILD_PROGRAM_FAILURE, "-Werror"), HasSubstr("error: '__local'"));
  for (const char* hidden : {"#define SHARED local\nkernel void k() { SHARED float x; }",
                             "typedef local float Shared;\nkernel void k() { Shared x[2]; }",
                             "kernel void k() {\nlocal struct { int a; } x; int y; }",
                             "\nvoid f() { local __attribute__((aligned(8))) int x; }"})
    EXPECT_THAT(logOf(hidden, CL_SUCCESS),
                testing::AllOf(StartsWith("program.cl:2:"), HasSubstr("'x' is private"),
                               HasSubstr("1 warning")));
}

TEST_F(K1Device, RefusesWhatTheToolchainLacked) {
  const std::pair<const char*, const char*> cases[] = {
      {"int f(int n) { return n ? n * f(n - 1) : 1; } kernel void k(global int* p) { *p = f(*p); }",
       "recursion"},
      {"void f(void) {} kernel void k() { void (*g)(void) = f; g(); }", "pointers to functions"},
      {"kernel void k(int n) { int a[n]; }", "variable length arrays"},
      {"kernel void k(float* p) {}", "'__global'"},
      {"kernel void k(global int* p) { *p = work_group_reduce_add(1); }", "undeclared"},
      {"kernel void k() { ) } } local", "expected"},
  };
  for (const auto& [source, reason] : cases)
    EXPECT_THAT(logOf(source, CL_BUILD_PROGRAM_FAILURE), HasSubstr(reason));
  EXPECT_THAT(logOf("kernel void k() {}", CL_INVALID_BUILD_OPTIONS, "-cl-std=CL2.0"),
              HasSubstr("up to CL1.2"));
}

TEST_F(K1Device, TakesTensOfMebibytesAsConstant) {
  std::vector<double> values((48 << 20) / sizeof(double));
  values.back() = 1.5;
  const Memory out = buffer<double>(1);
  run(kernel("__kernel void k(__constant double* in, __global double* out, unsigned n) {"
             "  *out = in[n - 1] + sqrtf(4); }"),
      {{1}}, buffer(values), out, static_cast<cl_uint>(values.size()));
  EXPECT_THAT(read<double>(out), ElementsAre(3.5));
}

} // namespace
} // namespace mppasim::test
