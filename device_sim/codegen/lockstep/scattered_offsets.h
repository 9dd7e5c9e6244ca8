// What is known about the offsets of lanes that don't lie at constant distances.
#pragma once

#include "device_sim/codegen/lockstep/wave_values.h"

#include <llvm/IR/ConstantRange.h>

namespace mppasim::codegen {

class ScatteredOffsets {
public:
  ScatteredOffsets(HostBuilder& builder, WaveValues& values, llvm::Value* offset);

  struct Narrow {
    llvm::Value* lanes; ///< Of i32. One that is below 2^31 is the true offset where these hold:
    llvm::Value* inEachLane;
    llvm::Value* inAll;
  };
  Narrow emitNarrow();

  /// The range that the offsets can't leave, as in `table[x & 255]`.
  struct Extent {
    llvm::Value* lowest;
    std::uint64_t spread;
  };
  /// Empty if it may be longer than `longest`.
  std::optional<Extent> emitExtent(std::uint64_t longest);

  /// Whether they are made from the work-item's id in a way that often leaves neighbours side by
  /// side, as in `row[clamp(x, 0, last)]`.
  [[nodiscard]] bool mayBeConsecutive() const;

private:
  /// `scale` times `value`, or times its extension to 64 bits.
  struct Term {
    llvm::Value* value;
    std::int64_t scale;
    bool isSigned = true;

    [[nodiscard]] llvm::ConstantRange range() const;
  };

  void split(llvm::Value* value, std::int64_t scale);
  llvm::Value* emitUniformPart();

  HostBuilder& b_;
  WaveValues& values_;
  llvm::Value* offset_;
  llvm::SmallVector<Term, 2> uniform_;
  llvm::SmallVector<Term, 2> varying_;
};

} // namespace mppasim::codegen
