// The description of a simulated chip, as a device file gives it.
#pragma once

#include "device_sim/support/units.h"

#include <array>
#include <cstdint>
#include <string>

namespace mppasim::config {

/// How many operations of each kind a PE can start in one cycle.
struct IssueSlots {
  unsigned alu = 0;
  unsigned multiply = 0; ///< Shared by integer multiplies and all floating point.
  unsigned memory = 0;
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
  Cycles load = 0; ///< If it misses no cache.
};

/// For how many cycles one operation holds its issue slot.
struct InstructionCosts {
  Cycles alu = 0;
  Cycles multiply = 0;
  Cycles divide = 0;
  Cycles floatOp = 0;
  Cycles doubleOp = 0;
  Cycles floatDivide = 0;  ///< Also square roots. Doubles take `doubleOp / floatOp` times as long.
  Cycles mathFunction = 0; ///< For a function that has no price of its own.
  Cycles memory = 0;       ///< For each `Widths::access` loaded or stored.
  Cycles localAtomic = 0;
  Cycles branch = 0;
  Cycles repack = 0; ///< Moving one element into, out of or within a register of several.
};

/// How a PE reaches global memory. Either way it holds `pagesPerPe` pieces of `pageSize` bytes.
enum class MemorySystem : std::uint8_t {
  Pages, ///< Software fetches pages when the MMU traps, and writes them back.
  Lines  ///< A set-associative, write-through cache fetches lines.
};

/// Only for MemorySystem::Lines.
struct LineCaches {
  unsigned ways = 0;
  Bytes sharedSize = 0; ///< A second level for all PEs of a unit; 0 if there is none.
  unsigned sharedWays = 0;
  Cycles sharedLatency = 0;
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
  std::string validation; ///< How its times were checked against hardware; empty if they weren't.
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
  LineCaches cache;
  IssueSlots slots;
  Widths widths;
  Pipeline pipeline;
  InstructionCosts costs;
  std::array<Cycles, 30> mathPrices{}; ///< See `mathPrice`.
  Latencies latencies;
  Bandwidths bandwidths;
  EnergyCosts energy;
};

} // namespace mppasim::config
