// Programs in SPIR-V and in C++ for OpenCL.
#include "tests/runtime/api/api_test.h"
#include "tests/support/process.h"

#include <random>

namespace mppasim::test {
namespace {

class Spirv : public ApiTest {
protected:
  void runTool(const std::vector<std::string>& words) const {
    const Outcome outcome = runProcess({words, {}, folder.path()});
    if (outcome.status != 0)
      throw std::runtime_error(outcome.err);
  }

  [[nodiscard]] std::string assemble(std::string_view text) const {
    writeFile(folder / "k.spvasm", text);
    runTool({"spirv-as", "--target-env", "spv1.0", "k.spvasm", "-o", "k.spv"});
    return readFile(folder / "k.spv");
  }

  /// As a user's own toolchain would.
  [[nodiscard]] std::string compile(std::string_view source, const char* level = "-O0") const {
    writeFile(folder / "k.cl", source);
    runTool({SPIRV_CLANG, "--target=spir64", "-cl-std=CL2.0", level, "-g", "-c", "-emit-llvm",
             "k.cl", "-o", "k.bc"});
    runTool({SPIRV_TRANSLATOR, "k.bc", "-o", "k.spv"});
    return readFile(folder / "k.spv");
  }

  [[nodiscard]] Program load(const std::string& module) const {
    cl_int status = CL_SUCCESS;
    Program program(clCreateProgramWithIL(cl.context(), module.data(), module.size(), &status));
    check(status);
    return program;
  }

  [[nodiscard]] Kernel kernelOf(cl_program program) const {
    if (clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS)
      throw std::runtime_error(cl.buildLog(program));
    return TestDevice::kernel(program, "k");
  }

  ScratchFolder folder;
};

/// Stores constant 7, or 0 if constant 9 is false.
constexpr std::string_view storeConstant = R"(
  OpCapability Addresses
  OpCapability Kernel
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %k "k"
  OpDecorate %number SpecId 7
  OpDecorate %flag SpecId 9
  %void = OpTypeVoid
  %bool = OpTypeBool
  %uint = OpTypeInt 32 0
  %pointer = OpTypePointer CrossWorkgroup %uint
  %signature = OpTypeFunction %void %pointer
  %zero = OpConstant %uint 0
  %number = OpSpecConstant %uint 40
  %flag = OpSpecConstantTrue %bool
  %k = OpFunction %void None %signature
  %out = OpFunctionParameter %pointer
  %entry = OpLabel
  %chosen = OpSelect %uint %flag %number %zero
  OpStore %out %chosen
  OpReturn
  OpFunctionEnd)";

TEST_F(Spirv, ConstantsTakeEffectAtTheNextBuild) {
  const std::string module = assemble(storeConstant);
  const Program program = load(module);
  EXPECT_EQ(infoList<char>(clGetProgramInfo, program, CL_PROGRAM_IL),
            std::vector(module.begin(), module.end()));
  const auto stored = [&] {
    const Memory out = cl.buffer<cl_uint>(1);
    cl.run(kernelOf(program), {{1}}, out);
    return cl.read<cl_uint>(out)[0];
  };
  EXPECT_EQ(stored(), 40U);
  const cl_uint number = 1234;
  check(clSetProgramSpecializationConstant(program, 7, sizeof number, &number));
  EXPECT_EQ(stored(), number);
  const cl_uchar no = 0;
  check(clSetProgramSpecializationConstant(program, 9, sizeof no, &no));
  EXPECT_EQ(stored(), 0U);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 8, 4, &number), CL_INVALID_SPEC_ID);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 7, 2, &number), CL_INVALID_VALUE);
}

constexpr std::string_view reverseInGroups = R"(kernel void k(global int* p, local int* tile) {
  tile[get_local_id(0)] = p[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  p[get_global_id(0)] = max(tile[get_local_size(0) - 1 - get_local_id(0)], 2);
})";

