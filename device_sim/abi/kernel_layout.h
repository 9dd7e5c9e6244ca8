// What an engine must know about a kernel to run its generated code.
#pragma once

#include "device_sim/abi/as_written.h"
#include "device_sim/abi/shared_layouts.h"
#include "device_sim/support/source_line.h"
#include "device_sim/support/units.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mppasim::abi {

enum class Space : std::uint8_t {
  Global, ///< Paged. Includes `__constant`.
  Local,  ///< Shared by a group and not paged. Includes structs passed by value.
  Private,
  Any ///< Of an access: not known until it runs.
};

/// Kernels see made-up addresses, far enough apart to tell which region a stray pointer left.
constexpr unsigned addressSpacingBits = 38;

/// They lie above the host's addresses, which shared virtual memory keeps.
constexpr std::uint64_t endOfHostAddresses = std::uint64_t{1} << 48;

/// Of a private or local variable.
constexpr std::uint64_t variableAddress(std::uint32_t region) {
  return endOfHostAddresses + (std::uint64_t{region} << addressSpacingBits);
}

constexpr std::uint64_t programVariableAddress(std::uint32_t index) {
  return variableAddress((1U << 23) + index);
}

/// The region of a pointer whose origin is unknown. It is empty, and its offsets are addresses.
constexpr std::uint32_t unknownRegion = 0;

struct RegionInfo {
  std::string name;
  Space space = Space::Any;
  std::optional<unsigned> parameter;       ///< If set, the launch gives the size and contents.
  std::optional<unsigned> programVariable; ///< Its index in `ProgramData::variables`.
  Bytes size = 0;
  Bytes offset = 0; ///< In the local variables or the private frame.
  /// A wave keeps a private variable in slices of this many bytes, each with all lanes side by
  /// side.
  Bytes slice = 0;
  bool isByValue = false;  ///< A struct that is passed as an argument.
  bool isInternal = false; ///< Only built-ins access it: a pipe, or work-group functions' scratch.
  bool startsUnset =
      false; ///< Of internal memory: a built-in may give the kernel unset bits of it.
  bool holdsStructs = false; ///< Known only in local memory.
  /// Nothing touches it but 32-bit atomic additions whose results aren't used, as in a histogram.
  bool isOnlyAddedTo = false;
  bool isOnlyRead = false; ///< If not, it may be written.
};

/// What code is made for. All but the first take the kernel as written.
enum class Checking : std::uint8_t {
  Off,
  On,       ///< `mppasim check`
  Debugged, ///< The same, with a debugger that stops at each finding.
  Stepped   ///< `mppasim debug`, which has a debugger but no checker.
};

constexpr bool isForDebugger(Checking checking) { return checking >= Checking::Debugged; }

/// A service's operands are its primitive's, with each pointer as a region and an offset.
enum class SiteKind : std::uint8_t {
  Load,
  Store,
  Atomic, ///< Operands: region, offset, value, expected value.
  Printf, ///< Operands: every element of every argument.
  Barrier,
  Meeting, ///< Of a sub-group's work-items.
  Rejoin,  ///< Where they wait for each other, at no cost, before a loop with meetings goes on.
  Loop,
  Yield, ///< A point in a loop that may wait for another work-item.
#define SERVICE(id, ...) id,
#include "device_sim/abi/primitives.def"
};

constexpr bool isCopyOrWait(SiteKind kind) {
  return kind == SiteKind::CopyIn || kind == SiteKind::CopyOut || kind == SiteKind::WaitEvent;
}

/// Whether one call may take the host as long as thousands of iterations of a plain loop do.
constexpr bool isSlowService(SiteKind kind) {
  return kind == SiteKind::Printf || kind == SiteKind::CopyIn || kind == SiteKind::CopyOut ||
         kind == SiteKind::Prefetch || kind == SiteKind::Enqueue;
}

