#include "device_sim/model/block_schedule.h"

#include "device_sim/model/timeline.h"

#include <algorithm>
#include <array>
#include <limits>

namespace mppasim::model {
namespace {

constexpr Cycles notReached = std::numeric_limits<Cycles>::max();

/// A calendar remembers only its latest gaps, so an operation moves ahead by a bounded distance,
/// and the work is linear in the size of the block.
class SlotCalendars {
public:
  explicit SlotCalendars(const config::IssueSlots& slots) {
    for (std::size_t kind = 0; kind < slotKinds; ++kind)
      calendars_[kind].resize(countOf(static_cast<Slot>(kind), slots));
  }

  /// Books the first time from `ready` on at which all of the operation's slots are free.
  Cycles book(const Operation& operation, Cycles ready) {
    const std::span<const Slot> slots = slotsOf(operation.kind);
    for (Cycles tried = notReached; tried != ready;) {
      tried = ready;
      for (const Slot slot : slots)
        if (const Calendar* calendar = soonest(slot, ready, operation.cycles))
          ready = calendar->firstFit(ready, operation.cycles);
    }
    for (const Slot slot : slots)
      if (Calendar* calendar = soonest(slot, ready, operation.cycles))
        calendar->book(ready, operation.cycles);
    return ready;
  }

private:
  Calendar* soonest(Slot slot, Cycles ready, Cycles cycles) {
    std::vector<Calendar>& all = calendars_[static_cast<std::size_t>(slot)];
    const auto fit = [&](const Calendar& calendar) { return calendar.firstFit(ready, cycles); };
    return all.empty() ? nullptr : &*std::ranges::min_element(all, {}, fit);
  }

  std::array<std::vector<Calendar>, slotKinds> calendars_;
};

/// How long after `carried.input` is read its next value is ready, if there were slots enough.
Cycles recurrenceOf(const Block& block, Block::Carried carried) {
  std::vector<Cycles> starts(block.operations.size(), notReached);
  starts[carried.input] = 0;
  for (OperationId id = carried.input + 1; id <= carried.next; ++id) {
    const auto follow = [&](Cycles time) {
      starts[id] = starts[id] == notReached ? time : std::max(starts[id], time);
    };
    const Operation& operation = block.operations[id];
    for (std::size_t i = 0; i < operation.operands.size(); ++i)
      if (const OperationId operand = operation.operands[i]; starts[operand] != notReached)
        follow(operation.startAfter(i, block.operations[operand], starts[operand]));
    for (const OperationId earlier : operation.after)
      if (starts[earlier] != notReached)
        follow(starts[earlier]);
  }
  const Cycles last = starts[carried.next];
  return last == notReached ? 0 : block.operations[carried.next].readyAfter(last);
}

} // namespace

Cycles earliestStart(const Block& block, const Operation& operation,
                     std::span<const Cycles> starts) {
  Cycles earliest = 0;
  for (std::size_t i = 0; i < operation.operands.size(); ++i) {
    const OperationId operand = operation.operands[i];
    earliest =
        std::max(earliest, operation.startAfter(i, block.operations[operand], starts[operand]));
  }
  for (const OperationId earlier : operation.after)
    earliest = std::max(earliest, starts[earlier]);
  return earliest;
}

std::vector<Cycles> firstUses(const Block& block, std::span<const Cycles> starts) {
  std::vector<Cycles> uses(starts.size(), notReached);
  for (OperationId id = 0; id < starts.size(); ++id)
    for (const OperationId operand : block.operations[id].operands)
      uses[operand] = std::min(uses[operand], starts[id]);
  std::ranges::replace(uses, notReached, 0);
  return uses;
}

ScheduleBounds boundsOf(const Block& block, const config::IssueSlots& slots) {
  ScheduleBounds bounds;
  std::array<Cycles, slotKinds> held{};
  std::vector<Cycles> starts;
  for (const Operation& operation : block.operations) {
    for (const Slot slot : slotsOf(operation.kind))
      held[static_cast<std::size_t>(slot)] += operation.cycles;
    starts.push_back(earliestStart(block, operation, starts));
    bounds.chain = std::max(bounds.chain, starts.back() + operation.cycles);
  }
  for (std::size_t kind = 0; kind < slotKinds; ++kind) {
    const unsigned count = countOf(static_cast<Slot>(kind), slots);
    if (const Cycles needed = count == 0 ? 0 : (held[kind] + count - 1) / count;
        needed > bounds.slots) {
      bounds.slots = needed;
      bounds.busiest = static_cast<Slot>(kind);
    }
  }
  for (const Block::Carried carried : block.carried)
    bounds.recurrence = std::max(bounds.recurrence, recurrenceOf(block, carried));
  return bounds;
}

Schedule scheduleBlock(const Block& block, const config::IssueSlots& slots) {
  const std::vector<Operation>& operations = block.operations;
  Schedule schedule{std::vector<Cycles>(operations.size())};
  SlotCalendars calendars(slots);
  Cycles lastCallEnd = 0;
  const auto place = [&](OperationId id) {
    const Operation& operation = operations[id];
    Cycles start = earliestStart(block, operation, schedule.starts);
    if (operation.kind == OperationKind::Call) {
      start = std::max(start, schedule.span);
      lastCallEnd = start + operation.cycles;
    } else if (operation.kind == OperationKind::Branch) {
      start = std::max(start, schedule.span > lastCallEnd ? schedule.span - 1 : lastCallEnd);
    } else if (operation.cycles != 0) {
      start = calendars.book(operation, std::max(start, lastCallEnd));
    }
    schedule.starts[id] = start;
    if (operation.cycles != 0)
      schedule.span = std::max(schedule.span, start + operation.cycles);
  };
  // Spill code may stand after the branch.
  for (const bool branches : {false, true})
    for (OperationId id = 0; id < operations.size(); ++id)
      if ((operations[id].kind == OperationKind::Branch) == branches)
        place(id);

  const auto readyAt = [&](OperationId id) {
    return operations[id].readyAfter(schedule.starts[id]);
  };
  schedule.cycles = schedule.span;
  if (block.isLoop) {
    const std::vector<Cycles> uses = firstUses(block, schedule.starts);
    for (const auto [input, next] : block.carried)
      schedule.cycles = std::max(schedule.cycles + uses[input], readyAt(next)) - uses[input];
  } else {
    for (OperationId id = 0; id < operations.size(); ++id)
      if (operations[id].isLiveOut)
        schedule.cycles = std::max(schedule.cycles, readyAt(id));
  }
  return schedule;
}

} // namespace mppasim::model
