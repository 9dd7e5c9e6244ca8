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

constexpr int processRounds = 5;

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
std::array<std::vector<double>, 2> bestOfEach(const auto& measure) {
  std::array<std::vector<double>, 2> best;
  for (int round = 0; round < processRounds; ++round) {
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
