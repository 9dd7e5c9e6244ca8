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
  /// A private variable that is sliced by at least the elements' size; `offsets` may be a scalar.
  Parts sliced(llvm::Value* base, llvm::Value* offsets, Bytes slice);

private:
  /// Emits a lane's address, at each place where that is needed.
  using Addresses = std::function<llvm::Value*(unsigned)>;

  [[nodiscard]] unsigned usedLanes() const { return std::popcount(context_.wave.lanes); }
  Parts storedParts() { return storedWords_.empty() ? values_.parts(stored_) : storedWords_; }
  /// Whether each lane's value moves in pieces of four words, which are transposed.
  [[nodiscard]] bool movesInQuads() const { return elementSize_ == 4 && elements_ > 2; }
  /// Whether each lane's value is a short vector that is best moved as one integer, as a `uchar4`
  /// is.
  [[nodiscard]] bool fitsWord() const;
  Parts moveAsWords(llvm::function_ref<Parts(LaneMoves&)> move);
  Addresses addressesOf(llvm::Value* base, llvm::Value* offsets);
  Parts loadQuads(const Addresses& addressOf);
  void storeQuads(llvm::ArrayRef<llvm::Value*> parts, const Addresses& addressOf);
  llvm::Value* moveInSlice(llvm::Value* stored, llvm::Value* slices, llvm::Value* within,
                           Bytes slice);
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
  Parts storedWords_; ///< Stands in for the parts of `stored_`, if it isn't empty.
  llvm::Value* mask_;
};

} // namespace mppasim::codegen
