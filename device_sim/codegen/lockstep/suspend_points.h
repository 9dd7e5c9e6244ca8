// The points at which a wave's code may be left, and entered again later.
#pragma once

#include "device_sim/codegen/host_builder.h"

#include <vector>

namespace mppasim::codegen {

/// Two blocks that hold nothing but spills and reloads. Until the caller connects them otherwise,
/// the first leads to the second.
struct SuspendPoint {
  std::uint32_t stop; ///< As in `WaveState::stop`.
  llvm::BasicBlock* leave;
  llvm::BasicBlock* resume;
};

class SuspendPoints {
public:
  explicit SuspendPoints(HostBuilder& builder) : b_(builder) {}

  /// Adds one where the builder is, and leaves the builder after it.
  SuspendPoint add(std::uint32_t site);
  [[nodiscard]] const std::vector<SuspendPoint>& all() const { return points_; }
  /// After this, no SSA value but those of the entry block is live across a point.
  void spillLiveValues();

private:
  [[nodiscard]] llvm::SmallVector<const SuspendPoint*>
  pointsCrossedBy(llvm::Instruction& value) const;
  void spill(llvm::Instruction& value, llvm::ArrayRef<const SuspendPoint*> points, bool isInLoop);

  HostBuilder& b_;
  std::vector<SuspendPoint> points_;
};

} // namespace mppasim::codegen
