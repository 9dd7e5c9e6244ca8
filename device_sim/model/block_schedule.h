// Packs the operations of a basic block into a VLIW's bundles.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/timeline.h"

#include <array>
#include <cstdint>
#include <vector>

namespace mppasim::model {

enum class Slot : std::uint8_t { Alu, Multiply, Memory };

/// Operations come in the program's order, and each takes the first free slot of its kind once its
/// operands are ready, which may be ahead of earlier ones. Times count from the block's start.
class BlockSchedule {
public:
  explicit BlockSchedule(const config::IssueSlots& slots);

  /// Holds a slot for `cycles`, from `ready` on at the earliest, and gives the time that it held.
  Interval issue(Slot kind, Cycles ready, Cycles cycles);
  /// For a call, which follows all that came before and overlaps with nothing. Gives its end.
  Cycles runAlone(Cycles ready, Cycles cycles);
  /// A branch has a slot of its own, in the block's last bundle.
  void branch(Cycles ready, Cycles cycles);
  /// Keeps the block from ending before `time`.
  void lastUntil(Cycles time);

  [[nodiscard]] Cycles length() const { return length_; }

private:
  std::array<std::vector<Calendar>, 3> slots_;
  Cycles floor_ = 0; ///< The end of the last call.
  Cycles length_ = 0;
};

} // namespace mppasim::model
