// Emits arithmetic for all lanes of a wave.
#pragma once

#include "device_sim/codegen/lockstep/wave_values.h"

namespace mppasim::codegen {

/// Defines `instruction` in `values`. It is not a phi, a terminator or an op with an effect.
void widen(llvm::Instruction& instruction, HostBuilder& builder, WaveValues& values,
           const host::Features& host);

} // namespace mppasim::codegen
