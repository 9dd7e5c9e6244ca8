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

} // namespace

Work onBoard(const Device& device, Work work) {
  BoardMemories* memories = memoriesOf(work.uses);
  if (memories == nullptr)
    return work;
  memories->ledger.reserve(device.board(), work.uses);
  work.runHoldsObjects = true;
  work.run = [&residency = memories->residency, board = device.board(), uses = work.uses,
              run = std::move(work.run)](const Booking& booking) {
    Nanoseconds start = booking.ready;
    for (const MemoryUse& use : uses)
      if (use.reads())
        start = std::max(start, residency.fetch(board, use, booking, /*wasAskedFor=*/false));
    // Waiting for this command is up to the program. Without a time, neighbouring writes merge.
    for (const MemoryUse& use : uses)
      if (use.writes())
        residency.leaveOnlyAt(board, use, 0);
    return run(booking.from(start));
  };
  return work;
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
  if (memories == nullptr)
    return {[=](const Booking& booking) {
              return booking.transfer(board, toHost ? Route::ToHost : Route::ToBoard, bytes);
            },
            std::move(uses)};
  if (toHost)
    memories->ledger.vacate(moves);
  else
    memories->ledger.reserve(board, moves);
  return {[=, moves = std::move(moves)](Booking booking) {
            booking.isMigration = true;
            return bookMigration(memories->residency, board, toHost, moves, booking);
          },
          std::move(uses)};
}

} // namespace mppasim::core
