// The times of the kernels in kernels.cl.
#include "tests/bench/bench.h"
#include "tests/support/test_device.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace mppasim::bench {
namespace {

using test::check;

constexpr std::size_t usualSide = 2048;
constexpr int kernelRounds = 7;

struct Workload {
  std::string kernel;
  std::vector<std::size_t> items;
  cl_uint tolerance = 0; ///< For floating-point results, which are stored as integers.
};

std::vector<Workload> workloadsFor(std::size_t side) {
  const std::size_t words = side * side;
  return {{"guarded_stream", {words}},
          {"four_wide", {words / 4}},
          {"records", {words / 8}},
          {"grey_pixels", {words}},
          {"blur_bytes", {side, side}},
          {"byte_checksums", {words / 16}},
          {"five_points", {side, side}},
          {"clamped_edges", {side, side}},
          {"transpose", {side, side}},
          {"butterflies", {words / 2}},
          {"row_products", {side}},
          {"float_rows", {side}, 1},
          {"own_pages", {words / 2048}},
          {"sparse_rows", {words / 16}},
          {"bisection", {words / 16}},
          {"chase", {words / 32}},
          {"random_writes", {words}},
          {"graph_levels", {words / 16}},
          {"sheared_image", {side, side}},
          {"own_tables", {words / 64}},
          {"prefix_sums", {words}},
          {"tree_sums", {words}},
          {"tiled_products", {side / 4, side / 4}},
          {"local_counts", {words / 64}},
          {"global_counts", {words}},
          {"hailstones", {words / 16}},
          {"escape_time", {side / 2, side / 2}, 64},
          {"private_sort", {words / 8}},
          {"private_counts", {words / 64}},
          {"double_horner", {words / 4}, 1},
          {"attraction", {words / 256}, 1},
          {"math_functions", {words / 4}, 1}};
}

std::vector<cl_uint> permutation(std::size_t size) {
  std::vector<cl_uint> words(size);
  std::iota(words.begin(), words.end(), 0);
  std::ranges::shuffle(words, std::mt19937(1));
  return words;
}

class Contestant {
public:
  Contestant(const std::string& platform, std::size_t side, std::size_t group)
      : cl_(platform), group_(group), words_(side * side),
        program_(cl_.build(test::readFile(BENCH_KERNELS),
                           fmt::format("-DSIDE={} -DGROUP={}", side, group))),
        in_(cl_.buffer(permutation(words_))), out_(cl_.buffer<cl_uint>(words_)) {}

  [[nodiscard]] Milliseconds time(const Workload& workload) const {
    const cl_uint zero = 0;
    check(clEnqueueFillBuffer(cl_.queue(), out_, &zero, sizeof zero, 0, words_ * sizeof zero, 0,
                              nullptr, nullptr));
    check(clFinish(cl_.queue()));
    const test::Range range{workload.items, workload.items.size() == 1
                                                ? std::vector{group_}
                                                : std::vector<std::size_t>{16, group_ / 16}};
    const test::Kernel kernel = test::TestDevice::kernel(program_, workload.kernel);
    return timeOf([&] { cl_.run(kernel, range, out_, in_); });
  }

  [[nodiscard]] std::vector<cl_uint> result() const { return cl_.read<cl_uint>(out_); }

private:
  test::TestDevice cl_;
  std::size_t group_;
  std::size_t words_;
  test::Program program_;
  test::Memory in_;
  test::Memory out_;
};

/// How a kernel is run in a process of its own.
struct Setup {
  Words launcher;
  std::size_t side = usualSide;
  int rounds = kernelRounds;
};

/// The two take turns, since a shared machine's speed drifts.
void addRow(RatioTable& table, const std::string& kernel, const Setup& first, const Setup& second,
            int turns) {
  const auto timeOn = [&](const Setup& setup) {
    return probe({"kernel", kernel, std::to_string(setup.side), std::to_string(setup.rounds)}, {},
                 setup.launcher)
        .at(0);
  };
  double firstBest = timeOn(first);
  double secondBest = timeOn(second);
  for (int turn = 1; turn < turns; ++turn) {
    firstBest = std::min(firstBest, timeOn(first));
    secondBest = std::min(secondBest, timeOn(second));
  }
  table.add(kernel, firstBest, secondBest);
}

const Words plainRun{MPPASIM_COMMAND, "run", "--"};

} // namespace

