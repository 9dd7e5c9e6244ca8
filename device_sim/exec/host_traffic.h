// What a launch moves over the host link, because fine-grained SVM lies in the host's memory.
#pragma once

#include "device_sim/exec/launch_plan.h"
#include "device_sim/model/probe.h"
#include "device_sim/results/launch_result.h"

#include <atomic>
#include <vector>

namespace mppasim::exec {

/// The DDR keeps a page for the length of the launch, so it crosses once for all PEs, and back once
/// if any wrote to it. Async copies and atomics cross every time. All units share one of these.
class HostTrafficCounter final : public model::LaunchProbe, private model::UnitProbe {
public:
  explicit HostTrafficCounter(const LaunchPlan& plan);

  [[nodiscard]] static bool concerns(const LaunchPlan& plan);
  [[nodiscard]] results::HostTraffic total() const { return {toDevice_, toHost_}; }

  void begin(const model::ProbedLaunch& /*launch*/, std::size_t /*chunks*/) override {}
  UnitProbe& probeFor(std::size_t /*chunk*/, const model::UnitClock& /*clock*/) override {
    return *this;
  }

private:
  using Pages = std::vector<std::atomic<bool>>;

  void fault(const model::Cause& cause, model::PeSet, model::Page page, model::Page,
             Cycles) override {
    cross(cause, page, fetched_, toDevice_);
  }
  void prefetch(const model::Cause& cause, model::PeSet, model::Page page, model::Page,
                Cycles) override {
    cross(cause, page, fetched_, toDevice_);
  }
  void writeBack(const model::Cause& cause, model::PeSet, model::Page page, Cycles) override {
    cross(cause, page, written_, toHost_);
  }
  void bypass(const model::Cause& cause, model::PeSet pes, model::Bypass kind, Bytes each,
              Cycles) override;

  void cross(const model::Cause& cause, model::Page page, Pages& crossed,
             std::atomic<Bytes>& bytes) const;

  const LaunchPlan& plan_;
  Pages fetched_;
  Pages written_;
  std::atomic<Bytes> toDevice_ = 0;
  std::atomic<Bytes> toHost_ = 0;
};

} // namespace mppasim::exec
