// The two ways from lowered IR to host IR. Each builds the entry point in `builder`.
#pragma once

#include "device_sim/codegen/host_builder.h"
#include "device_sim/codegen/wave_mapping.h"

namespace mppasim::codegen {

/// For the fibers engine: a call runs one work-item. Takes the body out of `kernel`.
void emitWorkItem(HostBuilder& builder, llvm::Function& kernel);

/// For the lockstep engine: a call runs a row of groups, or one wave.
/// Gives whether the code has a `Walk`.
bool emitWave(HostBuilder& builder, LoweredKernel& kernel, const WaveMapping& wave,
              const host::Features& host, IrStages& stages);

} // namespace mppasim::codegen
