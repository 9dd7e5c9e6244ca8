// What `mppasim tune` has found out about a launch.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/nd_range.h"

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
  bool hasGroupOnPe = false;    ///< As with `dispatch.group_on = "pe"`.
  std::string rejection;        ///< As in "changes 'out'". Empty if the shape is safe.
};

/// One launch, tried with other work-groups.
struct Tuning {
  std::string kernel;
  std::uint64_t program = 0; ///< A digest.
  model::NdRange range;      ///< As the program launched it.
  Nanoseconds time = 0;      ///< Of that launch.
  std::uint64_t shapesLeftOut = 0;
  std::string obstacle;      ///< Why no other shape was tried.
  std::vector<Trial> trials; ///< The program's own shape comes first.
};

} // namespace mppasim::results
