// Emits a load or store for all lanes of a wave.
#pragma once

#include "device_sim/codegen/lockstep/wave_clock.h"

namespace mppasim::codegen {

/// The tools with which a wave's code is built.
struct WaveContext {
  HostBuilder& builder;
  WaveValues& values;
  WaveClock& clock;
  const WaveMapping& wave;
  const host::Features& host;

  [[nodiscard]] llvm::Value* allLanes() const { return builder.getInt32(wave.lanes); }
};

/// `op` is an Op::Load or Op::Store, and `mask` is not empty.
void emitAccess(llvm::CallInst& op, llvm::Value* mask, const WaveContext& context);

} // namespace mppasim::codegen
