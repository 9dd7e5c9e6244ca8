// Emits a load or store for all lanes of a wave.
#pragma once

#include "device_sim/codegen/lockstep/wave_clock.h"
#include "device_sim/codegen/lockstep/wave_values.h"

namespace mppasim::codegen {

/// The tools with which a wave's code is built.
struct WaveContext {
  HostBuilder& builder;
  WaveValues& values;
  WaveClock& clock;
  const WaveMapping& shape;
  const HostFeatures& host;
};

/// `op` is an Op::Load or Op::Store, and `mask` is not empty. The usual case, with all lanes in
/// bounds and their pages at hand, is inline; the engine does the rest.
void emitAccess(llvm::CallInst& op, llvm::Value* mask, const WaveContext& context);

} // namespace mppasim::codegen
