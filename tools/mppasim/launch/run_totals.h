// What the launches of a run add up to.
#pragma once

#include "device_sim/results/journal_reader.h"

#include <limits>
#include <set>
#include <string>
#include <vector>

namespace mppasim::tools {

struct KernelTotals {
  std::string name;
  std::string tag; ///< Of its program, if another one has a kernel of that name.
  std::uint64_t launches = 0;
  Nanoseconds time = 0;
  Nanoseconds stalled = 0;
  model::Counters counters;
  unsigned fewestUnits = std::numeric_limits<unsigned>::max();
  unsigned mostUnits = 0;
  unsigned registersNeeded = 0;
  std::set<config::Engine> engines;
  std::set<std::string> fallbackReasons;

  void add(const results::LaunchRecord& launch);
};

struct RunTotals {
  std::vector<KernelTotals> kernels; ///< In the order of their first launches.
  KernelTotals all{"(all)"};
};

RunTotals totalsOf(const results::JournalReader& run);

} // namespace mppasim::tools
