#include "runtime/core/boards.h"

#include <algorithm>

namespace mppasim::core {
namespace {

using model::Interval;

BoardMemories* memoriesOf(const MemoryUses& uses) {
  return uses.empty() ? nullptr : uses.front().memory->context().boardMemories();
}

/// Kernels can't change a read-only object, so each board that has a copy keeps it.
Access accessOfMigration(const Memory& memory, bool keepsContents) {
  if (!keepsContents)
    return Access::Overwrite;
  return (memory.flags() & CL_MEM_READ_ONLY) != 0 ? Access::Read : Access::ReadWrite;
}

/// The moves read and write as `accessOfMigration` says.
Interval bookMigration(Residency& residency, unsigned board, bool toHost, const MemoryUses& moves,
                       const Booking& booking) {
  Nanoseconds end = booking.ready;
  for (const MemoryUse& move : moves) {
    Nanoseconds arrival = booking.ready;
    if (move.reads())
      arrival = toHost ? residency.download(board, move, booking).end
                       : residency.fetch(board, move, booking, /*wasAskedFor=*/true);
    if (toHost || move.writes())
      residency.leaveOnlyAt(toHost ? Residency::host : board, move, arrival);
    end = std::max(end, arrival);
  }
  return {booking.ready, end};
}

/// With one board, only the data that an object was created with has to move, once and as a whole.
Nanoseconds upload(unsigned board, const MemoryUse& use, const Booking& booking) {
  Allocation& allocation = use.memory->allocation();
  if (!allocation.onBoardSince) {
    const bool isReplaced = !use.reads() && use.shape.bytes() == allocation.size();
    allocation.onBoardSince =
        isReplaced ? 0 : booking.transfer(board, Route::ToBoard, allocation.size()).end;
  }
  return *allocation.onBoardSince;
}

} // namespace

Work onBoard(const Device& device, Work work) {
  if (BoardMemories* memories = memoriesOf(work.uses))
    memories->ledger.reserve(device.board(), work.uses);
  work.isOnBoard = true;
  return work;
}

Nanoseconds bringToBoard(unsigned board, const MemoryUses& uses, const Booking& booking) {
  BoardMemories* memories = memoriesOf(uses);
  Nanoseconds start = booking.ready;
  for (const MemoryUse& use : uses) {
    if (memories == nullptr && use.access != Access::None)
      start = std::max(start, upload(board, use, booking));
    else if (use.reads() && !use.memory->view().isInHostMemory)
      start =
          std::max(start, memories->residency.fetch(board, use, booking, /*wasAskedFor=*/false));
  }
  // Waiting for this command is up to the program. Without a time, neighbouring writes merge.
  for (const MemoryUse& use : uses)
    if (memories != nullptr && use.writes())
      memories->residency.leaveOnlyAt(board, use, 0);
  return start;
}

Interval bookDownload(const Device& device, const MemoryUse& use, const Booking& booking) {
  BoardMemories* memories = use.memory->context().boardMemories();
  if (memories != nullptr && use.reads())
    return memories->residency.download(device.board(), use, booking);
  return booking.transfer(device.board(), Route::ToHost, use.reads() ? use.shape.bytes() : 0);
}

Work migrateWork(Device& device, const std::vector<Ref<Memory>>& objects,
                 cl_mem_migration_flags flags) {
  const bool keepsContents = (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0;
  const bool toHost = (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0;
  const unsigned board = device.board();
  Bytes bytes = 0;
  MemoryUses uses;
  MemoryUses moves;
  for (const Ref<Memory>& memory : objects) {
    bytes += keepsContents ? memory->size() : 0;
    uses.push_back(MemoryUse::ofWhole(memory, keepsContents ? Access::Read : Access::None));
    moves.push_back(MemoryUse::ofWhole(memory, accessOfMigration(*memory, keepsContents)));
  }

  BoardMemories* memories = memoriesOf(uses);
  const auto movesNothing = [] {}; // Data stays in one place on the host.
  if (memories == nullptr)
    return plainWork(std::move(uses), movesNothing, [=](const Booking& booking) {
      const Interval moved =
          booking.transfer(board, toHost ? Route::ToHost : Route::ToBoard, bytes);
      for (const Ref<Memory>& memory : objects)
        if (Allocation& all = memory->allocation();
            !toHost && memory->size() == all.size() && !all.onBoardSince)
          all.onBoardSince = moved.end;
      return moved;
    });
  if (toHost)
    memories->ledger.vacate(moves);
  else
    memories->ledger.reserve(board, moves);
  return plainWork(std::move(uses), movesNothing, [=, moves = std::move(moves)](Booking booking) {
    booking.isMigration = true;
    return bookMigration(memories->residency, board, toHost, moves, booking);
  });
}

} // namespace mppasim::core
