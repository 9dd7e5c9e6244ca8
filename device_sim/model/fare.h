// The cost of an access that gets past a PE's own cache.
#pragma once

#include "device_sim/model/outer_memory.h"

#include <optional>

namespace mppasim::model {

/// A load or store that passes the PE's cache by.
struct DirectAccess {
  Bytes size = 0;
  unsigned instructions = 1; ///< How many the PE needs for it.
  bool isWrite = false;
};

/// What a miss or a direct access costs each PE that makes one, apart from its waits in queues.
struct Fare {
  Cycles stall = 0;
  bool stallsFirst = true; ///< A store gets to its bank first, and stalls afterwards.
  bool isLocal = false;
  std::uint8_t faults = 0;
  /// A request's place leaves out so many bits of the address, and the memory treats places alike
  /// that differ in no more than so many bits.
  std::uint8_t bitsInPlace = 0;
  std::uint8_t bitsInStripe = 0;
  std::optional<Request> request; ///< Without its time and its place.
  std::uint64_t traits = 0;       ///< As in `WaveRequests`.
  DdrTraffic traffic;             ///< If there is no request.
};

} // namespace mppasim::model
