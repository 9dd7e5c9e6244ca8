// What lockstep code for `mppasim check` and check::LaunchScreen share, on top of wave_state.h.
#pragma once

#include "device_sim/abi/wave_state.h"

namespace mppasim::abi {

enum class ScreenNote : std::uint32_t { // NOLINT(performance-enum-size)
  Doubt,                                ///< The checker might report something here.
  Begin,                                ///< Of the wave's work-items.
  Barrier,                              ///< With its fences.
  Iteration,                            ///< As `as_written::Mark::Iteration`.
  Birth                                 ///< With the region of a private variable.
};

struct ScreenState {
  /// Comes before a load, store or atomic, whose offsets are in OffsetRow.
  void (*access)(WaveState*, std::uint32_t site, LaneMask, std::uint32_t region);
  void (*note)(WaveState*, ScreenNote, LaneMask, std::uint64_t value);
};

} // namespace mppasim::abi
