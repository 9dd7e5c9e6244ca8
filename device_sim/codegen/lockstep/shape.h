// How a value differs between the lanes of a wave.
#pragma once

#include "device_sim/codegen/codegen.h"
#include "device_sim/codegen/wave_mapping.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace mppasim::codegen {

struct VectorShape {
  enum Kind : std::uint8_t {
    Unknown, ///< Not reached by the analysis yet.
    Uniform, ///< The same in all lanes.
    Affine,  ///< An integer: the first lane's value plus `steps`.
    Varying
  };

  Kind kind = Unknown;
  LaneOffsets steps{};
  /// False if `steps` holds only as long as some narrower value didn't wrap between the lanes,
  /// which generated code tests before it relies on them.
  bool exact = true;
  std::optional<std::int64_t> first; ///< The first lane's value, if it is a constant.

  [[nodiscard]] bool hasSteps() const { return kind == Uniform || kind == Affine; }
  bool operator==(const VectorShape&) const = default;
};

/// The most that can be said of a value that is either `a` or `b` in all lanes.
VectorShape meet(const VectorShape& a, const VectorShape& b);

/// The values, as bits of the operand's type, between which an instruction is linear.
struct LinearRange {
  llvm::APInt lowest;
  llvm::APInt highest;
  bool isSigned = false;
};

/// For extensions, right shifts and masks of low bits.
std::optional<LinearRange> linearRangeOf(const llvm::Instruction& instruction);

class Shapes {
public:
  Shapes(const WaveMapping& wave, const KernelLayout& layout) : wave_(wave), layout_(layout) {}

  [[nodiscard]] VectorShape of(const llvm::Value* value) const;
  [[nodiscard]] bool isUniform(const llvm::Value* value) const {
    return of(value).kind == VectorShape::Uniform;
  }

  /// These give whether the shape changed. It only ever gets less precise.
  bool update(const llvm::Instruction& instruction);
  bool makeVarying(const llvm::Instruction& instruction);

private:
  bool lowerTo(const llvm::Instruction& instruction, const VectorShape& shape);
  [[nodiscard]] VectorShape derive(const llvm::Instruction& instruction) const;
  [[nodiscard]] VectorShape ofQuery(const llvm::CallInst& query) const;
  [[nodiscard]] std::optional<VectorShape> fold(const llvm::Instruction& instruction) const;
  [[nodiscard]] VectorShape ofLinear(const llvm::Instruction& instruction) const;
  /// Wraps the steps to the type's width, and tells a uniform value from an affine one.
  [[nodiscard]] VectorShape settle(VectorShape shape, const llvm::Type& type) const;

  const WaveMapping& wave_;
  const KernelLayout& layout_;
  llvm::DenseMap<const llvm::Value*, VectorShape> shapes_;
};

} // namespace mppasim::codegen
