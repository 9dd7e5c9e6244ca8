// How `mppasim check` attaches to a launch. device_sim/check implements it.
#pragma once

#include "device_sim/exec/stop_signal.h"
#include "device_sim/exec/unit_memory.h"

namespace mppasim::exec {

/// Watches one unit. It sees most of what happens by wrapping the callbacks of the unit's waves.
class UnitChecks {
public:
  virtual ~UnitChecks() = default;

  /// Takes over a finding that the unit would make in any run.
  virtual void report(const RawFinding& finding) = 0;
  /// A `sub_group_barrier`. `firstItem` is the local index of the sub-group's first work-item.
  virtual void fenceSubGroup(const Meeting& meeting, unsigned firstItem) = 0;
  /// Comes before each contiguous part of an async copy. Without a source, zeros are written.
  virtual void copy(std::uint32_t site, FatPointer to, std::optional<FatPointer> from,
                    Bytes size) = 0;
};

/// Watches one launch, all of which runs on one thread.
class LaunchChecks {
public:
  virtual ~LaunchChecks() = default;

  virtual std::unique_ptr<UnitChecks> checkUnit(const UnitMemory& memory, std::span<Wave> waves,
                                                StopSignal& stop) = 0;
  /// Not called for a launch that throws.
  virtual void finish() = 0;
};

/// Watches a launch in lockstep, and raises the stop signal unless it is sure that `LaunchChecks`
/// would find nothing.
class Screen : public LaunchChecks {
public:
  /// In place of `finish`: puts memory back as it was before the launch.
  virtual void undo() = 0;
};

class Checks {
public:
  /// Null if the launch can't be screened.
  virtual std::unique_ptr<Screen> beginScreen(const LaunchPlan& plan) = 0;
  /// A child launch may begin and finish while its parent is being checked.
  virtual std::unique_ptr<LaunchChecks> beginChecks(const LaunchPlan& plan) = 0;

protected:
  ~Checks() = default;
};

} // namespace mppasim::exec
