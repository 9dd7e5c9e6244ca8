// Runs a traced launch again on devices that differ in one thing.
#pragma once

#include "device_sim/replay/replay.h"
#include "device_sim/results/what_if.h"

namespace mppasim::replay {

/// What the real launch has shown, which says what is worth trying.
struct Evidence {
  const model::LaunchCost& cost;
  std::vector<std::uint64_t> faultsOfChunks;
  bool hasCapacityFaults = false;
};

/// Whether the launch can run again unseen, and at a bearable cost.
bool allowsWhatIf(const results::StartingLaunch& launch);

/// Call it while the launch is being performed. what_if.cpp explains what it leaves out.
results::WhatIf runWhatIf(const config::Settings& settings, const codegen::CodeCache& cache,
                          const results::StartingLaunch& launch, const Snapshot& snapshot,
                          const Evidence& evidence);

} // namespace mppasim::replay
