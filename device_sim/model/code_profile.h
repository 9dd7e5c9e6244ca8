// Where a kernel's cycles go on a PE, as far as that is known before it runs.
#pragma once

#include "device_sim/config/device.h"

#include <array>
#include <compare>
#include <string>
#include <vector>

namespace mppasim::model {

struct CodePlace {
  unsigned file = 0; ///< Indexes `CodeProfile::files`.
  unsigned line = 0;

  auto operator<=>(const CodePlace&) const = default;
};

/// A PE's operations, by the index of their kind in `mixKinds`.
constexpr std::array<std::string_view, 7> mixKinds{"float", "integer", "load",  "store",
                                                   "spill", "call",    "branch"};
using OperationMix = std::array<std::uint64_t, mixKinds.size()>;

struct LineShare {
  CodePlace place;
  double cycles = 0;
  unsigned localAccesses = 0;
};

struct IssuedOperation {
  Cycles cycle = 0;
  std::string slot; ///< "alu", "multiply", "memory" or "branch"; a call has them all.
  std::string name;
  CodePlace place;
};

/// The cycles that a block's schedule would take with one thing changed.
struct Alternatives {
  Cycles withoutSpills = 0;
  /// Without the loads and stores of a loop that always go to one address.
  Cycles withoutMemorySums = 0;
  // No schedule is shorter than these. Each leaves out more than the one before.
  Cycles slots = 0;      ///< No operation waits for a result.
  Cycles useful = 0;     ///< Addresses, counters and branches are free too.
  Cycles arithmetic = 0; ///< So are loads and stores.
};

/// Code that is scheduled as one piece: a basic block, or the body of a pipelined loop.
struct BlockProfile {
  static constexpr int inNoLoop = -1;

  int loop = inNoLoop; ///< The innermost one around it. Indexes `CodeProfile::loops`.
  bool isWholeLoop = false;
  Cycles cycles = 0;   ///< Of its schedule.
  Cycles overhead = 0; ///< Starting a work-item, barriers, and entering a loop.
  Cycles recurrence = 0;
  std::string busiestSlot; ///< As the device's key.
  Alternatives alternatives;
  CodePlace memorySum; ///< The store of one, if it has any.
  OperationMix mix{};
  std::uint64_t floatOperations = 0; ///< A multiply-add is two.
  Bytes localBytesRead = 0;
  std::vector<LineShare> lines;          ///< They add up to the cycles and the overhead.
  std::vector<IssuedOperation> schedule; ///< Only of a block in a loop, unless it is very long.
};

struct LoopProfile {
  CodePlace place;
  unsigned header = 0; ///< The block that runs once in each iteration.
  bool isInnermost = false;
};

struct CodeProfile {
  std::vector<std::string> files;
  std::vector<BlockProfile> blocks; ///< The first is the entry.
  std::vector<LoopProfile> loops;
};

/// In words, what keeps the block's schedule from being shorter.
std::string limitOf(const BlockProfile& block);

/// The most that the whole chip can do in a second, in single precision.
double peakFloatOperations(const config::Device& device);

} // namespace mppasim::model
