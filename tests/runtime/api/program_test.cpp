#include "tests/runtime/api/api_test.h"

namespace mppasim::test {
namespace {

class Programs : public ApiTest {
protected:
  static cl_int build(cl_program program, const char* options = nullptr) {
    return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
  }

  Program compile(const std::string& source) {
    Program object = cl.program(source);
    check(clCompileProgram(object, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr));
    return object;
  }

  Program link(const std::vector<cl_program>& inputs, const char* options = nullptr) {
    return Program(clLinkProgram(cl.context(), 0, nullptr, options, inputs.size(), inputs.data(),
                                 nullptr, nullptr, &status));
  }

  static std::vector<unsigned char> binaryOf(cl_program program) {
    std::vector<unsigned char> binary(
        info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
    unsigned char* destination = binary.data();
    check(
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(destination), &destination, nullptr));
    return binary;
  }

  Program load(const std::vector<unsigned char>& binary) {
    cl_device_id device = cl.device();
    const size_t size = binary.size();
    const unsigned char* data = binary.data();
    return Program(
        clCreateProgramWithBinary(cl.context(), 1, &device, &size, &data, &status, nullptr));
  }

  /// What the program's kernel `k` stores.
  cl_int resultOf(cl_program program) {
    const Memory out = cl.buffer<cl_int>(1);
    cl.run(TestDevice::kernel(program, "k"), {{1}}, out);
    return cl.read<cl_int>(out)[0];
  }

  cl_int status = CL_SUCCESS;
};

TEST_F(Programs, ASyntaxErrorNamesItsLine) {
  const Program program = cl.program("kernel void k() {\n  int x = ;\n}");
  EXPECT_EQ(build(program), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(cl.buildLog(program), HasSubstr("int x = ;"));
  EXPECT_THAT(cl.messages(), AllOf(HasSubstr("CL_BUILD_PROGRAM_FAILURE"),
                                   HasSubstr(":2:11: error: expected expression")));
  EXPECT_EQ(
      info<cl_build_status>(clGetProgramBuildInfo, program, cl.device(), CL_PROGRAM_BUILD_STATUS),
      CL_BUILD_ERROR);
  EXPECT_EQ(errorOf(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
}

TEST_F(Programs, AnUndefinedFunctionIsNamed) {
  EXPECT_EQ(
      build(cl.program("int missing(void); kernel void k(global int* p) { *p = missing(); }")),
      CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(cl.messages(), HasSubstr("missing"));
}

TEST_F(Programs, AnUnknownOptionIsNamed) {
  EXPECT_EQ(build(cl.program(""), "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
  EXPECT_THAT(cl.messages(), HasSubstr("-no-such-option"));
}

TEST_F(Programs, JoinTheirStringsWithOrWithoutLengths) {
  std::array<const char*, 3> strings{"kernel void k(global int* p) ignored", "{ *p = ", "4; }"};
  const Triple lengths{28, 8, 0};
  const Program program =
      create(clCreateProgramWithSource, cl.context(), 3, strings.data(), lengths.data());
  EXPECT_EQ(infoText(clGetProgramInfo, program, CL_PROGRAM_SOURCE),
            "kernel void k(global int* p){ *p = 4; }");
}

TEST_F(Programs, AreBuiltAgainOnlyWithoutKernels) {
  const Program program = cl.build("kernel void k(global int* p) { *p = N; }", "-DN=1");
  Kernel kernel = TestDevice::kernel(program, "k");
  EXPECT_EQ(build(program, "-DN=2"), CL_INVALID_OPERATION);

  // A launch that is still waiting keeps the code that it was enqueued with.
  const Event gate = create(clCreateUserEvent, cl.context());
  const Memory out = cl.buffer<cl_int>(1);
  setArguments(kernel, out);
  after({gate}, clEnqueueTask, cl.queue(), kernel);
  kernel.reset();
  EXPECT_EQ(build(program, "-DN=2"), CL_SUCCESS);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(cl.read<cl_int>(out), ElementsAre(1));
  EXPECT_EQ(resultOf(program), 2);
}

TEST_F(Programs, CallBackWhenABuildEndsEitherWay) {
  int calls = 0;
  const auto count = [](cl_program, void* counter) { ++*static_cast<int*>(counter); };
  for (const char* source : {"kernel void k() {}", "nonsense"})
    clBuildProgram(cl.program(source), 0, nullptr, nullptr, count, &calls);
  EXPECT_EQ(calls, 2);
}

TEST_F(Programs, AreCompiledWithHeadersAndLinkedWithLibraries) {
  const Program header = cl.program("int twice(int);");
  const Program user =
      cl.program("#include \"lib/twice.h\"\nkernel void k(global int* p) { *p = twice(21); }");
  cl_program headers = header;
  const char* name = "lib/twice.h";
  check(clCompileProgram(user, 0, nullptr, nullptr, 1, &headers, &name, nullptr, nullptr));
  const Program library = link({compile("int twice(int n) { return 2 * n; }")}, "-create-library");
  EXPECT_EQ(info<cl_program_binary_type>(clGetProgramBuildInfo, library, cl.device(),
                                         CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_LIBRARY);
  EXPECT_EQ(resultOf(link({user, load(binaryOf(library))})), 42);
}

TEST_F(Programs, AFailedLinkStillGivesItsLog) {
  const Program failed = link({compile("void absent(void); kernel void k() { absent(); }")});
  EXPECT_EQ(status, CL_LINK_PROGRAM_FAILURE);
  EXPECT_THAT(cl.buildLog(failed), HasSubstr("absent"));
  EXPECT_EQ(link({cl.program("not compiled")}).get(), nullptr);
  EXPECT_EQ(status, CL_INVALID_OPERATION);
}

TEST_F(Programs, ComeBackFromBinariesUnlessDamaged) {
  std::vector<unsigned char> binary =
      binaryOf(cl.build("kernel void k(global int* p) { *p = 9; }"));
  const Program loaded = load(binary);
  EXPECT_EQ(build(loaded, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
  check(build(loaded));
  EXPECT_EQ(resultOf(loaded), 9);

  binary[binary.size() / 2] ^= 1;
  EXPECT_EQ(load(binary).get(), nullptr);
  EXPECT_EQ(status, CL_INVALID_BINARY);
}

TEST_F(ApiTest, MacrosAreDefinedAndUndefinedInOrder) {
  const Program program = cl.build("#if defined(A) || !defined(B) || defined(cl_khr_fp64)\n"
                                   "#error\n#endif\nkernel void k() {}",
                                   "-DA -U A -UB -DB -Ucl_khr_fp64 -O3");
  EXPECT_THAT(cl.buildLog(program), HasSubstr("note: option '-O3' is ignored"));
}

} // namespace
} // namespace mppasim::test
