#include "device_sim/config/memory_words.h"
#include "device_sim/model/group_shapes.h"
#include "device_sim/results/tuning.h"
#include "device_sim/support/files.h"
#include "tools/mppasim/launch/launcher.h"
#include "tools/mppasim/subcommands.h"
#include "tools/mppasim/text/figures.h"
#include "tools/mppasim/text/table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace mppasim::tools {
namespace {

using results::Trial;
using results::Tuning;

constexpr std::size_t ranksShown = 8;
constexpr Nanoseconds leastPartOfLongest = 10;
constexpr double leastGain = 1.005;

bool hasOtherPlacement(const Tuning& tuning, const Trial& trial) {
  return trial.hasGroupOnPe != tuning.trials.front().hasGroupOnPe;
}

bool isAsLaunched(const Tuning& tuning, const Trial& trial) {
  return trial.local == tuning.range.local && !hasOtherPlacement(tuning, trial);
}

/// The fastest first, and the rejected last. Among equals the program's own shape leads.
std::vector<Trial> rankedTrials(const Tuning& tuning) {
  std::vector<Trial> trials = tuning.trials;
  std::ranges::sort(trials, {}, [&](const Trial& trial) {
    return std::tuple(!trial.rejection.empty(), trial.rejection.empty() ? trial.time : 0,
                      !isAsLaunched(tuning, trial), trial.local);
  });
  return trials;
}

std::string shapeOf(const Tuning& tuning, const Trial& trial) {
  return model::extentText(trial.local, tuning.range.dimensions);
}

std::string_view placementOf(const Trial& trial) {
  return trial.hasGroupOnPe ? "a group on each PE (LW mode)" : "a group on each unit";
}

std::string verdictOn(const Tuning& tuning, const Trial& best) {
  const Trial& own = tuning.trials.front();
  const double gain = ratio(own.time, best.time);
  if (gain < leastGain)
    return fmt::format("keep the local size {}", shapeOf(tuning, own));
  if (hasOtherPlacement(tuning, best))
    return fmt::format("{} is {:.2f} times as fast; see dispatch.group_on", placementOf(best),
                       gain);
  return fmt::format("the local size {} is {:.2f} times as fast as {}", shapeOf(tuning, best), gain,
                     shapeOf(tuning, own));
}

std::string remarkOn(const Tuning& tuning, const Trial& trial) {
  if (isAsLaunched(tuning, trial))
    return "as launched";
  if (hasOtherPlacement(tuning, trial))
    return fmt::format("with {}", placementOf(trial));
  return trial.localScale == 1
             ? ""
             : fmt::format("with __local arguments {} times as large", trial.localScale);
}

std::string tuningText(const Tuning& tuning, const config::Device& device) {
  const std::string launch = fmt::format(
      "{} over {}", tuning.kernel, model::extentText(tuning.range.global, tuning.range.dimensions));
  if (tuning.trials.empty())
    return fmt::format("mppasim: {} is not tuned: {}\n", launch, tuning.obstacle);

  const Trial& own = tuning.trials.front();
  const std::vector<Trial> trials = rankedTrials(tuning);
  std::vector<Row> rows{{"rank", "local size", "simulated time", "speed-up",
                         std::string(config::memoryWords(device).pageFaults), "units", "stalled"}};
  std::map<std::string, std::vector<std::string>> rejected;
  for (std::size_t rank = 0; rank < trials.size(); ++rank) {
    const Trial& trial = trials[rank];
    if (!trial.rejection.empty())
      rejected[trial.rejection].push_back(hasOtherPlacement(tuning, trial)
                                              ? std::string(placementOf(trial))
                                              : shapeOf(tuning, trial));
    else if (rank < ranksShown || trial.local == own.local)
      rows.push_back({std::to_string(rank + 1), shapeOf(tuning, trial), timeText(trial.time),
                      fmt::format("{:.2f}", ratio(own.time, trial.time)),
                      std::to_string(trial.faults), std::to_string(trial.unitsUsed),
                      percentText(trial.stalled, trial.time), remarkOn(tuning, trial)});
  }

  std::string text = fmt::format("mppasim: {}: {}\n{}", launch, verdictOn(tuning, trials.front()),
                                 aligned(rows, ">>>>>>><"));
  if (!tuning.obstacle.empty())
    text += fmt::format("  its local size is not tuned: {}\n", tuning.obstacle);
  for (const auto& [reason, shapes] : rejected)
    text += fmt::format("  rejected, since it {}: {}\n", reason, fmt::join(shapes, ", "));
  if (tuning.shapesLeftOut != 0)
    text += fmt::format("  not tried: {}; see --shapes\n",
                        counted(tuning.shapesLeftOut, "shape", "shapes"));
  return text;
}

std::string tuningsCsv(std::span<const Tuning> tunings) {
  std::vector<Row> rows{{"kernel", "global_size", "local_size", "as_launched", "rank",
                         "simulated_ns", "stalled_ns", "page_faults", "units_used", "local_scale",
                         "rejection", "group_on"}};
  for (const Tuning& tuning : tunings) {
    std::size_t rank = 0;
    for (const Trial& trial : rankedTrials(tuning)) {
      Row row{tuning.kernel, model::extentText(tuning.range.global, tuning.range.dimensions),
              shapeOf(tuning, trial), isAsLaunched(tuning, trial) ? "1" : "0"};
      for (const std::uint64_t figure :
           {++rank, trial.time, trial.stalled, trial.faults, trial.unitsUsed, trial.localScale})
        row.push_back(trial.rejection.empty() ? std::to_string(figure) : "");
      row.push_back(trial.rejection);
      row.emplace_back(trial.hasGroupOnPe ? "pe" : "unit");
      rows.push_back(row);
    }
  }
  return csvText(rows);
}

} // namespace

