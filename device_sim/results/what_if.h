// What a launch cost when it ran again on devices that differ in one thing.
#pragma once

#include "device_sim/config/device.h"

#include <cstdint>
#include <string>
#include <vector>

namespace mppasim::results {

struct WhatIf {
  struct Outcome {
    Nanoseconds time = 0;
    std::uint64_t faults = 0;
  };
  struct OtherPages {
    Bytes pageSize = 0;
    unsigned pagesPerPe = 0;
    Outcome outcome;
  };
  struct OtherKey {
    std::string setting; ///< As `--set` takes it.
    Outcome outcome;
  };

  Outcome unchanged;
  std::vector<OtherPages> pages; ///< If there are any, the device's own are among them.
  std::vector<OtherKey> keys;
  bool isWhole = false; ///< Else one of several like units was run, and stands for all.

  // A *cliff* is the fewest pages that end nearly all the faults that more pages can end. `fewest`
  // is the count of faults with the most pages.
  [[nodiscard]] bool hasCliff(std::uint64_t fewest) const {
    return 5 * fewest < 4 * unchanged.faults;
  }
  [[nodiscard]] bool isPastCliff(const Outcome& outcome, std::uint64_t fewest) const {
    return 10 * outcome.faults <= unchanged.faults + 9 * fewest;
  }
};

} // namespace mppasim::results
