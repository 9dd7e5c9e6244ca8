// A launch and the memory that it starts from, so that it can run again unseen.
#pragma once

#include "device_sim/results/observer.h"

#include <map>
#include <optional>

namespace mppasim::replay {

/// It copies only what the kernel may write, so it serves until the launch's command ends. Both
/// classes throw std::bad_alloc.
class Snapshot {
public:
  explicit Snapshot(const results::StartingLaunch& launch);

  /// How much a snapshot of the launch would copy.
  static Bytes sizeFor(const results::StartingLaunch& launch);
  [[nodiscard]] Bytes size() const;

  std::shared_ptr<const std::string> deviceIr;
  std::string kernel;
  results::KernelFacts facts;
  std::vector<std::byte> variables;
  abi::Launch launch; ///< Without probes, and without the shared memory, which follows.
  std::vector<abi::ReachableBuffer> sharedMemory;

  struct Saved {
    std::vector<std::byte> bytes;
    std::optional<std::size_t> parameter; ///< The first that it is passed for.
  };
  std::map<std::uint64_t, Saved> saved; ///< By allocation, so that aliases stay aliases.
};

/// A snapshot's launch, which writes to memory of its own.
class LaunchCopy {
public:
  explicit LaunchCopy(const Snapshot& snapshot);
  LaunchCopy(const LaunchCopy&) = delete;
  LaunchCopy& operator=(const LaunchCopy&) = delete;

  /// It may be changed between runs.
  [[nodiscard]] abi::Launch& launch() { return launch_; }
  /// Call it before each run.
  void restore();
  /// What differs in the two copies' memory, in words; empty for nothing.
  [[nodiscard]] std::optional<std::string> differenceFrom(const LaunchCopy& other) const;

private:
  const Snapshot& snapshot_;
  abi::Launch launch_;
  std::vector<abi::ReachableBuffer> sharedMemory_;
  std::map<std::uint64_t, std::unique_ptr<std::byte[]>> memory_;
};

} // namespace mppasim::replay
