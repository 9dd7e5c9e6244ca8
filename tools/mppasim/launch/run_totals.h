// What the launches of a run add up to.
#pragma once

#include "device_sim/results/journal_reader.h"
#include "device_sim/results/scoreboard.h"

#include <limits>
#include <set>
#include <string>
#include <vector>

namespace mppasim::tools {

struct KernelTotals : results::Tally {
  explicit KernelTotals(std::string name, std::string tag = {})
      : name(std::move(name)), tag(std::move(tag)) {}

  std::string name;
  std::string tag; ///< Of its program, if another one has a kernel of that name.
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