/// What a kernel that asks its PE for counts keeps a tally of. The first four are cycles of the
/// schedule.
enum class CodeEvent : std::uint8_t {
  Bundle,
  LoadWait, ///< Nothing issues, and a load's result is on its way.
  DataWait, ///< Nothing issues, for another result.
  Refill,   ///< After a taken branch.
  Load,
  MisalignedAccess
};
constexpr unsigned codeEventCount = 6;

enum class AtomicOp : std::uint8_t {
  Load,
  Exchange,
  CompareExchange,
  Add,
  Subtract,
  And,
  Or,
  Xor,
  Min,
  Max,
  UnsignedMin,
  UnsignedMax,
  Take ///< Subtracts, unless that would go below zero.
};

struct ValueLayout {
  unsigned elementSize = 0;
  unsigned elements = 0;
  bool isFloat = false;

  [[nodiscard]] Bytes size() const { return Bytes{elementSize} * elements; }
};

/// An instruction of the kernel that may call the engine.
struct Site {
  SiteKind kind = SiteKind::Load;
  SourceLine source;
  Space space = Space::Any;
  ValueLayout value;
  /// Of a load or store: the size of the elements that it keeps or loses, each as a whole, where it
  /// is partly out of bounds.
  Bytes granule = 0;
  unsigned pieces = 1;     ///< How many separate accesses the PE makes of a load or store.
  bool isIndirect = false; ///< Its address comes from memory or a hash, and follows no stride.
  bool isLogged = false;   ///< Lockstep code adds it to the `TimedLog`, and tests no pages.
  AtomicOp atomicOp = AtomicOp::Load;
  std::vector<ValueLayout> printfArguments; ///< The format comes first.
  /// Of a meeting, rejoin or yield. Work-items at lower ranks may yet come to a higher one.
  unsigned rank = 0;
  unsigned operandCount = 0; ///< Of a service.
  // Of a load or store in a kernel as written.
  as_written::Role role = as_written::Role::Piece;
  Bytes alignment = 1;
  bool isResultUsed = true; ///< Of an atomic there.
};

struct KernelLayout {
  std::string name;
  SourceLine source;
  std::vector<RegionInfo> regions;
  std::vector<Site> sites;
  /// For each parameter that has no region, its offset in `WaveState::arguments`.
  std::vector<std::optional<Bytes>> argumentOffsets;
  std::vector<std::pair<unsigned, Bytes>> samplers; ///< Those parameters, with their offsets.
  Bytes argumentSize = 0;
  Bytes localSize = 0;
  Bytes privateSize = 0; ///< For one work-item.
  unsigned scratchRows = 0;
  bool hasBarriers = false;
  bool hasMeetings = false;
  bool asksPe = false;
  bool hasPrefetches = false;
  bool hasSlowServices = false;
  bool timesAccesses = false;    ///< As in `config::timesAccesses`.
  bool pagesLocalMemory = false; ///< Local accesses are tested against pages, as global ones are.
  bool logsAccesses = false;     ///< Some sites are logged.
  bool logsCachedLoads = false;  ///< All that are paged are.
  /// It has pointers of unknown origin, and so may reach memory that it doesn't name.
  bool followsPointers = false;
  bool mayWait = false;     ///< It has a `SiteKind::Yield`.
  std::uint64_t weight = 0; ///< The size of the code, in scalar operations.
  Cycles cyclesOfAllBlocks = 0;
  unsigned blockCount = 0; ///< As in `model::CodeProfile`.
  /// The most that are live at once. Any beyond the PE's are spilled.
  unsigned registersNeeded = 0;

  // Only for checking.
  bool isAsWritten = false;
  bool isStepped = false;
  bool hasAtomics = false;
  bool canBeScreened = false; ///< It uses nothing that check/launch_screen.cpp doesn't follow.
  std::vector<std::string> unsetVariables; ///< The scalars that may be used before they are set.

  /// Whether the engines pass accesses to this space on to the model.
  [[nodiscard]] bool isPaged(Space space) const {
    return space == Space::Global || (space == Space::Local && pagesLocalMemory);
  }
};

} // namespace mppasim::abi
