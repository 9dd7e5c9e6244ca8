#include "tests/runtime/api/api_test.h"

#include <numeric>

namespace mppasim::test {
namespace {

constexpr cl_image_format redBytes{CL_R, CL_UNSIGNED_INT8};
constexpr Triple imageCorner{};

class Images : public ApiTest {
protected:
  Images() { std::iota(counting.begin(), counting.end(), 0); }

  Memory image(const cl_image_desc& description, const cl_image_format& format = redBytes,
               cl_mem_flags flags = CL_MEM_COPY_HOST_PTR) {
    const bool hasData = (flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0;
    return create(clCreateImage, cl.context(), flags, &format, &description,
                  hasData ? counting.data() : nullptr);
  }

  std::vector<cl_uchar> bytesOf(cl_mem image, const Triple& region, const Triple& origin = {}) {
    std::vector<cl_uchar> bytes(region[0] * region[1] * region[2] *
                                info<size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE));
    check(submit(clEnqueueReadImage, cl.queue(), image, CL_TRUE, origin.data(), region.data(), 0, 0,
                 bytes.data()));
    return bytes;
  }

  template <typename Component>
  std::vector<cl_uchar> filled(const cl_image_format& format, std::array<Component, 4> color) {
    const Memory pixel = image({CL_MEM_OBJECT_IMAGE1D, 1}, format);
    const Triple one{1, 1, 1};
    check(submit(clEnqueueFillImage, cl.queue(), pixel, color.data(), imageCorner.data(),
                 one.data()));
    return bytesOf(pixel, one);
  }

