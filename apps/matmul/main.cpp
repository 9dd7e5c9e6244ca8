// The matrix product of docs/guide/matmul.md, with a kernel for each step of its tuning.
#include "apps/common/error.h"
#include "apps/common/random.h"
#include "apps/matmul/kernel_sources.h"

#include <algorithm>

namespace mppasim::apps::matmul {
namespace {

constexpr std::size_t side = 256;

struct Step {
  const char* kernel;
  // The part of the result that a work-group computes.
  std::size_t columns;
  std::size_t rows;
};

constexpr auto steps = std::to_array<Step>(
    {{"product", 16, 1}, {"tiled", 16, 16}, {"blocked", 64, 64}, {"buffered", 64, 64}});

struct Options {
  std::size_t step = steps.size() - 1;
};

/// Small whole numbers, so that every order of summing gives the same result.
std::vector<float> randomMatrix(Random& random) {
  std::vector<float> matrix(side * side);
  for (float& element : matrix)
    element = std::round(static_cast<float>(random.uniform(-8, 8)));
  return matrix;
}

std::vector<float> productOf(const std::vector<float>& a, const std::vector<float>& b) {
  std::vector<float> c(side * side);
  for (std::size_t row = 0; row < side; ++row)
    for (std::size_t k = 0; k < side; ++k)
      for (std::size_t column = 0; column < side; ++column)
        c[(row * side) + column] += a[(row * side) + k] * b[(k * side) + column];
  return c;
}

void run(const Options& options) {
  Random random;
  const std::vector<float> left = randomMatrix(random);
  const std::vector<float> right = randomMatrix(random);
  const Device device;
  if (device.groupSize() != 16)
    throw Error("the kernels need work-groups of 16, and {} allows {}", device.name(),
                device.groupSize());
  Variant variant{&device, options.step == 0 ? Tuning::Naive : Tuning::Tuned};
  Program program(variant, kernelSources, fmt::format("-DN={}", side));
  Buffer a(device);
  Buffer b(device);
  Buffer c(device);
  a.upload(left);
  b.upload(right);
  c.reserve<float>(side * side);

  const Step& step = steps.at(options.step);
  program.run(step.kernel, {{side / step.columns, side / step.rows}, device.groupSize()}, a, b, c);
  if (c.download<float>(side * side) != productOf(left, right))
    throw Mismatch("the kernel of step {} gives a wrong product", options.step);
  fmt::print("self-check passed: the product of two matrices of {0} x {0} is exact\n", side);
  printKernelTimes({variant});
}

void define(Command command, Options& options) {
  command.count("--step", options.step, 0, steps.size() - 1, "The kernel: 0 is as for a GPU");
  command.action([&] { run(options); });
}

} // namespace
} // namespace mppasim::apps::matmul

int main(int argc, char** argv) {
  return mppasim::apps::runApp("matmul", "Multiplies two matrices, with OpenCL.", argc, argv,
                               mppasim::apps::matmul::define);
}
