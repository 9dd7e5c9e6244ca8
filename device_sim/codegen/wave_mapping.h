// How a work-group falls into waves. Lockstep code is specialised on this.
#pragma once

#include "device_sim/codegen/codegen.h"
#include "device_sim/model/nd_range.h"

#include <array>
#include <compare>
#include <optional>
#include <string>

namespace mppasim::codegen {

struct WaveMapping {
  std::optional<model::Extent> wholeGroup; ///< The local size, if a group is one wave.
  LaneMask lanes = 0;                      ///< Those of the first wave.
  bool lastWaveIsShort = false;
  /// A call runs all waves of a row of groups. Otherwise it runs one wave.
  bool runsGroups = false;
  /// Each lane's local id less the first lane's, in dimensions where all waves agree on that.
  std::array<std::optional<LaneOffsets>, 3> localIdSteps;

  static WaveMapping of(const model::Extent& localSize, unsigned pesPerUnit);
  /// Fits a group of any size, with slower code. The small groups of a non-uniform launch use it.
  static WaveMapping any(unsigned pesPerUnit) {
    return {.lanes = firstLanes(pesPerUnit), .lastWaveIsShort = true};
  }

  /// Differs for any two mappings.
  [[nodiscard]] std::string key() const;

  auto operator<=>(const WaveMapping&) const = default;
};

} // namespace mppasim::codegen
