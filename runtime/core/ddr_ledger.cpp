#include "runtime/core/ddr_ledger.h"

#include "runtime/core/error.h"
#include "runtime/core/simulator.h"

#include <utility>

namespace mppasim::core {

void DdrLedger::reserve(unsigned board, const MemoryUses& uses) {
  if (!tryToReserve(board, uses))
    return;
  // Commands keep released buffers alive. Whether they have run yet must not decide the outcome.
  context_.simulator().scheduler.drain();
  if (const std::optional<Bytes> needed = tryToReserve(board, uses))
    throw Refusal(
        CL_MEM_OBJECT_ALLOCATION_FAILURE,
        "with this command's buffers, board {} would hold {} bytes, but {} has {} on each; "
        "release a buffer that the board has used, or migrate it away",
        board, *needed, context_.chip().name, context_.chip().globalMemory);
}

std::optional<Bytes> DdrLedger::tryToReserve(unsigned board, const MemoryUses& uses) {
  const std::scoped_lock lock(mutex_);
  // Uses may overlap, and bytes count once. Only what the uses cover is visited, since a buffer may
  // have any number of runs.
  std::map<std::uint64_t, RangeMap<bool>> lacking;
  Bytes needed = taken_[board];
  for (const MemoryUse& use : uses) {
    if (use.access == Access::None)
      continue;
    const std::uint64_t allocation = use.memory->view().allocation;
    allocations_[allocation].update(use, [&](const Boards& boards, Bytes bytes, Bytes offset) {
      if (!boards[board])
        lacking[allocation].updateRange(offset, offset + bytes,
                                        [&](bool& isCounted, Bytes part, Bytes) {
                                          needed += std::exchange(isCounted, true) ? 0 : part;
                                        });
    });
  }
  if (needed > context_.chip().globalMemory)
    return needed;

  for (const MemoryUse& use : uses) {
    if (use.access == Access::None)
      continue;
    allocations_[use.memory->view().allocation].update(
        use, [&](Boards& boards, Bytes bytes, Bytes) {
          const Boards after = (use.writes() ? Boards() : Boards(boards)).set(board);
          account(std::exchange(boards, after), after, bytes);
        });
  }
  return std::nullopt;
}

void DdrLedger::vacate(const MemoryUses& uses) {
  const std::scoped_lock lock(mutex_);
  for (const MemoryUse& use : uses)
    allocations_[use.memory->view().allocation].update(
        use,
        [&](Boards& boards, Bytes bytes, Bytes) { account(std::exchange(boards, {}), {}, bytes); });
}

void DdrLedger::forget(std::uint64_t allocation) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = allocations_.extract(allocation))
    entry.mapped().forEach([&](Boards boards, Bytes bytes) { account(boards, {}, bytes); });
}

void DdrLedger::account(Boards before, Boards after, Bytes bytes) {
  for (std::size_t board = 0; before != after && board < mostBoards; ++board)
    taken_[board] = taken_[board] + (after[board] ? bytes : 0) - (before[board] ? bytes : 0);
}

} // namespace mppasim::core
