// `mppasim cc`.
#include "tests/support/process.h"
#include "tests/support/test_device.h"

#include <gmock/gmock.h>

namespace mppasim::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class OfflineCompiler : public testing::Test {
protected:
  [[nodiscard]] Outcome cc(std::string_view source, std::vector<std::string> words = {}) const {
    std::filesystem::create_directory(folder / "my src");
    writeFile(folder / "my src/k.cl", source);
    words.insert(words.begin(), {MPPASIM_COMMAND, "cc", "my src/k.cl"});
    return runProcess({words, {}, folder.path()});
  }

  ScratchFolder folder;
};

TEST_F(OfflineCompiler, MakesABinaryThatLoadsAndTellsWhatItsKernelsNeed) {
  std::filesystem::create_directory(folder / "my src");
  writeFile(folder / "my src/size.h", "#define SIZE 100\n");
  const Outcome outcome = cc("\xEF\xBB\xBF#include \"size.h\"\r\n"
                             R"(kernel void pick(global int* p) {
                                  int table[SIZE];
                                  for (int i = 0; i < SIZE; ++i) table[i] = i * (FACTOR);
                                  *p = table[*p];
                                }
                                kernel void wait(volatile global int* p) { while (!*p); })",
                             {"-DFACTOR=sizeof \"ab\" + 1", "--strict"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("k.bin: 2 kernels for mppa256\n"));
  EXPECT_THAT(outcome.out,
              ContainsRegex("pick +[0-9]+ of 62 +464 of 4096 B +0 of 131072 B +lockstep\n"));
  EXPECT_THAT(outcome.out, ContainsRegex("wait .* lockstep\n"));
  EXPECT_THAT(outcome.out, HasSubstr("Under mppa256-k1, nothing would break"));

  const TestDevice cl;
  const std::string binary = readFile(folder / "k.bin");
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_device_id device = cl.device();
  const Program program(
      clCreateProgramWithBinary(cl.context(), 1, &device, &size, &bytes, nullptr, nullptr));
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const Memory number = cl.buffer(std::vector{7});
  cl.run(TestDevice::kernel(program, "pick"), {{1}}, number);
  EXPECT_EQ(cl.read<int>(number)[0], 28);
}

TEST_F(OfflineCompiler, TellsOfSpillsWithoutObjectingToThem) {
  // Both vectors are live at once, and so is the pointer.
  const Outcome outcome = cc("kernel void k(global float16* p) { p[0] = p[1] * p[2]; }",
                             {"--set", "registers.count=20", "--strict"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ContainsRegex("k +33 of 20 "));
  EXPECT_THAT(outcome.out, HasSubstr("k spills 13 of its registers"));
}

TEST_F(OfflineCompiler, PointsAtEachLineThatTheK1DialectIgnoresOrThatDoesHarm) {
  const char* source = "__kernel void k(__global void* honoured, __local void* too) {\n"
                       "  __local int shared[10];\n"
                       "  __private int own;\n"
                       "  char large[4 * 1024];\n"
                       "}\n";
  const auto eachLine = testing::AllOf(
      Not(HasSubstr("k.cl:1:")), ContainsRegex("my src/k.cl:2:15: warning: '__local' is ignored"),
      ContainsRegex("k.cl:3:17: warning: '__private' is ignored"),
      ContainsRegex("k.cl:4:8: warning: stack overflow: 'large' takes 4096 bytes"));
  const Outcome standard = cc(source);
  EXPECT_EQ(standard.status, 0);
  EXPECT_EQ(standard.err, "");
  EXPECT_THAT(standard.out, eachLine);
  const Outcome k1 = cc(source, {"--device", "mppa256-k1", "--strict"});
  EXPECT_EQ(k1.status, 1);
  EXPECT_THAT(k1.err, eachLine);
}

TEST_F(OfflineCompiler, WarnsOfKernelsThatCannotBeLaunched) {
  const Outcome outcome = cc(R"(
    kernel __attribute__((reqd_work_group_size(8, 8, 1))) void k(global int* p) {
      local int small[700];
      local int large[900];
      small[p[0]] = large[p[1]] = 1;
      p[2] = small[p[3]] + large[p[4]];
    })",
                             {"--set", "local_memory=6K"});
  EXPECT_THAT(outcome.err, HasSubstr("k.cl:4: warning: kernel 'k' can't be launched: it needs 6400 "
                                     "bytes of local memory, and mppa256 has 6144"));
  EXPECT_THAT(outcome.err, HasSubstr("work-groups of 64 work-items, and mppa256 allows 16"));
  EXPECT_THAT(outcome.out, HasSubstr("it needs 6464 bytes of stack, and mppa256-k1 has 4096"));
}

TEST_F(OfflineCompiler, SpeaksOfTheK1DialectOnlyForItsChip) {
  const char* source = "kernel void k(global int* p) { *p = work_group_reduce_add(*p); }";
  for (const std::string device : {"coolidge", "mppa256-wide"}) {
    const Outcome outcome = cc(source, {"--device", device, "--options=-cl-std=CL2.0", "--strict"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out + outcome.err, Not(ContainsRegex("k1|error")));
  }
  EXPECT_EQ(cc(source, {"--options=-cl-std=CL2.0", "--strict"}).status, 1);
}

TEST_F(OfflineCompiler, LeavesFilesAloneWhenItFails) {
  writeFile(folder / "k.bin", "earlier");
  const char* plainC = "kernel void k(global void* p) { *(float*)p = sqrtf(2); }";
  const Outcome standard = cc(plainC);
  EXPECT_EQ(standard.status, 1);
  EXPECT_THAT(standard.err, ContainsRegex("^my src/k.cl:1:.*add --device mppa256-k1"));
  EXPECT_THAT(cc("", {"--options=-fast"}).err, HasSubstr("unknown option '-fast'"));
  EXPECT_EQ(readFile(folder / "k.bin"), "earlier");

  EXPECT_THAT(cc(plainC, {"-o", "./my src/k.cl"}).err, HasSubstr("would overwrite the source"));
  EXPECT_THAT(cc("", {"-o", "no/k.bin"}).err, HasSubstr("no/k.bin: No such file"));
  for (const char* unreadable : {"gone.cl", "."}) {
    const Outcome outcome = runProcess({{MPPASIM_COMMAND, "cc", unreadable}, {}, folder.path()});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(std::string("mppasim: ") + unreadable + ": "));
  }
}

} // namespace
} // namespace mppasim::test
