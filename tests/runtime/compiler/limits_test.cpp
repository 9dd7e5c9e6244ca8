// What a short source can ask for that is too large: unrolled loops and constants.
#include "tests/runtime/compiler/compiler_fixture.h"

namespace mppasim::compiler {
namespace {

using testing::HasSubstr;

/// The loops, which start on line 2, repeat one store.
Result buildLoops(const std::string& loops) {
  return build("kernel void k(global volatile int* p, int n) {\n" + loops + " *p = 1; }");
}

std::string loopTo(const std::string& end) { return "\nfor (int i = 0; i < " + end + "; ++i)\n"; }

TEST(Unrolling, PastTheLimitIsRefusedAtItsLoop) {
  for (const std::string& loops :
       {"#pragma unroll 100000000" + loopTo("n"), "#pragma unroll 100000000" + loopTo("100000000"),
        "#pragma clang loop unroll_count(2147483647)" + loopTo("n"),
        "#pragma clang loop unroll(full)" + loopTo("900000"),
        "__attribute__((opencl_unroll_hint(2000000000)))" + loopTo("n"),
        repeated("#pragma unroll 1000" + loopTo("n"), 2),
        "#pragma unroll 1000" + loopTo("n") + "#pragma unroll" + loopTo("2000"),
        "#pragma unroll 100000" + loopTo("n") + loopTo("20")}) {
    const Result result = buildLoops(loops);
    EXPECT_EQ(result.status, Status::Failure) << loops;
    EXPECT_THAT(result.log, HasSubstr("program.cl:3:1: error: with this loop unrolled, 'k' has "
                                      "more than 1000000 instructions"))
        << loops;
  }
}

TEST(Unrolling, CountsAllLoopsOfAKernelTogether) {
  EXPECT_THAT(buildLoops(repeated("#pragma unroll 4000" + loopTo("n") + "*p = 2;\n", 100)).log,
              HasSubstr("more than 1000000 instructions"));
}

TEST(Unrolling, NeverMakesMoreCopiesThanALoopHasTurns) {
  EXPECT_EQ(buildLoops("#pragma unroll 100000000" + loopTo("8")).status, Status::Success);
  EXPECT_EQ(buildLoops("#pragma unroll 100000000" + loopTo("(n & 7)")).status, Status::Success);
}

TEST(Unrolling, LowersAHintThatFitsTo4096Copies) {
  const auto size = [](const std::string& hint) {
    return moduleOf(buildLoops(hint + loopTo("40960")))->bitcode->size();
  };
  // The sources that the modules hold differ a little too.
  const std::size_t lowered = size("#pragma unroll 4096");
  EXPECT_NEAR(size("#pragma unroll 40960"), lowered, 100);
  EXPECT_NEAR(size("#pragma clang loop unroll(full)"), lowered, 100);
}

TEST(Unrolling, LowersAnOuterHintOnlyAroundALoopOfUnknownLength) {
  const auto size = [](const std::string& outerCount, const std::string& innerEnd) {
    return moduleOf(buildLoops("#pragma unroll " + outerCount + loopTo("n") + "#pragma unroll 128" +
                               loopTo(innerEnd)))
        ->bitcode->size();
  };
  EXPECT_NEAR(size("64", "n"), size("32", "n"), 100);
  EXPECT_GT(size("64", "128"), size("32", "128") * 3 / 2);
}

TEST(Constants, MustFitInGlobalMemoryTogether) {
  const std::string kernel = "kernel void k(global int* p) { *p = a[*p] + b[*p]; }";
  const Result fitting = build("constant char a[1 << 29] = {1}, b[1 << 29] = {2};" + kernel);
  EXPECT_EQ(fitting.log, "");
  EXPECT_THAT(build("constant char a[1 << 29] = {1}, b[(1 << 29) + 1] = {2};" + kernel).log,
              testing::ContainsRegex("take 1073741825 bytes, .* has 1073741824 of global memory; "
                                     "the largest is 'b' \\(536870913 bytes\\)"));
  EXPECT_THAT(
      build("kernel void k(global int* p) { constant int t[1L << 40] = {1}; *p = t[*p]; }").log,
      HasSubstr("the largest is 't' (4398046511104 bytes)"));

  config::Settings smaller = testSettings();
  smaller.device.globalMemory /= 2;
  EXPECT_EQ(
      Compiler(smaller).build(moduleOf(loadBinary(saveBinary(*moduleOf(fitting)))), "").status,
      Status::Failure);
}

} // namespace
} // namespace mppasim::compiler