TEST_F(Spirv, AFindingNamesTheLineOfTheSource) {
  const Kernel kernel = kernelOf(load(compile(reverseInGroups)));
  const Memory numbers = cl.buffer(std::vector{1, 2, 3, 4, 5, 6});
  cl.run(kernel, {{6}, {3}}, numbers, Local{12});
  EXPECT_THAT(cl.read<int>(numbers), ElementsAre(3, 2, 2, 6, 5, 4));
  testing::internal::CaptureStderr();
  cl.run(kernel, {{7}, {1}}, numbers, Local{12});
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("k.cl:2: work-item 6 reads 4 bytes at offset 24 of 'p'"));
}

TEST_F(Spirv, KernelsEnqueueBlocks) {
  const Queue queue = defaultQueueOn(cl);
  for (const char* level : {"-O0", "-O2"}) {
    const Memory out = cl.buffer<int>(3);
    cl.run(kernelOf(load(compile(R"(kernel void k(global int* p, int n) {
             enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(3),
                            ^{ p[get_global_id(0)] = n + get_global_id(0); });
           })",
                                 level))),
           {{1}}, out, 10);
    EXPECT_THAT(cl.read<int>(out), ElementsAre(10, 11, 12)) << level;
  }
}

TEST_F(Spirv, WhatIsNoModuleIsRefusedAtOnce) {
  const std::string good = assemble(storeConstant);
  for (const std::string& bad : {std::string("kernel void k() {}      "), good.substr(0, 8),
                                 good.substr(0, good.size() - 1)})
    EXPECT_EQ(errorOf(clCreateProgramWithIL, cl.context(), bad.data(), bad.size()),
              CL_INVALID_VALUE);
}

TEST_F(Spirv, AKernelCannotTakeAPrivatePointer) {
  std::string text(storeConstant);
  text.replace(text.find("CrossWorkgroup"), std::size("CrossWorkgroup"), "Function ");
  EXPECT_THAT([&] { std::ignore = kernelOf(load(assemble(text))); },
              testing::ThrowsMessage<std::exception>(HasSubstr("not global, constant or local")));
}

TEST_F(Spirv, ADamagedModuleBuildsOrSaysWhyNot) {
  const std::string good = compile(reverseInGroups);
  std::mt19937 random(1);
  unsigned refused = 0;
  for (int trial = 0; trial < 150; ++trial) {
    std::string bad = good;
    bad[random() % bad.size() & ~3U] = static_cast<char>(random());
    const Program program(clCreateProgramWithIL(cl.context(), bad.data(), bad.size(), nullptr));
    if (program == nullptr ||
        clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS)
      continue;
    ++refused;
    EXPECT_THAT(cl.buildLog(program), HasSubstr("error: ")) << trial;
  }
  EXPECT_GT(refused, 30U);
}

using CxxForOpenCl = ApiTest;

TEST_F(CxxForOpenCl, HasTemplatesLambdasAndObjectsThatAreBuiltBeforehand) {
  const std::string source = R"(
    template <int N> struct Squares {
      int of[N];
      Squares() { for (int i = 0; i < N; ++i) of[i] = i * i; }
      ~Squares() {}
    };
    Squares<4> squares;
    template <typename F> auto twice(F f, int x) { return f(f(x)); }
    kernel void k(global int* p) {
      const int i = get_global_id(0);
      p[i] = twice([&](int x) { return x + squares.of[i]; }, max(i, 1));
      if (p[i] < 0)
        printf("%d", i);
    })";
  for (const char* option :
       {"-cl-std=CLC++", "-cl-std=CLC++2021", "-cl-std=CLC++ -cl-opt-disable"}) {
    const Memory out = cl.buffer<int>(4);
    cl.run(cl.kernel(source, option), {{4}}, out);
    EXPECT_THAT(cl.read<int>(out), ElementsAre(1, 3, 10, 21)) << option;
  }
}

TEST_F(CxxForOpenCl, AConstructorThatNeedsTheDeviceIsRefused) {
  EXPECT_THAT(
      [&] { std::ignore = cl.build("int id = get_global_id(0);", "-cl-std=CLC++"); },
      testing::ThrowsMessage<std::exception>(HasSubstr("must run as the program is built")));
}

} // namespace
} // namespace mppasim::test
