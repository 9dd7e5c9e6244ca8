// The host values that stand for a lowered kernel's values in all lanes of a wave.
#pragma once

#include "device_sim/codegen/host_builder.h"
#include "device_sim/codegen/lockstep/uniformity.h"

namespace mppasim::codegen {

/// A value in all lanes: a 16-lane vector for each scalar in its type. A `float4` is four vectors
/// of 16 floats, so swizzles cost nothing.
using Parts = llvm::SmallVector<llvm::Value*, 4>;

/// The types of the scalars that make up `type`.
llvm::SmallVector<llvm::Type*, 4> scalarsOf(llvm::Type* type);
llvm::VectorType* laneVectorOf(llvm::Type* scalar);

class WaveValues {
public:
  struct Entry {
    llvm::Value* first = nullptr;     ///< A uniform value, or the first lane of an affine one.
    llvm::Value* stepsHold = nullptr; ///< Of an affine value that isn't exact.
    Parts parts;                      ///< Of any value that `first` doesn't determine.
    /// Stands in for `parts`, and emits them wherever they are asked for.
    std::function<Parts()> emitParts;
    unsigned depth = 0; ///< How many calls of `emitParts` that nests.
  };

  WaveValues(HostBuilder& builder, const UniformityAnalysis& analysis)
      : b_(builder), analysis_(analysis) {}

  [[nodiscard]] Uniformity uniformityOf(const llvm::Value* value) const {
    return analysis_.of(value);
  }
  [[nodiscard]] bool isUniform(const llvm::Value* value) const {
    return analysis_.isUniform(value);
  }

  void define(const llvm::Value& value, Entry entry);
  /// The entry that `value` gives a phi, which may be less uniform than it is.
  Entry entryAs(const Uniformity& phi, llvm::Value* value);

  [[nodiscard]] unsigned depthOf(const llvm::Value* value) const {
    const auto entry = entries_.find(value);
    return entry == entries_.end() ? 0 : entry->second.depth;
  }

  llvm::Value* first(llvm::Value* value);
  llvm::Value* stepsHold(llvm::Value* value);
  /// For a uniform or exact value, these are built where they are asked for.
  Parts parts(llvm::Value* value);
  llvm::Value* lanes(llvm::Value* scalar) { return parts(scalar).front(); }
  llvm::Value* inLane(llvm::Value* value, llvm::Value* lane);

  /// Between a value and its scalars.
  Parts split(llvm::Value* value);
  llvm::Value* join(llvm::Type* type, llvm::ArrayRef<llvm::Value*> scalars);

  /// The same bits as scalars of another size, which divides theirs or is a multiple of it.
  Parts regroup(llvm::ArrayRef<llvm::Value*> parts, llvm::Type* scalar);

  /// A mask is an i32 with a bit for each lane.
  llvm::Value* toMask(llvm::Value* conditions);
  llvm::Value* toConditions(llvm::Value* mask);
  /// Whether the condition of every lane in `mask` is true.
  llvm::Value* holdsFor(llvm::Value* mask, llvm::Value* conditions);
  llvm::Value* lowestLane(llvm::Value* mask);
  llvm::Value* highestLane(llvm::Value* mask);
  llvm::Constant* constantLanes(llvm::Type* scalar, const LaneOffsets& values);

private:
  HostBuilder& b_;
  const UniformityAnalysis& analysis_;
  llvm::DenseMap<const llvm::Value*, Entry> entries_;
};

} // namespace mppasim::codegen
