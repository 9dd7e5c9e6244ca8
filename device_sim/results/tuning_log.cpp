#include "device_sim/results/tuning_log.h"

#include "device_sim/support/descriptor.h"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <tuple>

#include <fcntl.h>

namespace mppasim::results {
namespace {

// The file lasts for one run. It holds numbers and quoted texts, with a space after each.
constexpr const char* tuningsName = "tunings";

void transferTuning(auto& tuning, auto&& trialCount, const auto& field) {
  const auto extent = [&](auto& sides) { std::ranges::for_each(sides, field); };
  field(std::quoted(tuning.kernel));
  field(tuning.program);
  field(tuning.range.dimensions);
  extent(tuning.range.global);
  extent(tuning.range.local);
  field(tuning.shapesLeftOut);
  field(std::quoted(tuning.obstacle));
  field(trialCount);
}

void transferTrial(auto& trial, const auto& field) {
  std::ranges::for_each(trial.local, field);
  for (auto* number :
       {&trial.time, &trial.stalled, &trial.faults, &trial.unitsUsed, &trial.localScale})
    field(*number);
  field(std::quoted(trial.rejection));
}

auto identityOf(const Tuning& tuning) {
  return std::tie(tuning.kernel, tuning.program, tuning.range.global, tuning.range.local);
}

} // namespace

void appendTuning(const std::filesystem::path& runFolder, const Tuning& tuning) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  const auto put = [&](const auto& field) { text << field << ' '; };
  transferTuning(tuning, tuning.trials.size(), put);
  for (const Trial& trial : tuning.trials)
    transferTrial(trial, put);
  // One write, so that the records of several processes don't mix.
  const std::filesystem::path file = runFolder / tuningsName;
  Descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), file.c_str())
      .write(text.str());
}

std::vector<Tuning> readTunings(const std::filesystem::path& runFolder) {
  std::ifstream text(runFolder / tuningsName);
  const auto get = [&](auto&& field) { text >> field; };
  std::vector<Tuning> tunings;
  while (text) {
    Tuning tuning;
    std::size_t trialCount = 0;
    transferTuning(tuning, trialCount, get);
    while (text && tuning.trials.size() < trialCount)
      transferTrial(tuning.trials.emplace_back(), get);
    if (text && std::ranges::count(tunings, identityOf(tuning), identityOf) == 0)
      tunings.push_back(std::move(tuning));
  }
  return tunings;
}

} // namespace mppasim::results
