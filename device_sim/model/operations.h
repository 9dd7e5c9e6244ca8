// A basic block as a PE sees it: machine operations, and what each of them waits for.
#pragma once

#include "device_sim/config/device.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace mppasim::model {

/// What an operation holds while it issues. `config::IssueSlots` says how many there are of each.
enum class Slot : std::uint8_t { Issue, Alu, FullAlu, FloatAdd, Multiply, Memory, ReadPort };
constexpr std::size_t slotKinds = 7;

enum class OperationKind : std::uint8_t {
  Input, ///< A value that is there when the block starts.
  Free,  ///< It only gathers or renames values.
  Alu,
  FullAlu, ///< It selects, extends, moves a bit field or compares floats.
  FloatAdd,
  Multiply,
  MultiplyAdd,
  Load,
  Store,
  Call,  ///< It follows all that comes before it, and overlaps with nothing.
  Branch ///< It has a slot of its own, in the block's last bundle.
};

/// An index in `Block::operations`.
using OperationId = std::uint32_t;

struct Operation {
  OperationKind kind = OperationKind::Free;
  Cycles cycles = 0;  ///< For how long it holds its slots.
  Cycles latency = 1; ///< From its last cycle there until its result can be used.
  std::vector<OperationId> operands;
  std::vector<OperationId> after; ///< It starts no earlier than these, whose results it ignores.
  /// It reads its first `lateOperands` this long after it starts, but starts after they do.
  Cycles readsLateBy = 0;
  unsigned lateOperands = 0;
  unsigned registers = 0;    ///< That its result takes.
  bool isVectorPart = false; ///< Its result can be spilled together with its neighbours.
  bool isLiveOut = false;    ///< A later block, or the next iteration, reads its result.
  bool isSpill = false;
  unsigned origin = 0; ///< The client's number for what it came from. These never decrease.

  [[nodiscard]] Cycles readyAfter(Cycles start) const {
    return cycles == 0 ? start : start + cycles - 1 + latency;
  }

  /// When it can start, as far as its operand number `index`, which starts at `start`, goes.
  [[nodiscard]] Cycles startAfter(std::size_t index, const Operation& operand, Cycles start) const {
    const bool isLate = index < lateOperands && operand.cycles != 0;
    return operand.readyAfter(start) - (isLate ? std::min(readsLateBy, operand.latency - 1) : 0);
  }
};

struct Block {
  /// In the next iteration, `input` is this one's `next`.
  struct Carried {
    OperationId input = 0;
    OperationId next = 0;
  };

  std::vector<Operation> operations; ///< Each comes after those that it refers to.
  bool isLoop = false;               ///< It is the whole body of a loop.
  std::vector<Carried> carried;
  unsigned bystanders = 0; ///< Registers that hold values which only other blocks use.
};

std::span<const Slot> slotsOf(OperationKind kind);
/// 0 if that kind of slot limits nothing.
unsigned countOf(Slot slot, const config::IssueSlots& slots);

} // namespace mppasim::model
