// The built-ins that came with OpenCL C 2.0.
#include "tests/support/test_device.h"

#include <gmock/gmock.h>

#include <cmath>

namespace mppasim::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

constexpr const char* openClC2 = "-cl-std=CL2.0";

TEST(GenericPointers, KnowTheirSpaceAlsoWhenOnlyTheRunDecidesIt) {
  const TestDevice cl;
  const Memory out = cl.buffer<int>(9);
  cl.run(cl.kernel(R"(
    int describe(int* p) {
      return 100 * (to_global(p) != 0) + 10 * (to_local(p) != 0) + (to_private(p) != 0);
    }
    kernel void k(global int* out, local int* shared) {
      const size_t i = get_global_id(0);
      int own = 0;
      int* const choices[] = {out + 6, shared, &own};
      *choices[i] = 7 + i;
      out[i] = 1000 * get_fence(choices[i]) + describe(choices[i]);
      out[3 + i] = i == 0 ? describe(out) : i == 1 ? describe(shared) : describe(&own);
      if (i != 0)
        out[6 + i] = i == 1 ? *shared : own;
    })",
                   openClC2),
         {{3}, {3}}, out, Local{sizeof(int)});
  EXPECT_THAT(cl.read<int>(out), ElementsAre(2100, 1010, 1, 100, 10, 1, 7, 8, 9));
}

TEST(GenericPointers, ReachTheBuiltinsThatTakePointers) {
  const TestDevice cl;
  const Memory out = cl.buffer<float>(4);
  cl.run(cl.kernel(R"(kernel void k(global float* out, int pick) {
           local float shared[2];
           local atomic_int counter;
           float* p = pick ? (float*)shared : (float*)out;
           p[1] = fract(2.25f, p);
           vstore2(vload2(0, p), 0, (float*)out);
           atomic_init(&counter, 5);
           int expected = 4;
           out[2] = atomic_compare_exchange_strong(&counter, &expected, 9) ? -1 : expected;
           atomic_fetch_add_explicit(&counter, 3, memory_order_acq_rel, memory_scope_device);
           out[3] = atomic_load(&counter);
         })",
                   openClC2),
         {{1}}, out, 1);
  EXPECT_THAT(cl.read<float>(out), ElementsAre(2, 0.25, 5, 8));
}

constexpr const char* pipeKernels = R"(
  typedef struct { short id; char text[3]; } Packet;
  kernel void put(write_only pipe Packet p, global int* status, int first) {
    const Packet packet = {first + get_global_id(0), "ok"};
    status[get_global_id(0)] = write_pipe(p, &packet);
  }
  kernel void get(read_only pipe Packet p, global int* out) {
    Packet packet;
    out[get_global_id(0)] = read_pipe(p, &packet) == 0 && packet.text[1] == 'k' ? packet.id : -1;
  }
  kernel void getTogether(read_only pipe Packet p, global int* out) {
    const size_t i = get_local_id(0);
    out[3] = get_pipe_max_packets(p) * 10 + get_pipe_num_packets(p);
    reserve_id_t id = work_group_reserve_read_pipe(p, 4);
    if (!is_valid_reserve_id(id) && !is_valid_reserve_id(CLK_NULL_RESERVE_ID))
      id = work_group_reserve_read_pipe(p, 2);
    Packet packet;
    out[i] = read_pipe(p, id, i, &packet) == 0 ? packet.id : -1;
    work_group_commit_read_pipe(p, id);
  })";

TEST(Pipes, KeepTheirOrderAroundTheRingAndRefuseWhenFullOrEmpty) {
  const TestDevice cl;
  const Program program = cl.build(pipeKernels, openClC2);
  const Kernel put = TestDevice::kernel(program, "put");
  const Kernel get = TestDevice::kernel(program, "get");
  const Memory pipe(clCreatePipe(cl.context(), 0, 6, 3, nullptr, nullptr));
  const Memory out = cl.buffer<int>(4);
  cl.run(put, {{4}, {4}}, pipe, out, 10);
  EXPECT_THAT(cl.read<int>(out), ElementsAre(0, 0, 0, -1));
  cl.run(get, {{2}, {2}}, pipe, out);
  EXPECT_THAT(cl.read<int>(out), ElementsAre(10, 11, 0, -1));
  cl.run(put, {{2}, {2}}, pipe, out, 20);
  cl.run(TestDevice::kernel(program, "getTogether"), {{3}, {3}}, pipe, out);
  EXPECT_THAT(cl.read<int>(out), ElementsAre(12, 20, -1, 33));
  cl.run(get, {{4}, {1}}, pipe, out);
  EXPECT_THAT(cl.read<int>(out), UnorderedElementsAre(21, -1, -1, -1));

  cl_mem buffer = out;
  EXPECT_EQ(clSetKernelArg(get, 0, sizeof(cl_mem), static_cast<void*>(&buffer)),
            CL_INVALID_MEM_OBJECT);
  cl_int error = 0;
  EXPECT_EQ(clCreatePipe(cl.context(), 0, 4, 0, nullptr, &error), nullptr);
  EXPECT_EQ(error, CL_INVALID_PIPE_SIZE);
  EXPECT_THAT(cl.messages(), testing::HasSubstr("clCreatePipe: CL_INVALID_PIPE_SIZE: "));
}

Memory rowOfPixels(const TestDevice& cl, cl_image_format format, std::size_t width, cl_mem pixels) {
  cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, 1};
  description.buffer = pixels;
  cl_int error = 0;
  Memory image(clCreateImage(cl.context(), 0, &format, &description, nullptr, &error));
  check(error);
  return image;
}

TEST(SrgbImages, EverySrgbValueIsReadAsTheStandardSaysAndWrittenBackUnchanged) {
  const TestDevice cl;
  std::vector<cl_uchar> coded(256 * 4);
  for (std::size_t i = 0; i < coded.size(); ++i)
    coded[i] = i / 4;
  const Memory pixels = cl.buffer(coded);
  const Memory plain = rowOfPixels(cl, {CL_RGBA, CL_UNORM_INT8}, 256, pixels);
  const Memory depths = cl.buffer<float>(256);
  cl.run(cl.kernel(R"(kernel void k(read_write image2d_t image, write_only image2d_depth_t red) {
           const int2 at = (int2)(get_global_id(0), 0);
           const float4 colour = read_imagef(image, at);
           write_imagef(image, at, colour);
           write_imagef(red, at, colour.x);
         })",
                   openClC2),
         {{256}}, rowOfPixels(cl, {CL_sRGBA, CL_UNORM_INT8}, 256, plain),
         rowOfPixels(cl, {CL_DEPTH, CL_FLOAT}, 256, depths));
  EXPECT_EQ(cl.read<cl_uchar>(pixels), coded);
  const std::vector<float> linear = cl.read<float>(depths);
  for (int i = 0; i < 256; ++i) {
    const double c = i / 255.0;
    const double expected = c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4);
    EXPECT_NEAR(linear[i], expected, expected * 1e-4) << i;
  }
  EXPECT_EQ(linear.back(), 1);
}

} // namespace
} // namespace mppasim::test
