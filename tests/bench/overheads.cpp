// The times that don't depend on a kernel's work: a program's start, and a launch.
#include "tests/bench/bench.h"
#include "tests/support/test_device.h"

#include <fmt/format.h>

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <optional>

namespace mppasim::bench {
namespace {

constexpr const char* smallKernel = R"(
  kernel void step(global float* x, float a) {
    size_t i = get_global_id(0);
    x[i] = a * x[i] + i;
  })";

double peakMebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

Words variablesFor(const char* vendor, const test::ScratchFolder& cache) {
  return {std::string("OCL_ICD_VENDORS=") + vendor, "MPPASIM_CACHE=" + cache / "mppasim",
          "POCL_CACHE_DIR=" + cache / "pocl"};
}

/// The lowest of each figure that `measure` gives, for mppasim and for PoCL.
std::array<std::vector<double>, 2> bestOfEach(const auto& measure, int rounds = 5) {
  std::array<std::vector<double>, 2> best;
  for (int round = 0; round < rounds; ++round) {
    for (const bool isPocl : {false, true}) {
      const test::ScratchFolder cache;
      const std::vector<double> figures =
          measure(variablesFor(isPocl ? poclVendor : ourVendor, cache));
      best[isPocl].resize(figures.size(), std::numeric_limits<double>::max());
      std::ranges::transform(figures, best[isPocl], best[isPocl].begin(), std::ranges::min);
    }
  }
  return best;
}

} // namespace

void compareStarts() {
  const auto [ours, theirs] = bestOfEach([](const Words& variables) {
    std::vector<double> figures = probe({"start"}, variables);
    std::ranges::copy(probe({"start"}, variables), std::back_inserter(figures));
    return figures;
  });
  RatioTable table("To the first result", "mppasim, ms", "PoCL, ms");
  for (std::size_t i = 0;
       const char* name : {"from the source, cold cache", "from the first call, cold",
                           "from the source, warm cache", "from the first call, warm"}) {
    table.add(name, ours.at(i), theirs.at(i));
    ++i;
  }
}

void printStartTime() {
  std::optional<test::TestDevice> cl;
  const Milliseconds toContext = timeOf([&] { cl.emplace(); });
  const Milliseconds fromSource = timeOf([&] {
    const test::Memory x = cl->buffer<float>(1024);
    cl->run(cl->kernel(smallKernel), {{1024}, {16}}, x, 2.0F);
    if (cl->read<float>(x).back() != 1023)
      throw std::runtime_error("the small kernel's result is wrong");
  });
  fmt::print("{} {}\n", fromSource.count(), (toContext + fromSource).count());
}

void compareLargeKernels() {
  RatioTable table("Kernel", "mppasim, ms", "PoCL, ms");
  for (const Words& kernel :
       {Words{"reads", "9"}, Words{"reads", "12"}, Words{"loops", "80"}, Words{"loops", "150"}}) {
    const auto [ours, theirs] = bestOfEach(
        [&](const Words& variables) { return probe({"large", kernel[0], kernel[1]}, variables); },
        1);
    table.add(fmt::format("{} {}, first launch", kernel[1], kernel[0]), ours.at(0), theirs.at(0));
    table.add(fmt::format("{} {}, later", kernel[1], kernel[0]), ours.at(1), theirs.at(1));
  }
}

void printLargeKernelTimes(const std::string& kind, int size) {
  const bool readsImage = kind == "reads";
  const std::size_t side = readsImage ? 1024 : 64;
  std::string source = R"(
    constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void k(global float4* out, global const uint* in, read_only image2d_t image, int turns) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      float4 sum = 0;
  )";
  for (int i = 0; i < size; ++i)
    source += readsImage
                  ? fmt::format("sum += read_imagef(image, nearest, at + (int2)({}, {}));\n", i % 4,
                                i / 4)
                  : fmt::format(
                        "for (int i = 0; i < turns; ++i) sum.x += in[at.x * turns + i + {}];\n", i);
  source += "out[at.y * get_global_size(0) + at.x] = sum; }";

  const test::TestDevice cl;
  const test::Kernel kernel = cl.kernel(source);
  const test::Memory out = cl.buffer<cl_float4>(side * side);
  std::vector<cl_uint> pixels(side * side, 1);
  const test::Memory in = cl.buffer(pixels);
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, side, side};
  const test::Memory image(
      clCreateImage(cl.context(), CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data(), nullptr));
  const auto launch = [&] {
    return timeOf([&] { cl.run(kernel, {{side, side}, {16, 1}}, out, in, image, 8); }).count();
  };
  const double first = launch();
  fmt::print("{} {}\n", first, std::min({launch(), launch(), launch()}));
}

void compareLaunches() {
  std::vector<double> growth;
  {
    RatioTable table("100,000 launches", "mppasim, ms", "PoCL, ms");
    for (const std::string order : {"in-order", "out-of-order"}) {
      const auto [ours, theirs] =
          bestOfEach([&](const Words& variables) { return probe({order}, variables); });
      table.add(order + ", of 1 group", ours.at(0), theirs.at(0));
      table.add(order + ", of 16", ours.at(1), theirs.at(1));
      growth.insert(growth.end(), {ours.at(2), theirs.at(2)});
    }
  }
  fmt::print("Peak memory grew by {:.1f} and {:.1f} MiB on mppasim, and by {:.1f} and {:.1f} MiB "
             "on PoCL.\n",
             growth[0], growth[2], growth[1], growth[3]);
}

void printLaunchTimes(bool inOrder) {
  const test::TestDevice cl;
  const test::Queue queue = cl.newQueue(inOrder ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const test::Kernel kernel = cl.kernel(smallKernel);
  const test::Memory x = cl.buffer<float>(256);
  test::setArguments(kernel, x, 0.0F);
  const auto timeLaunches = [&](int count, std::size_t items) {
    return timeOf([&] {
      const std::size_t group = 16;
      for (int i = 0; i < count; ++i)
        test::check(
            clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr));
      test::check(clFinish(queue));
    });
  };
  timeLaunches(5000, 256);
  const double before = peakMebibytes();
  for (const std::size_t items : {16, 256})
    fmt::print("{} ", timeLaunches(100'000, items).count());
  fmt::print("{}\n", peakMebibytes() - before);
}

} // namespace mppasim::bench
