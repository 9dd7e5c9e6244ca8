#include "device_sim/replay/replay.h"

#include <algorithm>
#include <numeric>

namespace mppasim::replay {
namespace {

/// The checker follows the program's own memory.
config::Settings withoutChecks(config::Settings settings) {
  settings.check = {};
  return settings;
}

} // namespace

Replay::Replay(const config::Settings& settings, const codegen::CodeCache& cache,
               const Snapshot& snapshot)
    : snapshot_(snapshot), executor_(withoutChecks(settings), cache),
      program_(executor_.load(snapshot.deviceIr)), copy_(snapshot) {}

results::LaunchResult Replay::run() {
  copy_.restore();
  std::ranges::copy(snapshot_.variables, exec::variablesOf(*program_).begin());
  return executor_.run(*program_, snapshot_.kernel, copy_.launch());
}

std::optional<std::string> Replay::differenceFrom(const Replay& other) const {
  if (std::optional<std::string> difference = copy_.differenceFrom(other.copy_))
    return difference;
  if (!std::ranges::equal(exec::variablesOf(*program_), exec::variablesOf(*other.program_)))
    return "a program-scope variable";
  return std::nullopt;
}

model::LaunchTiming timeAlone(const config::Device& device, const model::LaunchCost& cost,
                              unsigned units) {
  std::vector<unsigned> all(units);
  std::iota(all.begin(), all.end(), 0);
  return model::Timeline(device).launch(0, cost, all);
}

} // namespace mppasim::replay
