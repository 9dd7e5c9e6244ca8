// Counts a wave's cycles in registers.
#pragma once

#include "device_sim/codegen/lockstep/wave_values.h"

namespace mppasim::codegen {

/// What all lanes run is counted in one scalar, and the rest in a vector.
class WaveClock {
public:
  WaveClock(HostBuilder& builder, WaveValues& values)
      : b_(builder), values_(values),
        laneCycles_(builder.newVariable(laneVectorOf(builder.getInt32Ty()))) {}

  /// Names the mask of all the wave's lanes, for the code that follows.
  void setLive(llvm::Value* live) { live_ = live; }
  void charge(llvm::Value* cycles, llvm::Value* mask);
  /// Hands the counts to the engine, ahead of a callback.
  void publish();
  void publishBeforeAccess() {
    if (b_.timesAccesses())
      publish();
  }
  /// Gives all that each lane has counted, and counts on from zero.
  llvm::Value* takeAll();
  /// Ends a phase without the engine if that holds no part of it and `mayBeQuiet` is true.
  /// Otherwise publishes and emits `callEngine`.
  void endPhase(llvm::Value* mayBeQuiet, llvm::function_ref<void()> callEngine);
  /// The same when all waves have had their turn.
  void endRound(llvm::Value* mayBeQuiet);

private:
  void chargeLanes(llvm::Value* cycles, llvm::Value* mask);
  llvm::Value* takeLaneCycles();
  void addQuietPhase();

  HostBuilder& b_;
  WaveValues& values_;
  llvm::Value* live_ = nullptr;
  llvm::AllocaInst* laneCycles_;
};

} // namespace mppasim::codegen
