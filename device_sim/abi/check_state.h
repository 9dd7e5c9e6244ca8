// What checked code and check::UnitChecker share, on top of wave_state.h.
//
// Every value has a *shadow* of the same size, whose set bits are those that were never given a
// value. With it goes an *origin*, which says where such bits came from.
#pragma once

#include "device_sim/abi/wave_state.h"

namespace mppasim::abi {

/// A region, or this plus an index in `KernelLayout::unsetVariables`.
using ShadowOrigin = std::uint32_t;
constexpr ShadowOrigin firstScalarOrigin = 1U << 31;

/// Where a value must be defined.
enum class ValueUse : std::uint8_t { Branch, Address, Copy, Print, Capture, Vote };

/// Each work-item has one. The access itself follows the call, as in unchecked code.
struct CheckState {
  void (*begin)(WaveState*, std::uint32_t site);
  void (*end)(WaveState*, std::uint32_t site);
  /// Gives the shadow. It also serves for a store that is known to be private.
  std::byte* (*load)(WaveState*, std::uint32_t site, std::uint32_t region, std::uint64_t offset);
  /// Takes `value` and `shadow`.
  void (*store)(WaveState*, std::uint32_t site, std::uint32_t region, std::uint64_t offset,
                ShadowOrigin);
  void (*useUnset)(WaveState*, std::uint32_t site, std::uint32_t use, ShadowOrigin);
  /// For an `as_written::Mark`. A pointer takes two operands.
  void (*mark)(WaveState*, std::uint32_t site, std::uint64_t mark, std::uint64_t, std::uint64_t,
               std::uint64_t, std::uint64_t);

  std::byte* privateShadow = nullptr; ///< Laid out like `WaveState::privateMemory`.
  std::byte* value = nullptr;
  std::byte* shadow = nullptr;
  std::uint64_t atomicShadow = 0; ///< Of an atomic's operand, and afterwards of its result.
  ShadowOrigin atomicOrigin = 0;
  std::uint32_t mustBreak = 0; ///< Asks the code to stop in the debugger.
};

} // namespace mppasim::abi
