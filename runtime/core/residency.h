// Which boards hold the bytes of each buffer, and the time that it takes to get them elsewhere.
#pragma once

#include "runtime/core/booking.h"
#include "runtime/core/range_map.h"

#include <map>
#include <mutex>

namespace mppasim::core {

/// Boards reach each other only through the host, which keeps a copy of what passes. As with pages,
/// only the tags are simulated: the data stays in one place. Thread-safe, but the times depend on
/// the order of the calls, so only running commands may make them.
class Residency {
public:
  static constexpr unsigned host = ~0U;

  /// Gives the board what it lacks of the bytes, and says when it has them all. Bytes that never
  /// had a value are there for free, unless the host asked for the move.
  Nanoseconds fetch(unsigned board, const MemoryUse& use, Booking booking, bool wasAskedFor);
  /// Sends the bytes to the host, from `board` where it holds them and else from where they are.
  model::Interval download(unsigned board, const MemoryUse& use, const Booking& booking);
  /// From `since` on, `place` has the bytes and no other board does.
  void leaveOnlyAt(unsigned place, const MemoryUse& use, Nanoseconds since);
  void forget(std::uint64_t allocation);

private:
  /// When a valid copy arrived, by board or `host`. Empty for bytes that nothing has used yet.
  using Copies = std::map<unsigned, Nanoseconds>;

  void update(const MemoryUse& use, auto visit);

  std::mutex mutex_;
  std::map<std::uint64_t, RangeMap<Copies>> allocations_;
};

} // namespace mppasim::core
