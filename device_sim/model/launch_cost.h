// What a launch costs, before it has a place on a board's timeline.
#pragma once

#include "device_sim/config/device.h"

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace mppasim::model {

/// `counterFields` says what each means.
struct Counters {
  std::uint64_t pageFaults = 0;
  std::uint64_t writeBacks = 0;
  std::uint64_t prefetches = 0;
  std::uint64_t globalAtomics = 0;
  Bytes bytesIn = 0;
  Bytes bytesOut = 0;

  bool operator==(const Counters&) const = default;
};

struct CounterField {
  std::uint64_t Counters::* member;
  std::string_view name; ///< Its key in JSON and its column in a trace.
  std::string_view meaning;
};

/// Whatever adds, stores or prints counters walks this table.
inline constexpr auto counterFields = std::to_array<CounterField>({
    {&Counters::pageFaults, "page_faults", "Pages or lines that a PE missed and fetched"},
    {&Counters::writeBacks, "write_backs", "Dirty pages that a PE wrote back"},
    {&Counters::prefetches, "prefetches", "Pages or lines that a PE fetched ahead of their use"},
    {&Counters::globalAtomics, "global_atomics", "Atomics on global memory"},
    {&Counters::bytesIn, "bytes_in", "From the DDR to the units: pages, async copies and atomics"},
    {&Counters::bytesOut, "bytes_out", "From the units to the DDR"},
});
static_assert(sizeof(Counters) == counterFields.size() * sizeof(std::uint64_t));

inline Counters& operator+=(Counters& sum, const Counters& more) {
#pragma GCC unroll 16
  for (const CounterField& field : counterFields)
    sum.*field.member += more.*field.member;
  return sum;
}

/// What one compute unit's chunk of a launch costs.
struct UnitCost {
  /// The unit that the dispatch rule names, unless the launch is small enough for any free unit.
  unsigned unit = 0;
  Cycles total = 0;
  Cycles computing = 0; ///< What `total` would be if memory never made a PE wait.
  unsigned groupsAtOnce = 1;
  Bytes ddrPadding = 0; ///< The unused parts of the DDR's bursts.

  bool operator==(const UnitCost&) const = default;
};

struct LaunchCost {
  Counters counters;
  std::vector<UnitCost> units; ///< Only those with work.
  bool takesFreeUnits = false;
  Cycles onBusiestWord = 0; ///< For how long global atomics hold the word that has most of them.

  bool operator==(const LaunchCost&) const = default;
};

} // namespace mppasim::model
