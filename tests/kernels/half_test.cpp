// Arithmetic on every `half`, against doubles that Khronos's header rounds.
#include "tests/support/test_device.h"

#include <CL/cl_half.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace mppasim::test {
namespace {

struct HalfFunction {
  const char* expression; ///< Of `x` and `y`.
  double (*exact)(double x, double y);
  int ulps; ///< From the correctly rounded result. The specification's, less the rounding's own.
};

void PrintTo(const HalfFunction& function, std::ostream* out) { *out << function.expression; }

double rounded(double x) { return cl_half_to_float(cl_half_from_double(x, CL_HALF_RTE)); }

/// Neighbouring halves have neighbouring ranks.
int rankOf(cl_half x) { return (x & 0x8000) != 0 ? -(x & 0x7fff) : x; }

constexpr HalfFunction halfFunctions[] = {
    {"x + y", [](double x, double y) { return x + y; }, 0},
    {"x / y", [](double x, double y) { return x / y; }, 0},
    {"(x * y) / y", [](double x, double y) { return rounded(x * y) / y; }, 0},
    {"fma(x, y, x)", [](double x, double y) { return std::fma(x, y, x); }, 0},
    {"sqrt(x)", [](double x, double) { return std::sqrt(x); }, 0},
    {"fmod(x, y)", [](double x, double y) { return std::fmod(x, y); }, 0},
    {"rint(x)", [](double x, double) { return std::rint(x); }, 0},
    {"(half)((double)x * 1.0001)", [](double x, double) { return x * 1.0001; }, 0},
    {"convert_half_rtz((float)x * 3)",
     [](double x, double) -> double {
       return cl_half_to_float(cl_half_from_double(x * 3, CL_HALF_RTZ));
     },
     0},
    {"exp(x)", [](double x, double) { return std::exp(x); }, 1},
    {"sin((half8)x).s5", [](double x, double) { return std::sin(x); }, 1},
    {"pow(x, y)", [](double x, double y) { return std::pow(x, y); }, 3},
};

class EveryHalf : public testing::TestWithParam<HalfFunction> {};
INSTANTIATE_TEST_SUITE_P(Functions, EveryHalf, testing::ValuesIn(halfFunctions));

TEST_P(EveryHalf, IsAsExactAsSpecified) {
  std::vector<cl_half> xs(1 << 16);
  std::iota(xs.begin(), xs.end(), 0);
  std::vector<cl_half> ys(xs.size());
  std::ranges::transform(xs, ys.begin(), [](cl_half x) { return x * 40503U; });

  const TestDevice cl;
  const Memory out = cl.buffer<cl_half>(xs.size());
  cl.run(cl.kernel(std::string(R"(
           #pragma OPENCL EXTENSION cl_khr_fp16 : enable
           kernel void k(global half* out, global half* xs, global half* ys) {
             const half x = xs[get_global_id(0)], y = ys[get_global_id(0)];
             out[get_global_id(0)] = )") +
                   GetParam().expression + ";}"),
         {{xs.size()}}, out, cl.buffer(xs), cl.buffer(ys));

  const std::vector<cl_half> results = cl.read<cl_half>(out);
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const double exact = GetParam().exact(cl_half_to_float(xs[i]), cl_half_to_float(ys[i]));
    ASSERT_EQ(std::isnan(cl_half_to_float(results[i])), std::isnan(exact)) << i;
    if (!std::isnan(exact))
      ASSERT_LE(std::abs(rankOf(results[i]) - rankOf(cl_half_from_double(exact, CL_HALF_RTE))),
                GetParam().ulps)
          << i;
  }
}

} // namespace
} // namespace mppasim::test
