// Keeps each command's memory on the board that runs it.
#pragma once

#include "runtime/core/ddr_ledger.h"
#include "runtime/core/event.h"
#include "runtime/core/residency.h"

namespace mppasim::core {

/// What a context with several boards knows about their DDRs.
struct BoardMemories {
  explicit BoardMemories(const Context& context) : ledger(context) {}

  DdrLedger ledger;
  Residency residency;
};

/// Marks `work` as running on the device's board. Throws a Refusal if the board has no room.
Work onBoard(const Device& device, Work work);

/// Books the transfers that give the board what the uses read, and gives the time when it has it
/// all. What they write is then valid there alone.
Nanoseconds bringToBoard(unsigned board, const MemoryUses& uses, const Booking& booking);

/// Books sending the bytes to the host, from whichever boards have them.
model::Interval bookDownload(const Device& device, const MemoryUse& use, const Booking& booking);

Work migrateWork(Device& device, const std::vector<Ref<Memory>>& objects,
                 cl_mem_migration_flags flags);

} // namespace mppasim::core
