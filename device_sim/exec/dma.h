// A unit's DMA engine, which makes its work-groups' async copies.
#pragma once

#include "device_sim/exec/checks.h"
#include "device_sim/model/unit_clock.h"

namespace mppasim::exec {

/// A copy moves its data at once, and only its simulated time runs in the background. The event
/// that the kernel gets is the time at which the copy is done.
class Dma {
public:
  /// The operands of a copy, as `abi::SiteKind::CopyIn` describes them.
  enum Row : std::uint8_t { To, From = 2, Size = 4, Count, Stride, Event, Lines, Planes, Steps };

  Dma(const LaunchPlan& plan, const UnitMemory& memory, model::UnitClock& clock,
      model::Probes& probes, UnitChecks* checks)
      : plan_(plan), memory_(memory), clock_(clock), probes_(probes), checks_(checks) {}

  void serve(const Wave& wave, std::uint32_t site, abi::LaneMask mask);

private:
  /// The source or the target of a copy.
  struct Side {
    FatPointer pointer;
    Bytes step; ///< From one element to the next.
    bool isWrite;
  };

  Cycles copy(const Wave& wave, std::uint32_t site, bool isIn);
  void copyLine(const Wave& wave, std::uint32_t site, Side to, Side from, Bytes elementSize,
                std::uint64_t count);
  void wait(const Wave& wave, std::uint32_t site);

  const LaunchPlan& plan_;
  const UnitMemory& memory_;
  model::UnitClock& clock_;
  model::Probes& probes_;
  UnitChecks* checks_;
};

} // namespace mppasim::exec
