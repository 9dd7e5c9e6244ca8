// How full each board's DDR is, in a context that has several.
#pragma once

#include "runtime/core/range_map.h"

#include <array>
#include <bitset>
#include <map>
#include <mutex>
#include <optional>

namespace mppasim::core {

/// Bytes take room on a board from the first command that uses them there, until another board
/// writes them, they are migrated away or their buffer is gone. The ledger follows the order of
/// enqueueing, so that the call which overfills a board is the one that fails. Thread-safe.
class DdrLedger {
public:
  explicit DdrLedger(const Context& context) : context_(context) {}

  /// Throws a Refusal, and changes nothing, if the board has no room.
  void reserve(unsigned board, const MemoryUses& uses);
  void vacate(const MemoryUses& uses);
  void forget(std::uint64_t allocation);

private:
  static constexpr std::size_t mostBoards = 64;
  using Boards = std::bitset<mostBoards>;
  using Holders = RangeMap<Boards>;

  /// Gives what the board would have to hold, if that is too much.
  std::optional<Bytes> tryToReserve(unsigned board, const MemoryUses& uses);
  void account(Boards before, Boards after, Bytes bytes);

  const Context& context_;
  std::mutex mutex_;
  std::map<std::uint64_t, Holders> allocations_;
  std::array<Bytes, mostBoards> taken_{};
};

} // namespace mppasim::core
