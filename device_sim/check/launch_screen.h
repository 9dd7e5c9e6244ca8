// A quick run that shows a launch to be free of defects, or else leaves it to the checker.
#pragma once

#include "device_sim/check/launch_checker.h"
#include "device_sim/check/screened_memory.h"

namespace mppasim::check {

class LaunchScreen final : public exec::Screen {
public:
  /// Whether a run can be undone, and nothing but the kernel matters to it.
  static bool takes(Checker& checker, const exec::LaunchPlan& plan);

  LaunchScreen(Checker& checker, LaunchOrigin origin, const exec::LaunchPlan& plan);

  std::unique_ptr<exec::UnitChecks> checkUnit(const exec::UnitMemory& memory,
                                              std::span<exec::Wave> waves,
                                              exec::StopSignal& stop) override;
  void finish() override;
  void undo() override;

private:
  class Unit;

  /// A region of global memory.
  struct Buffer {
    ScreenedMemory* memory = nullptr;
    LaunchChecker::GlobalMemory* global = nullptr;
    Bytes origin = 0;
    std::vector<std::byte> before; ///< If the kernel may write its allocation.
  };

  const exec::LaunchPlan& plan_;
  LaunchChecker launch_;
  std::map<LaunchChecker::GlobalMemory*, ScreenedMemory> memories_;
  std::vector<Buffer> buffers_; ///< By region.
  std::uint32_t lastEpoch_ = 0; ///< Of global memory.
};

} // namespace mppasim::check