Ending tuneMain(CommandLine& line) {
  config::Flags flags;
  std::vector<std::string> command;
  std::string kernel;
  unsigned shapes = 48;
  std::filesystem::path csv;
  line.option("--kernel", "NAME", &kernel, "Tune only this kernel");
  line.option("--shapes", "N", &shapes, "Try at most this many for a launch; 48 by default");
  line.option("--csv", "FILE", &csv, "Write every shape that was tried to FILE");
  line.settings(&flags);
  line.program(&command);
  line.parse();
  if (shapes == 0)
    throw std::runtime_error("--shapes must be 1 or more");
  if (!csv.empty())
    csv = config::outputPath(csv.string(), "--csv");

  Launcher launcher(flags);
  requireDistinctFiles({csv, launcher.settings().json});
  exportVariable("MPPASIM_TUNE_SHAPES", std::to_string(shapes));
  exportVariable("MPPASIM_TUNE_KERNEL", kernel);
  launcher.run(command);
  Ending ending = launcher.report();

  const std::vector<Tuning>& tunings = launcher.record().tunings();
  // Advice from a launch that is far shorter than the kernel's longest would mislead.
  std::map<std::pair<std::string, std::uint64_t>, Nanoseconds> longest;
  for (const Tuning& tuning : tunings) {
    Nanoseconds& time = longest[{tuning.kernel, tuning.program}];
    time = std::max(time, tuning.time);
  }
  for (const Tuning& tuning : tunings)
    if (tuning.trials.empty() ||
        leastPartOfLongest * tuning.time >= longest[{tuning.kernel, tuning.program}])
      fmt::print(stderr, "\n{}", tuningText(tuning, launcher.settings().device));
  if (tunings.empty() && !kernel.empty()) {
    fmt::print(stderr, "mppasim: no kernel named '{}' ran\n", kernel);
    if (ending.status == 0)
      ending.status = failureStatus;
  }
  if (!csv.empty())
    createFile(csv).write(tuningsCsv(tunings));
  return ending;
}

} // namespace mppasim::tools
