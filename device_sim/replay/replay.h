// Runs a launch that is about to run on copies of its memory, so that the program never notices.
#pragma once

#include "device_sim/exec/executor.h"
#include "device_sim/results/observer.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace mppasim::replay {

/// What it refers to must stay as it is while the launch is replayed.
struct Original {
  Original(const results::StartingLaunch& starting, codegen::CodeCache cache)
      : deviceIr(starting.deviceIr), kernel(starting.kernel), launch(starting.input),
        facts(starting.facts()), cache(std::move(cache)) {}

  std::shared_ptr<const std::string> deviceIr;
  std::string kernel;
  const abi::Launch& launch;
  results::KernelFacts facts;
  codegen::CodeCache cache;
};

/// It has an executor of its own, so its device may differ from the program's. Failures throw
/// exec::LaunchError or std::bad_alloc.
class Replay {
public:
  Replay(const config::Settings& settings, const Original& original);

  /// Like the original, but without probes. It may be changed between runs.
  [[nodiscard]] abi::Launch& launch() { return launch_; }
  /// The size of the copies, which the first run makes.
  [[nodiscard]] Bytes footprint() const;

  /// Each run starts from the original's memory.
  results::LaunchResult run();
  /// Ends this run and all later ones early.
  void cancel() { executor_.cancel(); }

  /// What the last runs of two replays of one launch left different, in words; empty for nothing.
  [[nodiscard]] std::optional<std::string> differenceFrom(const Replay& other) const;

private:
  struct Copy {
    std::span<const std::byte> original;
    std::optional<std::size_t> parameter; ///< The first that it is passed for.
    std::unique_ptr<std::byte[]> bytes;
    std::vector<abi::BufferArgument*> users;
  };

  void redirect(abi::BufferArgument& buffer, std::optional<std::size_t> parameter);

  Original original_;
  exec::Executor executor_;
  std::shared_ptr<exec::Program> program_;
  std::vector<abi::ReachableBuffer> sharedMemory_;
  abi::Launch launch_;
  std::map<std::uint64_t, Copy> copies_; ///< By allocation, so that aliases stay aliases.
};

} // namespace mppasim::replay
