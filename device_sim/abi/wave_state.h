// The data that generated code and the engines share. Generated code reads these by `offsetof`.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/nd_range.h"

#include <array>
#include <cstddef>
#include <cstdint>

namespace mppasim::abi {

/// The lockstep engine runs this many work-items at once, one in each vector lane.
constexpr unsigned laneCount = 16;

template <typename T>
using Lanes = std::array<T, laneCount>;
using LaneMask = std::uint32_t;
using LaneOffsets = Lanes<std::int64_t>;

constexpr LaneMask firstLanes(unsigned count) { return (LaneMask{1} << count) - 1; }

/// The longest range of memory that a wave's access treats as one. Local memory has this much
/// slack at both ends, so that idle lanes may lie outside their array.
constexpr std::uint64_t longestSpan = 1024;

/// Scattered accesses to a larger buffer are worth a prefetch on the host.
constexpr std::uint64_t largestInHostCache = 512 << 10;

/// The most host stack that generated code may take. Private variables live elsewhere.
constexpr std::size_t largestHostFrame = std::size_t{3} << 20;

/// A buffer or variable: the bounds that pointers derived from it must keep.
struct Region {
  std::uint64_t address = 0; ///< What the kernel sees in a pointer.
  std::byte* data = nullptr; ///< Null for private memory, which belongs to the wave.
  std::uint64_t size = 0;
  std::uint64_t pagedAt = 0; ///< Its first byte's offset in the launch's pages.
  std::array<std::uint64_t, 8> image{};
};

/// Fibers: pages that a PE is known to hold, in the slot `page % slots`.
struct PageHints {
  static constexpr unsigned slots = 256;
  std::array<std::uint32_t, slots> readable;
  std::array<std::uint32_t, slots> writable;
};

/// Lockstep: the PEs that may use a page without any change to their caches. The low half is the
/// mask of those that may read it, and the high half of those that may write it.
using PageHolders = std::uint32_t;

/// Lockstep: for each lane of a scattered access, offsets known to be in bounds and resident.
struct alignas(64) Window {
  Lanes<std::uint32_t> first{};
  Lanes<std::uint32_t> count{};
  std::uint64_t key = 0; ///< The region plus the eviction stamp for which this holds.
};

/// Lockstep: where the lanes of an access lie, from the lowest of them.
struct SpanLanes {
  Lanes<std::uint16_t> offsets;
  std::uint16_t length;
  std::uint16_t size; ///< Of each lane's part.
};

/// Lockstep: an access that is in bounds, and that the PEs' caches have yet to hear of.
struct LoggedAccess {
  Lanes<std::uint32_t> offsets;
  std::uint64_t pagedAt; ///< Of offset 0.
  std::uint16_t lanes;
  std::uint8_t isWrite;
  std::uint8_t isSpan;
  std::uint32_t size;
};

/// While it has room, generated code may add an access here instead of calling the engine.
struct AccessLog {
  LoggedAccess* next = nullptr;
  LoggedAccess* end = nullptr;
};

/// Lockstep: an access that is in bounds, or the end of a phase, which the model has yet to hear
/// of.
struct alignas(32) TimedAccess {
  static constexpr std::uint32_t scattered = std::uint32_t{1} << 31;

