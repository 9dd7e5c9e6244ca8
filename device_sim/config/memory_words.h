// What reports call things, which depends on the device's memory system.
#pragma once

#include "device_sim/config/device.h"

#include <string_view>

namespace mppasim::config {

struct MemoryWords {
  std::string_view page;
  std::string_view pages;
  std::string_view fault;
  std::string_view faults;
  std::string_view pageFaults; ///< For headings, which have no context.
};

constexpr MemoryWords memoryWords(const Device& device) {
  if (device.memorySystem == MemorySystem::Lines)
    return {"cache line", "cache lines", "miss", "misses", "cache misses"};
  return {"page", "pages", "fault", "faults", "page faults"};
}

} // namespace mppasim::config
