// Keeps each command's memory on the board that runs it. With one board, that takes nothing.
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

/// Makes `work` start only when the device's board has what it reads, and leaves what it writes
/// valid there alone. Throws a Refusal if the board has no room.
Work onBoard(const Device& device, Work work);

/// Books sending the bytes to the host, from whichever boards have them.
model::Interval bookDownload(const Device& device, const MemoryUse& use, const Booking& booking);

Work migrateWork(Device& device, const std::vector<Ref<Memory>>& objects,
                 cl_mem_migration_flags flags);

} // namespace mppasim::core
