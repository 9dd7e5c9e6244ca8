// One launch's faults on devices with other pages.
#pragma once

#include "device_sim/config/device.h"

#include <cstdint>
#include <vector>

namespace mppasim::results {

struct WhatIf {
  struct Point {
    Bytes pageSize = 0;
    unsigned pagesPerPe = 0;
    std::uint64_t faults = 0;
  };

  std::vector<Point> points;
  bool isWhole = false; ///< Else only the launch's start was followed.
};

} // namespace mppasim::results