  std::array<cl_uchar, 256> counting{};
};

TEST_F(Images, FollowTheHostsPitches) {
  for (const cl_mem_flags flags : {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
    const Memory cube = image({CL_MEM_OBJECT_IMAGE3D, 2, 2, 2, 0, 4, 12}, redBytes, flags);
    EXPECT_THAT(bytesOf(cube, {2, 2, 2}), ElementsAre(0, 1, 4, 5, 12, 13, 16, 17));
  }
}

TEST_F(Images, CopyTheLayersOfA1dArrayAsRows) {
  const Memory array =
      image({CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 3, 4, 8}, redBytes, CL_MEM_USE_HOST_PTR);
  EXPECT_THAT(bytesOf(array, {2, 2, 1}, {0, 1, 0}), ElementsAre(8, 9, 16, 17));
  const Memory flat = image({CL_MEM_OBJECT_IMAGE2D, 2, 3}, redBytes, 0);
  const Triple region{2, 3, 1};
  check(submit(clEnqueueCopyImage, cl.queue(), array, flat, imageCorner.data(), imageCorner.data(),
               region.data()));
  EXPECT_THAT(bytesOf(flat, region), ElementsAre(0, 1, 8, 9, 16, 17));
}

TEST_F(Images, ShareTheBytesOfTheirBuffer) {
  const Memory buffer = cl.buffer(std::vector<cl_uchar>{5, 6, 7});
  cl_image_desc description{CL_MEM_OBJECT_IMAGE1D_BUFFER, 2};
  description.buffer = buffer;
  EXPECT_THAT(bytesOf(image(description, redBytes, 0), {2, 1, 1}), ElementsAre(5, 6));
}

TEST_F(Images, AreFilledWithRoundingAndSaturation) {
  EXPECT_THAT(filled<float>({CL_BGRA, CL_UNORM_INT8}, {0.5F, 2, -1, 0.2F}),
              ElementsAre(0, 255, 128, 51));
  EXPECT_THAT(filled<float>({CL_RA, CL_SNORM_INT8}, {-1, 0, 0, 1}), ElementsAre(0x81, 0x7f));
  EXPECT_THAT(filled<float>({CL_R, CL_HALF_FLOAT}, {1.5F}), ElementsAre(0x00, 0x3e));
  EXPECT_THAT(filled<cl_int>({CL_RG, CL_SIGNED_INT8}, {-300, 300}), ElementsAre(0x80, 0x7f));
  EXPECT_THAT(filled<cl_uint>({CL_A, CL_UNSIGNED_INT16}, {0, 0, 0, 0x80000000}),
              ElementsAre(0xff, 0xff));
}

TEST_F(Images, RefuseBadDescriptions) {
  const auto errorFor = [&](const cl_image_format& format, const cl_image_desc& description) {
    return errorOf(clCreateImage, cl.context(), 0, &format, &description, nullptr);
  };
  const cl_image_desc square{CL_MEM_OBJECT_IMAGE2D, 2, 2};
  EXPECT_EQ(errorFor({CL_BGRA, CL_FLOAT}, square), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(errorFor({CL_RGB, CL_UNORM_SHORT_565}, square), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(errorFor(redBytes, {CL_MEM_OBJECT_BUFFER, 2}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(errorFor(redBytes, {CL_MEM_OBJECT_IMAGE2D, 1 << 20, 1}), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(errorFor(redBytes, {CL_MEM_OBJECT_IMAGE3D, 2048, 2048, 2048}),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

TEST_F(Images, RefuseRegionsOutsideThem) {
  const Memory square = image({CL_MEM_OBJECT_IMAGE2D, 2, 2});
  for (const Triple& region : {Triple{3, 1, 1}, Triple{1, 1, 2}, Triple{1, 0, 1}})
    EXPECT_EQ(submit(clEnqueueReadImage, cl.queue(), square, CL_TRUE, imageCorner.data(),
                     region.data(), 0, 0, counting.data()),
              CL_INVALID_VALUE);
}

TEST_F(Images, ReachKernelsWithTheirSamplers) {
  const Kernel kernel = cl.kernel(R"(
      kernel void k(read_only image2d_t image, sampler_t sampler, global uint* out) {
        *out = read_imageui(image, sampler, (float2)(1.3f, 0.9f)).x;
      })");
  const Memory square = image({CL_MEM_OBJECT_IMAGE2D, 4, 4});
  const auto sample = [&](cl_bool normalized, cl_addressing_mode addressing) {
    const Memory out = cl.buffer<cl_uint>(1);
    cl.run(kernel, {{1}}, square,
           create(clCreateSampler, cl.context(), normalized, addressing, CL_FILTER_NEAREST), out);
    return cl.read<cl_uint>(out)[0];
  };
  EXPECT_EQ(sample(CL_FALSE, CL_ADDRESS_NONE), 1);
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_CLAMP), 0);
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_CLAMP_TO_EDGE), 15);
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_REPEAT), 13);
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT), 14);
}

// Host code is made for the formats and samplers of a launch.
TEST_F(Images, MayChangeTheirFormatAndSamplerBetweenLaunches) {
  const Kernel kernel = cl.kernel(R"(
    kernel void k(global float* out, read_only image1d_t image, sampler_t sampler) {
      *out = 255 * read_imagef(image, sampler, 2.0f).x;
    })");
  const Memory out = cl.buffer<float>(1);
  const auto redAt2 = [&](cl_channel_order order, cl_filter_mode filter) {
    const Memory pixels = image({CL_MEM_OBJECT_IMAGE1D, 4}, {order, CL_UNORM_INT8});
    const Sampler sampler =
        create(clCreateSampler, cl.context(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, filter);
    cl.run(kernel, {{1}}, out, pixels, sampler);
    return cl.read<float>(out).front();
  };
  EXPECT_FLOAT_EQ(redAt2(CL_RGBA, CL_FILTER_NEAREST), 8);
  EXPECT_FLOAT_EQ(redAt2(CL_BGRA, CL_FILTER_NEAREST), 10);
  EXPECT_FLOAT_EQ(redAt2(CL_R, CL_FILTER_NEAREST), 2);
  EXPECT_FLOAT_EQ(redAt2(CL_RGBA, CL_FILTER_LINEAR), 6);
}

TEST_F(Images, MustSuitTheirParameter) {
  const Kernel kernel = cl.kernel("typedef image2d_t Picture; kernel void k(Picture image) {}");
  const auto set = [&](cl_mem memory) {
    return clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
  };
  EXPECT_EQ(set(image({CL_MEM_OBJECT_IMAGE2D, 2, 2})), CL_SUCCESS);
  EXPECT_EQ(set(image({CL_MEM_OBJECT_IMAGE1D, 2})), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(cl.buffer<int>(1)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(image({CL_MEM_OBJECT_IMAGE2D, 2, 2}, redBytes, CL_MEM_WRITE_ONLY)),
            CL_INVALID_ARG_VALUE);
}

} // namespace
} // namespace mppasim::test
