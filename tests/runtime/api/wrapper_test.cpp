#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <gtest/gtest.h>

namespace mppasim::test {
namespace {

// The wrapper releases its default objects from static destructors.
TEST(Clients, TheCppWrapperComputesWithItsDefaults) {
  const cl::Program program(
      "kernel void square(global int* p) { p[get_global_id(0)] *= p[get_global_id(0)]; }", true);
  std::vector<int> numbers{1, 2, 3};
  const cl::Buffer buffer(numbers.begin(), numbers.end(), false);
  cl::KernelFunctor<cl::Buffer>(program, "square")(cl::EnqueueArgs(cl::NDRange(3)), buffer);
  cl::copy(buffer, numbers.begin(), numbers.end());
  EXPECT_EQ(numbers, (std::vector<int>{1, 4, 9}));
}

} // namespace
} // namespace mppasim::test
