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
  // Uses may overlap, so what they add shows only once they are all applied.
  std::map<std::uint64_t, Holders> changed;
  Totals taken = taken_;
  for (const MemoryUse& use : uses) {
    if (use.access == Access::None)
      continue;
    const std::uint64_t allocation = use.memory->view().allocation;
    Holders& holders = changed.try_emplace(allocation, allocations_[allocation]).first->second;
    holders.update(use, [&](Boards& boards, Bytes bytes) {
      const Boards after = (use.writes() ? Boards() : Boards(boards)).set(board);
      account(taken, std::exchange(boards, after), after, bytes);
    });
  }
  if (taken[board] > context_.chip().globalMemory)
    return taken[board];
  taken_ = taken;
  for (auto& [allocation, holders] : changed)
    allocations_[allocation] = std::move(holders);
  return std::nullopt;
}

void DdrLedger::vacate(const MemoryUses& uses) {
  const std::scoped_lock lock(mutex_);
  for (const MemoryUse& use : uses)
    allocations_[use.memory->view().allocation].update(use, [&](Boards& boards, Bytes bytes) {
      account(taken_, std::exchange(boards, {}), {}, bytes);
    });
}

void DdrLedger::forget(std::uint64_t allocation) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = allocations_.extract(allocation))
    entry.mapped().forEach([&](Boards boards, Bytes bytes) { account(taken_, boards, {}, bytes); });
}

void DdrLedger::account(Totals& totals, Boards before, Boards after, Bytes bytes) {
  for (std::size_t board = 0; before != after && board < mostBoards; ++board)
    totals[board] = totals[board] + (after[board] ? bytes : 0) - (before[board] ? bytes : 0);
}

} // namespace mppasim::core