void compareKernels(const char* device, std::size_t group, const Words& names) {
  const test::ScratchFolder vendors;
  test::writeFile(vendors / "pocl.icd", test::readFile(poclVendor));
  test::writeFile(vendors / "mppasim.icd", test::readFile(ourVendor));
  setenv("OCL_ICD_VENDORS", vendors.path().c_str(), 1);
  setenv("MPPASIM_DEVICE", device, 1);
  setenv("MPPASIM_ENGINE", "lockstep", 0); // So that a fall-back is an error.

  const Contestant ours("mppasim", usualSide, group);
  const Contestant theirs("Portable Computing Language", usualSide, group);
  RatioTable table("Kernel", "mppasim, ms", "PoCL, ms");
  for (const Workload& workload : workloadsFor(usualSide)) {
    if (!names.empty() && std::ranges::count(names, workload.kernel) == 0)
      continue;
    Milliseconds ourBest = Milliseconds::max();
    Milliseconds theirBest = Milliseconds::max();
    for (int round = 0; round < kernelRounds; ++round) {
      ourBest = std::min(ourBest, ours.time(workload));
      theirBest = std::min(theirBest, theirs.time(workload));
    }
    if (!std::ranges::equal(ours.result(), theirs.result(), [&](cl_uint a, cl_uint b) {
          return std::max(a, b) - std::min(a, b) <= workload.tolerance;
        }))
      throw std::runtime_error("the results of " + workload.kernel + " differ");
    table.add(workload.kernel, ourBest.count(), theirBest.count());
  }
}

void compareThreads() {
  const auto withThreads = [](const char* count) {
    return Setup{{MPPASIM_COMMAND, "run", "--threads", count, "--"}, 2 * usualSide};
  };
  RatioTable table("Kernel", "1 thread, ms", "2, ms");
  for (const char* kernel : {"hailstones", "escape_time", "attraction", "math_functions"})
    addRow(table, kernel, withThreads("1"), withThreads("2"), 3);
}

void compareSizes() {
  // The square of their ratio is 10.
  constexpr std::size_t smallSide = 37 * 64;
  constexpr std::size_t largeSide = 117 * 64;
  RatioTable table("Kernel", "10 times, ms", "once, ms");
  for (const char* kernel :
       {"guarded_stream", "blur_bytes", "prefix_sums", "hailstones", "math_functions"})
    addRow(table, kernel, {plainRun, largeSide}, {plainRun, smallSide}, 2);
}

void compareTracing() {
  const test::ScratchFolder folder;
  const Setup traced{{MPPASIM_COMMAND, "trace", "-o", folder / "trace.db", "--"}};
  RatioTable table("Kernel", "trace, ms", "run, ms");
  for (const Workload& workload : workloadsFor(usualSide))
    addRow(table, workload.kernel, traced, {plainRun}, 2);
}

void compareChecking() {
  // Oclgrind is too slow for the usual size.
  constexpr std::size_t side = usualSide / 8;
  RatioTable table("Kernel", "Oclgrind, ms", "check, ms");
  for (const Workload& workload : workloadsFor(side))
    addRow(table, workload.kernel, {{"oclgrind", "--data-races"}, side, 1},
           {{MPPASIM_COMMAND, "check", "--"}, side, 3}, 1);
}

void printKernelTime(const std::string& name, std::size_t side, int rounds) {
  const Contestant only("", side, 16);
  Milliseconds best = Milliseconds::max();
  for (const Workload& workload : workloadsFor(side))
    for (int round = 0; workload.kernel == name && round < rounds; ++round)
      best = std::min(best, only.time(workload));
  fmt::print("{}\n", best.count());
}

} // namespace mppasim::bench
