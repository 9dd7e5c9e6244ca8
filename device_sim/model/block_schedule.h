// Packs the operations of a basic block into a VLIW's bundles.
#pragma once

#include "device_sim/model/operations.h"

#include <optional>
#include <vector>

namespace mppasim::model {

/// Times count from the start of the block, or of one iteration.
struct Schedule {
  std::vector<Cycles> starts; ///< For each operation.
  Cycles span = 0;            ///< Until the last operation leaves its slots.
  Cycles cycles = 0;          ///< Until the next block or iteration starts.
};

/// No schedule is shorter than any of these, so the largest says what limits a block.
struct ScheduleBounds {
  Slot busiest = Slot::Alu;
  Cycles slots = 0;      ///< What the busiest kind of slot needs.
  Cycles recurrence = 0; ///< The longest way from a carried value to its own next one.
  Cycles chain = 0;      ///< The longest way through the block. It doesn't bind a pipelined loop.
};

ScheduleBounds boundsOf(const Block& block, const config::IssueSlots& slots);

/// In the program's order, each operation takes the first cycle in which its operands are ready and
/// its slots are free, which may be ahead of earlier ones. A loop starts its next iteration once
/// each value that it carries will be in time. Any other block lasts until its results are ready.
Schedule scheduleBlock(const Block& block, const config::IssueSlots& slots);

/// Overlaps the iterations of a loop without calls, so that one starts every `Schedule::cycles`:
/// its initiation interval. Empty if no interval below `toBeat` suits the slots, the recurrences
/// and the registers.
std::optional<Schedule> pipelineLoop(const Block& loop, const config::Device& device,
                                     Cycles toBeat);

// What both schedulers need.

/// When the operation's operands and predecessors allow it to start.
Cycles earliestStart(const Block& block, const Operation& operation,
                     std::span<const Cycles> starts);
/// For each operation, when its result is first read; 0 if it never is.
std::vector<Cycles> firstUses(const Block& block, std::span<const Cycles> starts);

} // namespace mppasim::model
