// Lets the waves of a large group take turns within one call of generated code.
#pragma once

#include "device_sim/codegen/lockstep/suspend_points.h"
#include "device_sim/codegen/lockstep/wave_clock.h"

namespace mppasim::codegen {

class WaveTurns {
public:
  WaveTurns(HostBuilder& builder, WaveClock& clock);

  /// The wave waits here for the others.
  void suspend(std::uint32_t site) { points_.add(site); }
  /// Ends the block, and the wave.
  void end();

  /// `start` is a wave's first block, and `variables` are its own; others are the group's. Leaves
  /// the builder where a group has ended, from where the next may go to `startOfGroup`.
  void connect(llvm::BasicBlock* start, llvm::ArrayRef<llvm::AllocaInst*> variables);
  [[nodiscard]] llvm::BasicBlock* startOfGroup() const { return startOfGroup_; }

private:
  void turnTo(llvm::Value* wave);
  llvm::Value* waveField(std::size_t offset);

  HostBuilder& b_;
  WaveClock& clock_;
  SuspendPoints points_;
  llvm::AllocaInst* wave_;
  llvm::BasicBlock* end_ = nullptr;
  llvm::BasicBlock* startOfGroup_ = nullptr;
};

} // namespace mppasim::codegen
