// Software pipelining, by modulo scheduling.
//
// If an iteration starts every `interval` cycles, an operation at time t competes for its slots
// with all those at t modulo the interval. Starting from the interval that the slots and
// recurrences demand, we place the operations in order in such a table. If a carried value then
// comes too late for its reader in the next iteration, that reader is held back and all are placed
// again. When a few rounds don't settle it, or the overlapping values don't fit the registers, the
// interval grows.
#include "device_sim/model/block_schedule.h"

#include <algorithm>
#include <array>
#include <cassert>

namespace mppasim::model {
namespace {

/// Compilers give up on long loops, too, which have little to gain.
constexpr std::size_t mostPipelinedOperations = 1000;
constexpr Cycles longestInterval = 500;
constexpr unsigned placementRounds = 6;

class ModuloTable {
public:
  ModuloTable(const config::IssueSlots& slots, Cycles interval) : slots_(slots), rows_(interval) {}

  std::optional<Cycles> book(const Operation& operation, Cycles ready) {
    for (Cycles start = ready; start < ready + rows_.size(); ++start) {
      if (hold(operation, start, 1))
        return start;
      hold(operation, start, -1);
    }
    return std::nullopt;
  }

private:
  /// Gives whether there were slots enough.
  bool hold(const Operation& operation, Cycles start, int change) {
    bool fits = true;
    for (const Slot slot : slotsOf(operation.kind))
      if (const auto count = static_cast<int>(countOf(slot, slots_)); count != 0)
        for (Cycles time = start; time < start + operation.cycles; ++time)
          fits &= (rows_[time % rows_.size()][static_cast<std::size_t>(slot)] += change) <= count;
    return fits;
  }

  const config::IssueSlots& slots_;
  std::vector<std::array<int, slotKinds>> rows_;
};

std::optional<Schedule> scheduleAtInterval(const Block& loop, const config::IssueSlots& slots,
                                           Cycles interval) {
  const std::vector<Operation>& operations = loop.operations;
  std::vector<Cycles> heldBackTo(operations.size());
  for (unsigned round = 0; round < placementRounds; ++round) {
    Schedule schedule{.cycles = interval};
    ModuloTable table(slots, interval);
    for (const Operation& operation : operations) {
      assert(operation.kind != OperationKind::Call);
      const std::optional<Cycles> start =
          table.book(operation, std::max(earliestStart(loop, operation, schedule.starts),
                                         heldBackTo[schedule.starts.size()]));
      if (!start)
        return std::nullopt;
      schedule.starts.push_back(*start);
      schedule.span = std::max(schedule.span, *start + operation.cycles);
    }

    const std::vector<Cycles> uses = firstUses(loop, schedule.starts);
    bool isInTime = true;
    for (const auto [input, next] : loop.carried) {
      const Cycles ready = operations[next].readyAfter(schedule.starts[next]);
      if (ready > interval + std::max(uses[input], schedule.starts[input])) {
        heldBackTo[input] = ready - interval;
        isInTime = false;
      }
    }
    if (isInTime)
      return schedule;
  }
  return std::nullopt;
}

/// A value that lives for several intervals takes a register in each of those iterations.
unsigned registersWhenOverlapped(const Block& loop, const Schedule& schedule) {
  const std::vector<Operation>& operations = loop.operations;
  std::vector<Cycles> lastUses(operations.size());
  for (OperationId id = 0; id < operations.size(); ++id)
    for (const OperationId operand : operations[id].operands)
      lastUses[operand] = std::max(lastUses[operand], schedule.starts[id]);
  std::vector<bool> isCarriedIn(operations.size());
  for (const auto [input, next] : loop.carried) {
    isCarriedIn[input] = true;
    lastUses[next] = std::max(lastUses[next], lastUses[input] + schedule.cycles);
  }

  Cycles registerCycles = 0;
  for (OperationId id = 0; id < operations.size(); ++id) {
    const Cycles ready = operations[id].readyAfter(schedule.starts[id]);
    if (operations[id].kind != OperationKind::Input)
      registerCycles += operations[id].registers * (std::max(lastUses[id], ready) - ready + 1);
    else if (!isCarriedIn[id])
      registerCycles += operations[id].registers * schedule.cycles;
  }
  return (registerCycles + schedule.cycles - 1) / schedule.cycles;
}

} // namespace

std::optional<Schedule> pipelineLoop(const Block& loop, const config::Device& device,
                                     Cycles toBeat) {
  if (loop.operations.size() > mostPipelinedOperations)
    return std::nullopt;
  const ScheduleBounds bounds = boundsOf(loop, device.slots);
  const unsigned registers = device.registers.count;
  for (Cycles interval = std::max({bounds.slots, bounds.recurrence, Cycles{1}});
       interval < std::min(toBeat, longestInterval); interval += 1 + interval / 16) {
    std::optional<Schedule> schedule = scheduleAtInterval(loop, device.slots, interval);
    if (schedule && (registers == 0 || registersWhenOverlapped(loop, *schedule) <= registers))
      return schedule;
  }
  return std::nullopt;
}

} // namespace mppasim::model
