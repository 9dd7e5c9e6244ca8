// Watches a launch for the trace.
#pragma once

#include "device_sim/trace/record/unit_profiler.h"

#include <memory>

namespace mppasim::trace {

/// An object serves one launch after the other. Its memory grows with the pages that a unit
/// touches, but not with the number of faults.
class LaunchProfiler final : public model::LaunchProbe {
public:
  explicit LaunchProfiler(config::Device device) : device_(std::move(device)) {}

  [[nodiscard]] bool wantsDetail() const override { return true; }
  void begin(const model::ProbedLaunch& launch, std::size_t chunks) override;
  model::UnitProbe& probeFor(std::size_t chunk, const model::UnitClock& clock) override;
  /// Takes a unit's results, and frees it for another chunk.
  void collect(UnitProfiler& unit);

  [[nodiscard]] const config::Device& device() const { return device_; }
  [[nodiscard]] const model::ProbedLaunch& launch() const { return launch_; }
  [[nodiscard]] FaultSample& sample() { return sample_; }
  [[nodiscard]] const std::map<Access, AccessCost>& accesses() const { return accesses_; }
  /// Of the blocks that ran.
  [[nodiscard]] const std::map<std::uint32_t, std::uint64_t>& blockRuns() const {
    return blockRuns_;
  }
  [[nodiscard]] std::span<const PeCost> pesOf(std::size_t chunk) const {
    return std::span(pes_).subspan(chunk * launch_.pes, launch_.pes);
  }

private:
  config::Device device_;
  model::ProbedLaunch launch_;
  FaultSample sample_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<UnitProfiler>> units_;
  std::vector<UnitProfiler*> idle_;
  std::map<Access, AccessCost> accesses_;
  std::map<std::uint32_t, std::uint64_t> blockRuns_;
  std::vector<PeCost> pes_;
};

} // namespace mppasim::trace