  Lanes<std::uint32_t> cycles; ///< What each lane has computed since the code last said.
  std::uint64_t pagedAt;       ///< Of offset 0.
  LaneMask lanes;              ///< None at the end of a phase, which has only `cycles` besides.
  std::uint32_t spread;        ///< No offset is greater.
  std::uint32_t site;
  std::uint32_t region;
  alignas(32) Lanes<std::uint32_t> offsets;
};

/// It always has room for one more. Code that fills it calls `Callbacks::catchUp`.
struct TimedLog {
  TimedAccess* next;
  TimedAccess* end;
};

/// Values pass between generated code and callbacks in rows, which have a cell for each lane.
struct alignas(64) ScratchRow {
  Lanes<std::uint64_t> cells;
};

/// The rows of an access or atomic. Accesses pack the lanes of each element at its own size.
enum AccessRow : std::uint8_t { RegionRow, OffsetRow, FirstDataRow };

/// What a work-item does at the start of a line, in code for `Checking::Stepped`.
enum class LineTurn : std::uint32_t { Pass, Show, Arrive }; // NOLINT(performance-enum-size)

struct CheckState;
struct ScreenState;
struct WaveState;

/// The slow paths. `site` indexes `KernelLayout::sites`. Where they are given a size, it may cover
/// the following sites' accesses too.
struct Callbacks {
  /// Fibers: touches the pages and gives the address to access, or a harmless one if out of bounds.
  /// In that case it moves any elements that are in bounds itself, to or from the scratch rows.
  std::byte* (*resolve)(WaveState*, std::uint32_t site, std::uint32_t region, std::uint64_t offset);
  /// Lockstep: touches the pages of an access that is in bounds and covers at most two.
  void (*touchSpan)(WaveState*, std::uint32_t site, LaneMask, std::uint64_t pagedAt,
                    const SpanLanes*, std::uint32_t region);
  /// Lockstep: touches the pages of an access that is in bounds, at the i32 offsets in OffsetRow.
  void (*touchLanes)(WaveState*, std::uint32_t site, LaneMask, std::uint32_t region,
                     std::uint32_t size);
  /// Lockstep: does a whole access, lane by lane.
  void (*accessLanes)(WaveState*, std::uint32_t site, LaneMask);
  /// Lockstep: how often all lanes can repeat an access, each time `step` bytes on from the offsets
  /// in OffsetRow, and stay in bounds and on pages that they hold.
  std::uint64_t (*stepsAtHand)(WaveState*, std::uint32_t site, LaneMask, std::uint32_t region,
                               std::uint32_t size, std::int64_t step);
  /// Lockstep: empties the `TimedLog`, as each of the others does first.
  void (*catchUp)(WaveState*);
  /// Atomics, prefetches, async copies and printf: a row for each operand, the result in the first.
  void (*serve)(WaveState*, std::uint32_t site, LaneMask);
  void (*barrier)(WaveState*, std::uint32_t site, LaneMask, std::uint32_t fences);
  /// At a meeting or a rejoin. Gives the ballot of the whole sub-group.
  std::uint64_t (*meet)(WaveState*, std::uint32_t site, LaneMask, std::uint32_t flags,
                        LaneMask votes);
  /// For code that runs groups: all waves have had their turn.
  void (*endRound)(WaveState*);
  /// Called now and then from loops. Nonzero means that the kernel must return at once.
  /// At a `SiteKind::Yield`, others run before this returns.
  std::uint32_t (*checkpoint)(WaveState*, std::uint32_t site, LaneMask);
  /// Lockstep: moves these lanes to a new wave, which will resume at the site from a copy of the
  /// spills.
  void (*split)(WaveState*, std::uint32_t site, LaneMask);
  /// Fibers: where a debugger finds what the kernel knows by `address`.
  std::byte* (*hostAddress)(WaveState*, std::uint64_t address);
  /// Fibers: see codegen/debug/line_stops.cpp.
  LineTurn (*atLine)(WaveState*, std::uint32_t line);
  LineTurn (*afterStop)(WaveState*);
};

/// Any other stop is the site of a barrier or a yield, plus one.
constexpr std::uint32_t stopAtEnd = 0;

/// A *wave* is the work-items that one call of generated code runs, each in a lane. On the fibers
/// engine it has only one lane.
struct WaveState {
  // Fixed for the launch.
  Callbacks callbacks{};
  std::uint64_t workDim = 0;
  model::Extent globalSize{};
  model::Extent enqueuedLocalSize{};
  model::Extent groupCount{};
  model::Extent globalOffset{};
  std::uint64_t fullSubGroupSize = 0;
  std::uint64_t subGroupId = 0;
  std::uint64_t subGroupLocalId = 0; ///< Of the first lane.
  const std::byte* arguments = nullptr;
  const Region* regions = nullptr;
  ScratchRow* scratch = nullptr;
  const PageHolders* holders = nullptr;
  const Window* windows = nullptr;
  const std::uint64_t* evictionStamp = nullptr;
  AccessLog* log = nullptr;
  TimedLog* timedLog = nullptr;
  CheckState* check = nullptr;   ///< For checked code on fibers.
  ScreenState* screen = nullptr; ///< For checked code in lockstep.
  // For detailed code.
  /// The global accesses made inline, for each site and each of the kernel's regions.
  std::uint64_t* accessCounts = nullptr;
  std::uint64_t* blockCounts = nullptr; ///< How many work-items have run each block.
  std::uint64_t pageShift = 0;          ///< It serves for several sizes of page.

  // Fixed for the call. Code that runs groups goes on through `groupId[0]` to `groupEnd`.
  model::Extent groupId{};
  std::uint64_t groupEnd = 0;
  model::Extent localSize{};
  model::Extent localId{}; ///< Of the first lane.
  const std::array<Lanes<std::uint32_t>, 3>* laneLocalIds = nullptr;
  std::byte* privateMemory = nullptr;
  const PageHints* hints = nullptr;
  LaneMask live = 0; ///< Only `Callbacks::split` changes it during a call.

  // For code that runs groups of several waves. It is called with the first wave's state, and takes
  // only the ids, the private memory and these from the others'.
  WaveState* current = this;      ///< The wave that has its turn.
  WaveState* next = nullptr;      ///< Null for the last.
  std::byte* spills = nullptr;    ///< Holds the wave's values while it waits at a barrier.
  std::uint32_t stop = stopAtEnd; ///< Where it ended its latest turn.

  // Generated code counts cycles in registers and leaves them here for a callback to take.
  std::uint32_t disturbed = 0;   ///< The engine holds a part of this phase, so it must end it.
  std::uint64_t quietCycles = 0; ///< Whole phases that ended without the engine.
  std::uint32_t cyclesArePending = 0;
  LaneMask lanesWithOwnCycles = 0; ///< In `pendingLaneCycles`.
  std::uint64_t pendingCycles = 0; ///< For every live lane.
  alignas(64) Lanes<std::uint32_t> pendingLaneCycles{};
};

using KernelEntry = void (*)(WaveState*);

/// Detailed code takes the size of pages from the wave, but counts on their having at least this.
constexpr Bytes smallestPageOfVariant(Bytes pageSize) { return pageSize > 128 ? pageSize / 2 : 64; }

} // namespace mppasim::abi
