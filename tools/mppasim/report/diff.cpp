#include "tools/mppasim/report/comparison.h"
#include "tools/mppasim/subcommands.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdio>

namespace mppasim::tools {
namespace {

constexpr int slowerStatus = 1;

/// A run that ended early has less time in its kernels, and would pass for faster.
void requireFitForGate(const trace::TraceFile& trace) {
  const std::string name = trace.database().path().string();
  if (!trace.run().isWhole())
    throw std::runtime_error(
        fmt::format("'{}' can't be judged. {}", name, trace.caveats().front()));
  if (trace.kernels().empty())
    throw std::runtime_error(fmt::format("'{}' can't be judged: no kernel ran", name));
}

} // namespace

Ending diffMain(CommandLine& line) {
  std::filesystem::path before;
  std::filesystem::path after;
  std::optional<double> limit;
  unsigned top = 10;
  line.positional("A", &before, "The trace before a change");
  line.positional("B", &after, "The trace after it");
  line.option("--fail-above", "PERCENT", &limit,
              "Exit with status 1 if a kernel or the whole run got slower by more than this");
  line.option("--top", "N", &top, "How many of the lines that changed to print; 0 for all");
  line.parse();
  if (limit && (!std::isfinite(*limit) || *limit < 0))
    throw std::runtime_error(fmt::format("--fail-above must be 0 or more, not {}", *limit));

  const trace::TraceFile a(before);
  const trace::TraceFile b(after);
  const Comparison comparison(a, b);
  std::fputs(comparison.text(top).c_str(), stdout);
  if (!limit)
    return {a.run().lostLaunches + b.run().lostLaunches == 0 ? 0 : failureStatus};

  std::fflush(stdout);
  requireFitForGate(a);
  requireFitForGate(b);
  const std::vector<std::string> regressions = comparison.regressionsAbove(*limit);
  for (const std::string& regression : regressions)
    fmt::print(stderr, "mppasim: {}, above the limit of {}%\n", regression, *limit);
  return {regressions.empty() ? 0 : slowerStatus};
}

} // namespace mppasim::tools
