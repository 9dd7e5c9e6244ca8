// NaNs have the bits that docs/reference/builtins.md gives them, on both engines and on any host.
#include "tests/device_sim/exec/kernel_runner.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace mppasim::test {
namespace {

constexpr std::uint32_t canonicalNan = 0x7fc00000;
constexpr std::uint32_t negativeNan = 0xffc12345;
constexpr std::uint32_t signallingNan = 0x7f812345;

std::uint32_t bitsOf(float value) { return std::bit_cast<std::uint32_t>(value); }

/// Gives the first buffer of each call, which must be the same however the batch is run.
std::vector<Words> runEverywhere(const Batch& batch) {
  std::vector<Words> first;
  for (Variables variables : hostVariants()) {
    for (const char* engine : {"fibers", "lockstep"}) {
      variables["MPPASIM_ENGINE"] = engine;
      const std::vector<CallResult> results = runOnMppasim(batch, variables);
      for (std::size_t i = 0; i < results.size(); ++i) {
        if (i == first.size())
          first.push_back(results[i].buffers[0]);
        EXPECT_TRUE(results[i].buffers[0] == first[i])
            << batch.calls[i].kernel << " differs with " << describe(variables);
      }
    }
  }
  return first;
}

TEST(Nans, AreCanonicalFromArithmeticAndKeepTheirBitsInMoves) {
  const std::pair<std::string, std::uint32_t> cases[] = {
      {"zero / zero", canonicalNan},
      {"infinity - infinity", canonicalNan},
      {"negative + signalling", canonicalNan},
      {"signalling * negative", canonicalNan},
      {"fma(two, negative, signalling)", canonicalNan},
      {"sqrt(-two)", canonicalNan},
      {"floor(signalling)", canonicalNan},
      {"log(-two)", canonicalNan},
      {"acos(two)", canonicalNan},
      {"(float)((double)negative * 0.1)", canonicalNan},
      {"as_float((uint)(as_ulong(acos((double)two)) >> 32))", 0x7ff80000},
      {"(vstore_half(negative, 0, (private half*)&bits), as_float(bits))", 0x7e00},
      {"copysign(1.f, acos(two))", bitsOf(1)},
      {"signbit(log(-two))", 0},
      {"-log(-two)", 0xffc00000},
      {"copysign(log(-two), -two)", 0xffc00000},
      {"signalling", signallingNan},
      {"-signalling", 0xff812345},
      {"fabs(negative)", 0x7fc12345},
      {"nan(5U)", 0x7fc00005},
      {"two > 1 ? negative : zero / zero", negativeNan},
      {"two < 1 ? negative : zero / zero", canonicalNan},
      {"((float2)(zero / zero, signalling))[(int)two - 1]", signallingNan},
      {"((float2)(zero / zero, signalling))[(int)two - 2]", canonicalNan},
      {"({ float x = signalling; for (int k = 0; k < zero; ++k) x *= two; x; })", signallingNan},
      {"({ float x = negative; for (int k = 0; k < two; ++k) x *= two; x; })", canonicalNan},
  };
  const Words inputs{0, bitsOf(2), bitsOf(INFINITY), negativeNan, signallingNan};
  Words copies;
  for (int item = 0; item < 16; ++item)
    copies.insert(copies.end(), inputs.begin(), inputs.end());

  // The operands are the same for all lanes in one kernel, and each lane's own in the other.
  Batch batch;
  for (const std::string kernel : {"uniform", "varying"}) {
    batch.source += "kernel void " + kernel + "(global float* out, global const float* in) {\n" +
                    (kernel == "varying" ? "in += 5 * get_global_id(0);\n" : "") +
                    "float zero = in[0], two = in[1], infinity = in[2], negative = in[3];\n"
                    "float signalling = in[4]; uint bits = 0; out += get_global_id(0);\n";
    for (const auto& [expression, bits] : cases)
      batch.source += "*out = " + expression + "; out += 16;\n";
    batch.source += "}\n";
    batch.calls.push_back({kernel, {{16}, {16}}, {Words(16 * std::size(cases)), copies}});
  }
  for (const char* options : {"", "-cl-opt-disable"}) {
    batch.options = options;
    for (const Words& results : runEverywhere(batch))
      for (std::size_t i = 0; i < results.size(); ++i)
        ASSERT_EQ(results[i], cases[i / 16].second) << cases[i / 16].first << ' ' << options;
  }
}

TEST(Nans, OfEveryMathFunctionAreTheSameEverywhere) {
  Batch batch{.source = R"(
    #define ONE(f) *out = f(x); out += get_global_size(0);
    #define TWO(f) *out = f(x, y); out += get_global_size(0);
    #define THREE(f) *out = f(x, y, -x); out += get_global_size(0);
    #define WITH_INT(f) *out = f(x, n); out += get_global_size(0);
    #define KERNEL(T, MORE) kernel void of_##T(global T* out, global const T* in) { \
      const int i = get_global_id(0), n = i % 8 - 3; \
      const T x = in[i / 8], y = in[i % 8]; \
      T whole; int exponent; out += i; \
      ONE(acos) ONE(acosh) ONE(acospi) ONE(asin) ONE(asinh) ONE(asinpi) ONE(atan) ONE(atanh) \
      ONE(atanpi) ONE(cbrt) ONE(ceil) ONE(cos) ONE(cosh) ONE(cospi) ONE(erf) ONE(erfc) ONE(exp) \
      ONE(exp2) ONE(exp10) ONE(expm1) ONE(floor) ONE(lgamma) ONE(log) ONE(log2) ONE(log10) \
      ONE(log1p) ONE(logb) ONE(rint) ONE(round) ONE(rsqrt) ONE(sin) ONE(sinh) ONE(sinpi) ONE(sqrt) \
      ONE(tan) ONE(tanh) ONE(tanpi) ONE(tgamma) ONE(trunc) ONE(degrees) ONE(sign) ONE(normalize) \
      TWO(atan2) TWO(atan2pi) TWO(fdim) TWO(fmax) TWO(fmin) TWO(fmod) TWO(hypot) TWO(maxmag) \
      TWO(minmag) TWO(nextafter) TWO(pow) TWO(powr) TWO(remainder) TWO(distance) TWO(dot) \
      THREE(fma) THREE(mix) THREE(clamp) THREE(smoothstep) \
      WITH_INT(ldexp) WITH_INT(pown) WITH_INT(rootn) MORE \
      *out = fract(x, &whole); out[64] = modf(x, &whole); out[128] = frexp(x, &exponent); \
      out[192] = length((T##2)(x, y)); out[256] = normalize((T##2)(x, y)).y; }
    KERNEL(float, ONE(native_log) ONE(native_log2) ONE(native_exp2) ONE(native_exp10))
    KERNEL(double, ))"};
  const Words floats{0,           bitsOf(2),     bitsOf(-2),       bitsOf(-40),
                     negativeNan, signallingNan, bitsOf(INFINITY), bitsOf(-INFINITY)};
  Words doubles;
  for (const std::uint32_t high : {0U, 0x40000000U, 0xc0000000U, 0xc0700000U, 0xfff81234U,
                                   0x7ff01234U, 0x7ff00000U, 0xfff00000U})
    doubles.insert(doubles.end(), {0, high});
  constexpr std::size_t results = std::size_t{64} * 80;
  batch.calls = {{"of_float", {{64}, {16}}, {Words(results), floats}},
                 {"of_double", {{64}, {16}}, {Words(2 * results), doubles}}};
  const std::vector<Words> outputs = runEverywhere(batch);
  // The first function is acos, and work-item 8 gives it 2.
  EXPECT_EQ(outputs[0][8], canonicalNan);
  EXPECT_EQ(outputs[1][17], 0x7ff80000);
}

} // namespace
} // namespace mppasim::test
