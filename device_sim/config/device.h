// The description of a simulated chip, as a device file gives it.
#pragma once

#include "device_sim/config/opencl_offer.h"
#include "device_sim/support/units.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

namespace mppasim::config {

/// How many operations of each kind a PE can start in one cycle.
struct IssueSlots {
  unsigned alu = 0;
  unsigned multiply = 0; ///< Shared by integer multiplies and floating point.
  unsigned memory = 0;
  unsigned issue = 0;    ///< Of all those kinds together; 0 for no limit.
  unsigned fullAlu = 0;  ///< The ALUs that can do more than add, shift and compare; 0 for all.
  unsigned floatAdd = 0; ///< The ALUs that add floats; 0 if the multipliers do.
  unsigned readPort = 0; ///< Stores and multiply-adds together; 0 for no limit.
};

struct Registers {
  unsigned count = 0; ///< That can hold a kernel's values; 0 if they never run out.
  Bytes size = 0;

  /// How many of `needed` registers must wait on the stack.
  [[nodiscard]] unsigned spilledOf(unsigned needed) const {
    return count == 0 || needed <= count ? 0 : needed - count;
  }
};

/// What the device's own compiler does with a kernel.
struct CompilerTraits {
  bool combines = false; ///< It uses addressing modes and fused operations, and reduces strength.
  bool usesHardwareLoops = false;
  bool pipelinesLoops = false;
  bool splitsVloads = false; ///< `vloadn` and `vstoren` move one element at a time.
};

/// How much one operation handles.
struct Widths {
  Bytes vector = 0; ///< Of a vector's elements, but at least one of them.
  Bytes access = 0; ///< Of a load or store.
};

/// After how many cycles an operation's result can be used, from its last cycle in its slot.
struct Pipeline {
  Cycles alu = 0;
  Cycles multiply = 0;
  Cycles floatOp = 0;
  Cycles load = 0;      ///< If it misses no cache.
  Cycles storeData = 0; ///< How long after it issues a store reads the value that it writes.
};

/// For how many cycles one operation holds its issue slot.
struct InstructionCosts {
  Cycles alu = 0;
  Cycles multiply = 0;
  Cycles divide = 0;
  Cycles floatOp = 0;
  Cycles doubleOp = 0;
  Cycles floatDivide = 0;  ///< Doubles take `doubleOp / floatOp` times as long.
  Cycles sqrt = 0;         ///< 0 if it is `floatDivide`.
  Cycles fastSqrt = 0;     ///< Where the program allows an approximation; 0 if that is no faster.
  Cycles mathFunction = 0; ///< For a function that has no price of its own.
  Cycles memory = 0;       ///< For each `Widths::access` loaded or stored.
  Cycles localAtomic = 0;
  Cycles branch = 0;
  Cycles repack = 0;      ///< Moving one element into, out of or within a register of several.
  Cycles unaligned = 0;   ///< Added to `memory` if the compiler can't tell that it is aligned.
  Cycles takenBranch = 0; ///< Added to `branch`.
  Cycles loopSetup = 0;   ///< Starting a hardware loop.
};

/// How a launch's work-groups are divided among the units.
enum class Split : std::uint8_t {
  Columns, ///< Only along the first dimension.
  All      ///< Into equal runs of consecutive groups, counted over all dimensions.
};

/// What something belongs to: a whole compute unit, or each of its PEs.
enum class Scope : std::uint8_t { Unit, Pe };

struct DispatchRule {
  Split split{};
  Scope groupOn{}; ///< `Pe` is Kalray's LW mode.
};

/// What manages a PE's own cache. Either way it holds `pagesPerPe` blocks of `pageSize` bytes.
enum class MemorySystem : std::uint8_t {
  Pages, ///< Software, when the MMU traps. A page may lie in any frame.
  Lines  ///< Hardware. A line has to lie in its set.
};

enum class Replacement : std::uint8_t { Fifo, Lru, Random };

enum class WritePolicy : std::uint8_t {
  Back,   ///< A store fetches its block, which is written back when it leaves.
  Through ///< A store goes on to the next level, and leaves the cache as it was.
};

/// Whether accesses go through the PE's own cache.
enum class Path : std::uint8_t { Cached, Direct };

/// The first level of the hierarchy, which each PE has to itself.
struct FirstLevel {
  Path path{};
  unsigned ways = 0; ///< Only for MemorySystem::Lines.
  Replacement replacement{};
  WritePolicy writes{};
  unsigned prefetch = 0; ///< How many of the following blocks a miss fetches as well.
};

/// Each bank serves one request at a time.
struct Banks {
  unsigned count = 0;     ///< 0 if requests never queue.
  Bytes width = 0;        ///< What a bank moves in a cycle.
  Cycles storeCycles = 0; ///< For how long a store instruction holds its bank, at least.
};

/// A level of cache between the first and the DDR. `outerLevels` gives those that a device has.
struct Level {
  Bytes size = 0;      ///< 0 if there is no such level.
  Bytes blockSize = 0; ///< Consecutive blocks lie in consecutive banks.
  unsigned ways = 0;
  Scope scope{};
  Replacement replacement{};
  WritePolicy writes{};
  Cycles latency = 0;
  Banks banks;
};

/// How PEs reach their unit's local memory.
struct LocalAccess {
  Path path{};
  Cycles latency = 0;   ///< Of a read that the PE's cache doesn't serve.
  Bytes interleave = 0; ///< How much of it lies in one bank before the next begins.
  Banks banks;
};

/// For how many cycles an atomic keeps others from its word.
struct AtomicHolds {
  Cycles local = 0;
  Cycles global = 0;
};

struct Latencies {
  Cycles nocRoundTrip = 0; ///< From a PE to the DDR controller and back.
  Cycles faultTrap = 0;    ///< The software that handles a page fault.
  Cycles dmaSetup = 0;     ///< Starting a prefetch of one page, or an async copy.
  Cycles barrier = 0;
  Cycles groupStart = 0; ///< Each work-item pays it on its PE, when it starts.
  Nanoseconds launch = 0;
  Nanoseconds hostLink = 0;
};

struct Bandwidths {
  Bytes linkPerCycle = 0; ///< One unit's link, each way.
  Bytes ddrPerSecond = 0;
  Bytes hostLinkPerSecond = 0; ///< Each way.
  Bytes ddrBurst = 1;          ///< A request holds the DDR for a whole number of these.
};

struct EnergyCosts {
  std::uint64_t staticMilliwatts = 0; ///< What a board draws even while it does nothing.
  Picojoules peCycle = 0;
  Picojoules linkByte = 0; ///< Between a unit and the DDR controller.
  Picojoules ddrByte = 0;
  Picojoules hostLinkByte = 0;
};

/// The language of kernels; K1 is that of Kalray's first toolchain.
enum class Dialect : std::uint8_t { OpenCl, K1 };

struct Device {
  std::string name;
  std::string description;
  std::string validation;   ///< How its times were checked against hardware; empty if they weren't.
  std::string reportedName; ///< For OpenCL programs; empty if it is `name`.
  std::string vendor;       ///< Likewise; empty if it is mppasim.
  std::string macros;       ///< That the device's compiler defines: `NAME` or `NAME=TEXT` each.
  unsigned boards = 0;
  unsigned computeUnits = 0;
  unsigned pesPerUnit = 0;
  unsigned maxWorkGroupSize = 0;
  Bytes localMemory = 0;
  Bytes stackSize = 0;
  Bytes stackFrame = 0; ///< The stack that every kernel needs besides its variables.
  Bytes globalMemory = 0;
  MemorySystem memorySystem{};
  Bytes pageSize = 0; ///< A power of two.
  unsigned pagesPerPe = 0;
  unsigned clockMhz = 0;
  Dialect dialect{};
  OpenClOffer openCl;
  DispatchRule dispatch;
  FirstLevel cache;
  Level level2;
  Level level3;
  LocalAccess local;
  AtomicHolds atomics;
  IssueSlots slots;
  Registers registers;
  CompilerTraits compiler;
  Widths widths;
  Pipeline pipeline;
  InstructionCosts costs;
  std::array<Cycles, 30> mathPrices{}; ///< See `mathPrice`.
  Latencies latencies;
  Bandwidths bandwidths;
  EnergyCosts energy;

  /// How many PEs run one work-group's work-items side by side.
  [[nodiscard]] unsigned pesPerGroup() const {
    return dispatch.groupOn == Scope::Pe ? 1 : pesPerUnit;
  }
  /// The work-items of a full sub-group. A ballot of them fits 64 bits.
  [[nodiscard]] unsigned subGroupSize() const { return std::min(pesPerGroup(), 64U); }
  [[nodiscard]] std::uint64_t subGroupsIn(std::uint64_t items) const {
    return (items + subGroupSize() - 1) / subGroupSize();
  }
};

} // namespace mppasim::config
