// How the processes under `mppasim tune` hand their results to the launcher.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/nd_range.h"

#include <filesystem>
#include <string>
#include <vector>

namespace mppasim::results {

struct Trial {
  model::Extent local{};
  Nanoseconds time = 0;
  Nanoseconds stalled = 0;
  std::uint64_t faults = 0;
  std::uint64_t unitsUsed = 0;
  std::uint64_t localScale = 1; ///< What the sizes of `__local` arguments were multiplied by.
  std::string rejection;        ///< As in "changes 'out'". Empty if the shape is safe.
};

/// One launch, tried with other work-groups.
struct Tuning {
  std::string kernel;
  std::uint64_t program = 0; ///< A digest.
  model::NdRange range;      ///< As the program launched it.
  std::uint64_t shapesLeftOut = 0;
  std::string obstacle;      ///< Why there are no trials.
  std::vector<Trial> trials; ///< The program's own shape comes first.
};

/// Both throw std::system_error.
void appendTuning(const std::filesystem::path& runFolder, const Tuning& tuning);
/// Without the repeats that several processes make.
std::vector<Tuning> readTunings(const std::filesystem::path& runFolder);

} // namespace mppasim::results
