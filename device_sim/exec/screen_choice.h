// Chooses the launches of a kernel that `mppasim check` first runs through its screen.
#pragma once

#include "device_sim/abi/kernel_layout.h"
#include "device_sim/abi/launch.h"

namespace mppasim::exec {

/// It asks no clock, since the engine may show in the order of atomics, and so in findings.
class ScreenChoice {
public:
  /// Whether screening is likely to save time.
  [[nodiscard]] bool paysFor(const abi::KernelLayout& kernel, const abi::Launch& launch) const;

  /// With or without the screen.
  void noteCheckedLaunch() { wasChecked_ = true; }
  /// The screen would likely have one about the next launch too.
  void noteDoubt() { wasDoubted_ = true; }

private:
  bool wasChecked_ = false;
  bool wasDoubted_ = false;
};

} // namespace mppasim::exec
