// Moves a wave's data between registers and memory that is known to be safe to touch.
#pragma once

#include "device_sim/codegen/lockstep/wave_access.h"

namespace mppasim::codegen {

/// Lanes that lie at constant distances from each other.
struct Span {
  std::int64_t start = 0; ///< Of the lowest lane, from the first lane.
  LaneOffsets offsets{};  ///< Of each lane, from the lowest.
  Bytes length = 0;
};

/// Each function loads and gives the parts, or stores `stored` if there is such a value.
class LaneMoves {
public:
  LaneMoves(const WaveContext& context, llvm::Type* type, llvm::Value* stored, llvm::Value* mask);

  /// All lanes use one address. A load gives scalars.
  Parts uniform(llvm::Value* address);
  /// Whether `dense` can do this span.
  [[nodiscard]] bool fitsVector(const Span& span) const;
  /// `ownMemory` says that no other thread can see the span, so idle lanes may be rewritten.
  Parts dense(llvm::Value* address, const Span& span, bool ownMemory);
  /// `offsets` is a vector of i32 or i64. Idle lanes read `base`.
  Parts scattered(llvm::Value* base, llvm::Value* offsets);
  /// A private variable that is sliced by the size of the elements; `offsets` may be a scalar.
  Parts sliced(llvm::Value* base, llvm::Value* offsets);

private:
  [[nodiscard]] bool allLanesRun() const;
  llvm::Value* gather(llvm::Type* type, llvm::Value* base, llvm::Value* offsets);
  void scatter(llvm::ArrayRef<llvm::Value*> parts, llvm::Value* base, llvm::Value* offsets);
  void storeVector(llvm::Value* vector, llvm::Value* address, llvm::Value* conditions,
                   bool ownMemory);

  HostBuilder& b_;
  WaveValues& values_;
  const WaveContext& context_;
  llvm::Type* type_;
  llvm::Type* element_;
  unsigned elements_;
  unsigned elementSize_;
  llvm::Value* stored_;
  llvm::Value* mask_;
};

} // namespace mppasim::codegen
