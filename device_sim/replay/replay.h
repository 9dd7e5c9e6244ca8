// Runs a snapshot's launch with code of its own, so its device may differ from the program's in any
// way.
#pragma once

#include "device_sim/exec/executor.h"
#include "device_sim/replay/snapshot.h"

namespace mppasim::replay {

/// Failures throw exec::LaunchError or std::bad_alloc.
class Replay {
public:
  Replay(const config::Settings& settings, const codegen::CodeCache& cache,
         const Snapshot& snapshot);

  /// It may be changed between runs.
  [[nodiscard]] abi::Launch& launch() { return copy_.launch(); }
  /// Each run starts from the snapshot's memory.
  results::LaunchResult run();

  /// What the last runs of two replays of one launch left different, in words; empty for nothing.
  [[nodiscard]] std::optional<std::string> differenceFrom(const Replay& other) const;

private:
  const Snapshot& snapshot_;
  exec::Executor executor_;
  std::shared_ptr<exec::Program> program_;
  LaunchCopy copy_;
};

/// The time that a launch with this cost takes on `units` free compute units.
model::LaunchTiming timeAlone(const config::Device& device, const model::LaunchCost& cost,
                              unsigned units);

} // namespace mppasim::replay
