// Emits the short cut through a loop that is a `Walk`.
#pragma once

#include "device_sim/codegen/lockstep/walk.h"
#include "device_sim/codegen/lockstep/wave_access.h"

namespace mppasim::codegen {

/// Goes at the end of an iteration, ahead of the branch. Where the lanes could each run further
/// iterations, `goOn` gets the new values of the loop's phis and must end the block. The builder is
/// left where they couldn't.
void emitWalk(const Walk& walk, llvm::Value* mask, const WaveContext& context,
              llvm::function_ref<void(llvm::ArrayRef<WaveValues::Entry>)> goOn);

} // namespace mppasim::codegen
