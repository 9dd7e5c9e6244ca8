// What a trace counts for a source line and for a PE. schema.sql explains each field.
#pragma once

#include "device_sim/config/device.h"

#include <array>
#include <cstdint>
#include <string_view>

namespace mppasim::trace {

enum class FaultKind : std::uint8_t { FirstTouch, Capacity, AfterBarrier };

/// A count's column in the file, which is also its key in JSON.
template <typename Cost>
struct Column {
  std::string_view name;
  std::uint64_t Cost::* field;
};

struct LineCost {
  std::uint64_t firstTouchFaults = 0;
  std::uint64_t capacityFaults = 0;
  std::uint64_t barrierFaults = 0;
  std::uint64_t writeBacks = 0;
  std::uint64_t prefetches = 0;
  std::uint64_t globalAtomics = 0;
  Bytes bytesUsed = 0;
  Bytes bytesFetched = 0;
  Bytes bytesCopied = 0;
  Cycles stallCycles = 0;
  std::uint64_t sharedFaults = 0;
  std::uint64_t sharedWriteBacks = 0;
  std::uint64_t sequentialFaults = 0;
  std::uint64_t nearFaults = 0;
  std::uint64_t nearDistance = 0;
  std::uint64_t unusedPrefetches = 0;
  std::uint64_t repeatFaults = 0;
  std::uint64_t indirectFaults = 0;
  std::uint64_t copyWaits = 0;
  Cycles copyWaitCycles = 0;

  [[nodiscard]] std::uint64_t faults() const {
    return firstTouchFaults + capacityFaults + barrierFaults;
  }
  bool operator==(const LineCost&) const = default;

  /// In the order of the table `profile_line`.
  static constexpr auto columns() {
    return std::to_array<Column<LineCost>>({{"first_touch_faults", &LineCost::firstTouchFaults},
                                            {"capacity_faults", &LineCost::capacityFaults},
                                            {"barrier_faults", &LineCost::barrierFaults},
                                            {"write_backs", &LineCost::writeBacks},
                                            {"prefetches", &LineCost::prefetches},
                                            {"global_atomics", &LineCost::globalAtomics},
                                            {"bytes_used", &LineCost::bytesUsed},
                                            {"bytes_fetched", &LineCost::bytesFetched},
                                            {"bytes_copied", &LineCost::bytesCopied},
                                            {"stall_cycles", &LineCost::stallCycles},
                                            {"shared_faults", &LineCost::sharedFaults},
                                            {"shared_write_backs", &LineCost::sharedWriteBacks},
                                            {"sequential_faults", &LineCost::sequentialFaults},
                                            {"near_faults", &LineCost::nearFaults},
                                            {"near_distance", &LineCost::nearDistance},
                                            {"unused_prefetches", &LineCost::unusedPrefetches},
                                            {"repeat_faults", &LineCost::repeatFaults},
                                            {"indirect_faults", &LineCost::indirectFaults},
                                            {"copy_waits", &LineCost::copyWaits},
                                            {"copy_wait_cycles", &LineCost::copyWaitCycles}});
  }
};

struct PeCost {
  std::uint64_t faults = 0;
  std::uint64_t writeBacks = 0;
  std::uint64_t prefetches = 0;
  Cycles stallCycles = 0;

  bool operator==(const PeCost&) const = default;

  /// In the order of the table `profile_pe`.
  static constexpr auto columns() {
    return std::to_array<Column<PeCost>>({{"page_faults", &PeCost::faults},
                                          {"write_backs", &PeCost::writeBacks},
                                          {"prefetches", &PeCost::prefetches},
                                          {"stall_cycles", &PeCost::stallCycles}});
  }
};

template <typename Cost>
  requires requires { Cost::columns(); }
Cost& operator+=(Cost& sum, const Cost& cost) {
  for (const Column<Cost>& column : Cost::columns())
    sum.*column.field += cost.*column.field;
  return sum;
}

} // namespace mppasim::trace
