// The engines' record of a wave: the work-items that one call of generated code runs.
#pragma once

#include "device_sim/abi/kernel_layout.h"
#include "device_sim/abi/wave_state.h"
#include "device_sim/exec/fiber.h"
#include "device_sim/model/pe_vectors.h"
#include "device_sim/model/probe.h"

#include <bit>
#include <memory>

namespace mppasim::exec {

class Unit;

/// A pointer as generated code passes it. It need not be in bounds.
struct FatPointer {
  std::uint32_t region = abi::unknownRegion;
  std::uint64_t offset = 0;
};

struct WorkItem {
  model::Extent group{};
  unsigned localIndex = 0;
};

/// Work-items of a sub-group that call a sub-group function together. Masks are of their ids in it.
struct Meeting {
  std::uint64_t present = 0;
  std::uint64_t votes = 0;
  std::uint32_t flags = 0;
};

struct Wave : abi::WaveState {
  enum class Status : std::uint8_t { Ready, Yielded, AtMeeting, AtBarrier, Done, AtLine };

  Unit* unit = nullptr;
  unsigned firstItem = 0; ///< The linear local id of the first lane.
  unsigned firstPe = 0;
  std::array<abi::Lanes<std::uint32_t>, 3> localIds{};

  Status status = Status::Ready;
  std::uint32_t waitSite = 0;   ///< Where it has yielded, or waits for others.
  Meeting meeting;              ///< What it brings to one, and afterwards what all have brought.
  std::unique_ptr<Fiber> fiber; ///< If the group's waves must take turns.

  [[nodiscard]] WorkItem firstOf(abi::LaneMask mask) const {
    return {groupId, firstItem + std::countr_zero(mask)};
  }
  /// Makes this wave's access the cause of the probes' next events.
  void attribute(model::Probes& probes, std::uint32_t site, std::uint32_t region) const {
    if (probes) [[unlikely]]
      probes.cause = {site, region, &groupId, firstItem - firstPe - probes.firstPe};
  }
  [[nodiscard]] std::uint64_t& cell(unsigned row, unsigned lane) const {
    return scratch[row].cells[lane];
  }
  [[nodiscard]] FatPointer pointerInRows(unsigned firstRow, unsigned lane) const {
    return {static_cast<std::uint32_t>(cell(firstRow, lane)), cell(firstRow + 1, lane)};
  }
};

static_assert(std::is_same_v<abi::Lanes<std::uint32_t>, model::PeWords>, "a lane is a PE");

/// Calls `visit` for each lane of `mask`, from the lowest.
template <typename Visit>
[[gnu::always_inline]] inline void forEachLane(abi::LaneMask mask, Visit visit) {
  // Unrolled, this makes the lane a constant in the usual case.
  if (mask == abi::firstLanes(abi::laneCount)) {
#pragma GCC unroll 16
    for (unsigned lane = 0; lane < abi::laneCount; ++lane)
      visit(lane);
    return;
  }
  model::forEachPe(mask, visit);
}

/// Calls `visit` with the first lane and the length of each run of neighbours in `mask`.
template <typename Visit>
void forEachRun(abi::LaneMask mask, Visit visit) {
  while (mask != 0) {
    const unsigned lane = std::countr_zero(mask);
    const unsigned count = std::countr_one(mask >> lane);
    visit(lane, count);
    mask &= ~(abi::firstLanes(count) << lane);
  }
}

} // namespace mppasim::exec
