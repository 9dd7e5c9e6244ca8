// How each value differs between the lanes of a wave. uniformity.cpp explains the analysis.
#pragma once

#include "device_sim/codegen/wave_mapping.h"

#include <llvm/ADT/APInt.h>
#include <llvm/IR/Instructions.h>

namespace mppasim::codegen {

struct Uniformity {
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
  [[nodiscard]] bool needsVectors() const { return !hasSteps() || !exact; }
  /// How far the highest step is above the lowest.
  [[nodiscard]] std::uint64_t spread() const {
    return static_cast<std::uint64_t>(std::ranges::max(steps)) - std::ranges::min(steps);
  }
  bool operator==(const Uniformity&) const = default;
};

/// The offsets of lanes that lie `stride` apart.
LaneOffsets evenSteps(std::uint64_t stride);

/// The values, as bits of the operand's type, between which an instruction is linear.
struct LinearRange {
  llvm::APInt lowest;
  llvm::APInt highest;
  bool isSigned = false;
};

/// For extensions, right shifts and masks of low bits.
std::optional<LinearRange> linearRangeOf(const llvm::Instruction& instruction);

class UniformityAnalysis {
public:
  UniformityAnalysis(const WaveMapping& wave, const KernelLayout& layout)
      : wave_(wave), layout_(layout) {}

  [[nodiscard]] Uniformity of(const llvm::Value* value) const;
  [[nodiscard]] bool isUniform(const llvm::Value* value) const {
    return of(value).kind == Uniformity::Uniform;
  }

  /// These give whether the uniformity changed. It only ever gets less precise.
  bool update(const llvm::Instruction& instruction);
  bool makeVarying(const llvm::PHINode& phi) { return lowerTo(phi, {Uniformity::Varying}); }

private:
  bool lowerTo(const llvm::Instruction& instruction, const Uniformity& uniformity);
  [[nodiscard]] Uniformity derive(const llvm::Instruction& instruction) const;
  [[nodiscard]] Uniformity ofQuery(const llvm::CallInst& query) const;
  [[nodiscard]] std::optional<Uniformity> fold(const llvm::Instruction& instruction) const;
  [[nodiscard]] Uniformity ofLinear(const llvm::Instruction& instruction) const;
  /// Wraps the steps to the type's width, and tells a uniform value from an affine one.
  [[nodiscard]] Uniformity settle(Uniformity uniformity, const llvm::Type& type) const;

  const WaveMapping& wave_;
  const KernelLayout& layout_;
  llvm::DenseMap<const llvm::Value*, Uniformity> known_;
};

} // namespace mppasim::codegen
