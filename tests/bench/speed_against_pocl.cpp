// Times mppasim beside PoCL. docs/results/speed.md describes the parts.
#include "tests/bench/bench.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iterator>
#include <sstream>

namespace mppasim::bench {

const char* const ourVendor = MPPASIM_ICD;

RatioTable::RatioTable(std::string_view title, std::string_view first, std::string_view second) {
  fmt::print("| {:30} | {:>12} | {:>12} | Ratio |\n|---|--:|--:|--:|\n", title, first, second);
}

RatioTable::~RatioTable() {
  if (ratios_.empty())
    return;
  double logarithms = 0;
  for (const double ratio : ratios_)
    logarithms += std::log(ratio);
  const auto [lowest, highest] = std::ranges::minmax(ratios_);
  std::printf("\nGeometric mean %.2f, from %.2f to %.2f\n\n",
              std::exp(logarithms / static_cast<double>(ratios_.size())), lowest, highest);
}

void RatioTable::add(std::string_view name, double first, double second) {
  fmt::print("| {:30} | {:12.2f} | {:12.2f} | {:5.2f} |\n", name, first, second, first / second);
  std::fflush(stdout);
  ratios_.push_back(first / second);
}

std::vector<double> probe(const Words& words, const Words& variables, Words launcher) {
  Words command = std::move(launcher);
  command.insert(command.end(), {std::filesystem::read_symlink("/proc/self/exe"), "probe"});
  command.insert(command.end(), words.begin(), words.end());
  const test::Outcome outcome = test::runProcess({command, variables});
  if (outcome.status != 0)
    throw std::runtime_error(outcome.err);
  std::istringstream text(outcome.out);
  return {std::istream_iterator<double>(text), {}};
}

namespace {

void runProbe(const Words& words) {
  if (words.at(0) == "kernel")
    printKernelTime(words.at(1), std::stoul(words.at(2)), std::stoi(words.at(3)));
  else if (words.at(0) == "start")
    printStartTime();
  else if (words.at(0) == "large")
    printLargeKernelTimes(words.at(1), std::stoi(words.at(2)));
  else
    printLaunchTimes(words.at(0) == "in-order");
}

bool runPart(const std::string& part, const Words& rest) {
  if (part == "kernels")
    compareKernels("mppa256", 16, rest);
  else if (part == "coolidge")
    compareKernels("coolidge", 16, rest);
  else if (part == "groups-64" || part == "groups-256")
    compareKernels("mppa256-wide", std::stoul(part.substr(part.find('-') + 1)), rest);
  else if (part == "apps")
    compareApps();
  else if (part == "starts")
    compareStarts();
  else if (part == "large")
    compareLargeKernels();
  else if (part == "launches")
    compareLaunches();
  else if (part == "threads")
    compareThreads();
  else if (part == "sizes")
    compareSizes();
  else if (part == "trace")
    compareTracing();
  else if (part == "check")
    compareChecking();
  else if (part == "probe")
    runProbe(rest);
  else
    return false;
  return true;
}

} // namespace
} // namespace mppasim::bench

int main(int argc, char** argv) try {
  using namespace mppasim::bench;
  if (argc < 2 ? runPart("kernels", {}) : runPart(argv[1], {argv + 2, argv + argc}))
    return 0;
  fmt::print(stderr,
             "usage: speed_against_pocl [kernels|coolidge|groups-64|groups-256 [KERNEL...]]\n"
             "       speed_against_pocl apps|starts|large|launches|threads|sizes|trace|check\n");
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
