// Small kernels whose results the compiler could spoil, with and without optimisation. The values
// are worked out from the manual's table under "Safety", from C, or from the host's own library.
#include "tests/device_sim/exec/kernel_runner.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <climits>
#include <cmath>
#include <numeric>
#include <regex>

namespace mppasim::test {
namespace {

/// `body` has `a` = 0, 1, ... 63 and `u` = 5, and leaves its result in `r`, an `int`.
struct Case {
  std::string body;
  int result;
  bool overruns = false;
};

class CompiledValues : public testing::TestWithParam<const char*> {
protected:
  static void expect(const std::string& prelude, const std::vector<Case>& cases) {
    Batch batch{.source = prelude, .options = std::string("-w -cl-std=CL3.0 ") + GetParam()};
    Words counting(64);
    std::iota(counting.begin(), counting.end(), 0);
    for (const Case& c : cases) {
      const std::string name = fmt::format("k{}", batch.calls.size());
      batch.source += fmt::format("\nkernel void {}(global int* o, global int* a, int u) {{\n"
                                  "int r = 0;\n{}\nif (r) o[0] = r;\no[1] = 1;\n}}",
                                  name, c.body);
      batch.calls.push_back({name, {{1}, {1}}, {Words(2), counting, 5U}});
    }
    const std::vector<CallResult> results = runOnMppasim(batch, {});
    for (std::size_t i = 0; i < cases.size(); ++i) {
      SCOPED_TRACE(cases[i].body);
      EXPECT_EQ(static_cast<int>(results[i].buffers[0][0]), cases[i].result);
      EXPECT_EQ(results[i].buffers[0][1], 1U) << "A later store is lost.";
      EXPECT_EQ(!results[i].findings.empty(), cases[i].overruns);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Options, CompiledValues,
                         testing::Values("", "-cl-opt-disable", "-cl-fast-relaxed-math"),
                         [](const auto& run) { return std::to_string(run.index); });

TEST_P(CompiledValues, ReadsPastATableGiveZero) {
  expect(R"(constant int w[3] = {1, 2, 1}, ones[2] = {-1, -1}, single[1] = {7};
            constant struct { int x, y; } points[2] = {{1, 2}, {3, 4}};
            constant int* constant rows[2] = {w, single};
            int at(int i) { return w[i]; })",
         {{"for (int i = 0; i <= 3; ++i) r += w[i] * a[9];", 36, true},
          {"for (int i = -1; i < 3; ++i) r += w[i];", 4, true},
          {"for (constant int* p = w; p <= w + 3; ++p) r += *p;", 4, true},
          {"for (int i = 0; i < 4; ++i) r += i < 3 ? w[i] : 5;", 9},
          {"r = at(3) + 1;", 1, true},
          {"r = w[w[1] + 1] + 1;", 1, true},
          {"r = w[u] == 0;", 1, true},
          {"r = ones[u] + 2;", 2, true},
          {"r = single[u] + 2;", 2, true},
          {"for (int i = 0; i < 3; ++i) r += points[i].y;", 6, true},
          {"for (int i = 0; i < 2; ++i) r += rows[i][1];", 2, true},
          {"for (int i = 0; i < 5; ++i) r += \"ab\"[i];", 'a' + 'b', true},
          {"const int t[3] = {1, 2, 1}; for (int i = 0; i <= 3; ++i) r += t[i];", 4, true},
          {"int t[3] = {1, 2, 1}; r = t[u] == 0;", 1, true}});
}

TEST_P(CompiledValues, OverrunsOfVariablesAreDroppedAndReported) {
  expect("typedef struct { int x, y; } Pair;",
         {{"r = a[9]; (&r)[u] = 7;", 9, true},
          {"int x = a[9]; r = (&x)[u] + 1;", 1, true},
          {"int t[1] = {a[9]}; t[u] = 7; r = t[0];", 9, true},
          {"int t[1] = {a[9]}; t[u - 5] = 7; r = t[0];", 7},
          {"Pair p = {1, a[9]}; (&p)[u].y = 7; r = p.y;", 9, true},
          {"local int x; x = a[9]; (&x)[u] = 7; r = x;", 9, true},
          {"int t[4]; for (int i = 0; i <= 4; ++i) t[i] = a[i]; r = t[3] + t[4];", 3, true},
          {"local int t[4]; t[4] = 7; r = t[4] + 1;", 1, true},
          {"int t[4]; t[u] = 7;", 0, true},
          {"int t[2] = {a[1], a[2]}; r = *(u ? t + 2 : t) + 5;", 5, true},
          {"int t[2] = {a[1], a[2]}; t[u ? 2 : 0] = 7; r = t[0];", 1, true},
          {"Pair t[2] = {{1, 2}, {3, 4}}; Pair p = t[2]; r = p.x + 5;", 5, true},
          {"int t[2]; if (t[1] == 3) a[0] = 1;", 0}});
}

TEST_P(CompiledValues, ADivisionThatWouldTrapDividesByOne) {
  expect("int quotient(int x, int y) { return x / y; }",
         {{"int d = u - 5, q = a[9] / d; r = d == 0 ? 100 + q : q;", 109},
          {"for (int i = 0; i < 3; ++i) r += a[9] / i;", 22},
          {"for (uint i = 0; i < 3; ++i) r += 1 + a[9] % i;", 4},
          {"r = a[9] / 0;", 9},
          {"r = 9 / 0 + 9 % 0;", 9},
          {"r = quotient(9, 0);", 9},
          {"r = INT_MIN / -1;", INT_MIN},
          {"r = quotient(INT_MIN, -1);", INT_MIN},
          {"r = a[0] / a[0] + 5;", 5},
          {"r = 1 / a[0] + 1U % a[0];", 1},
          {"for (int i = -1; i < 3; ++i) r += 12 / i;", 18},
          {"r = 1 + a[9] % (16U << (u + 25));", 1},
          {"r = a[9] / (u == 5 ? 0 : 3);", 9},
          {"r = a[9] - a[9] / a[0] * a[0];", 9},
          {"long zero = 0; r = a[9] / zero;", 9},
          {"int2 q = (int2)(8, 9) / (int2)(2, 0); r = q.x * 10 + q.y;", 49}});
}

TEST_P(CompiledValues, AWildConversionIsTheSameWhereverItIsComputed) {
  const auto same = [](const char* type, const char* value) {
    return Case{fmt::format("volatile float hidden = {1}; float seen = {1}; {0} x = hidden;"
                            "r = (x == ({0})seen) + (x == ({0}){1});",
                            type, value),
                2};
  };
  expect("", {same("int", "1e20f"), same("int", "-1e20f"), same("uint", "-3.0f"),
              same("uchar", "300.0f"), same("long", "1e30f"), same("ulong", "-1e30f")});
}

TEST_P(CompiledValues, OwnOverloadsStandBesideTheBuiltIns) {
  expect(R"(#define OWN __attribute__((overloadable))
            typedef struct { int v; } Box;
            OWN int sqrt(int x) { return 1; }
            OWN int max(int x, int y, int z) { return max(max(x, y), z); }
            static OWN int min(Box x, Box y) { return min(x.v, y.v); }
            static OWN int min(long x, long y) { return 77; }
            OWN int clamp(Box x);
            OWN float sin(float x) { return 2 * __builtin_sinf(x); }
            static int abs(int x) { return 55; }
            int shadowed(int max) { return max; })",
         {{"r = 100 * sqrt((float)a[2]);", 141},
          {"r = 100 * sqrt((double)a[2]);", 141},
          {"r = sqrt(a[9]);", 1},
          {"r = max(a[9], 3, 5) + max((int2)u, 7).y;", 16},
          {"Box b = {u}; r = min(b, b) + min(2, 3) + min(2L, 3L);", 84},
          {"r = clamp(u, 1, 3);", 3},
          {"r = 100 * sin((float)a[1]) + 100 * sin((double)a[1]);", 252},
          {"r = abs((char)u);", 55},
          {"{ int max = 2; r = max; } r += max(u, 1) + shadowed(1);", 8}});
}

TEST_P(CompiledValues, ClangsBuiltInsWork) {
  const auto thousandths = [](double value) { return static_cast<int>(1000 * value); };
  expect("#define HAS(name) __has_builtin(name)",
         {{"r = __builtin_lroundf(a[2] + 0.5f) * 10 + __builtin_llrint(a[2] + 0.5);", 32},
          {"r = 1000 * __builtin_acosf(1.0f / u);", thousandths(std::acos(0.2))},
          {"r = 1000 * __builtin_atan2(u, 2);", thousandths(std::atan2(5, 2))},
          {"r = 1000 * __builtin_elementwise_pow((float3)u, (float3)0.3f).z;",
           thousandths(std::pow(5, 0.3))},
          {"r = *__builtin_align_up(a + 1, 16) + *__builtin_align_down(a + 11, 32);", 12},
          {"r = *__builtin_align_up(a + 63, 16) + 1;", 1, true},
          {"r = *(global int*)__builtin_assume_aligned(a + 4, 16);", 4},
          {"__builtin_prefetch(a + 1000); r = __builtin_clz(0);", 32},
          {"struct { int m __attribute__((annotate(\"x\"))); } s = {u}; r = s.m;", 5},
          {"r = HAS(__builtin_prefetch) + HAS(__builtin_offsetof) + HAS(__sync_fetch_and_or);", 3},
          {"r = HAS(__builtin_trap) + HAS(__builtin_malloc) + __has_builtin(__builtin_sinl) +"
           "HAS(__sync_fetch_and_nand) + HAS(__sync_fetch_and_or_1) + HAS(nothing);",
           0}});
}

/// Clang's own list, with the letters that encode each one's result and parameters.
constexpr std::pair<const char*, const char*> clangBuiltins[] = {
#define BUILTIN(name, type, attributes) {#name, type},
#include <clang/Basic/Builtins.inc>
};

/// A call with operands that aren't constants, or nothing if its parameters aren't plain numbers.
std::string callOf(const std::string& name, const std::string& type) {
  const auto is = [&name](const char* pattern) {
    return std::regex_match(name, std::regex(pattern));
  };
  static const std::regex number("[SULZWO]*[cisfdhb]"), numbers("([SULZWO]*[cisfdhb]){2,}");
  if (name.starts_with("__builtin_elementwise_"))
    return name + (is(".*_(abs|bitreverse)")         ? "(u)"
                   : is(".*_sat")                    ? "(u, u)"
                   : is(".*_(copysign|max|min|pow)") ? "(x, x)"
                   : is(".*_fma")                    ? "(x, x, x)"
                                                     : "(x)");
  if (name.starts_with("__builtin_reduce_"))
    return name + "(vload4(0, a))";
  if (name.starts_with("__sync_") && is(".*fetch.*[a-z]"))
    return name + "(a, u)";
  if (name.find("atomic_") != std::string::npos && is("__atomic_.*fetch.*"))
    return name + "(a, u, __ATOMIC_RELAXED)";
  if (name == "__builtin_expect_with_probability")
    return name + "(u, u, 0.5)";
  if (!name.starts_with("__builtin_") || !std::regex_match(type, numbers))
    return "";
  std::string call = name + "(u";
  for (auto more = std::distance(std::sregex_iterator(type.begin(), type.end(), number), {}) - 2;
       more > 0; --more)
    call += ", u";
  return call + ')';
}

TEST(HasBuiltin, OffersOnlyWhatLaunches) {
  std::string body;
  for (const auto& [name, type] : clangBuiltins)
    if (const std::string call = callOf(name, type); !call.empty())
      body += fmt::format("#if __has_builtin({})\no[++count] = {};\n#endif\n", name, call);
  const std::string source = "kernel void k(global float* o, global int* a, int u) {\n"
                             "int count = 0; float x = u;\n" +
                             body + "a[4] = count;\n}";
  for (const char* engine : {"fibers", "lockstep"}) {
    const CallResult result =
        runOnMppasim({source, {{"k", {{1}, {1}}, {Words(1000), Words(5), 5U}}}, "-w"},
                     {{"MPPASIM_ENGINE", engine}})
            .front();
    EXPECT_GT(result.buffers[1][4], 200U);
  }
}

} // namespace
} // namespace mppasim::test
