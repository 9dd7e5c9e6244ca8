// Emits a wave's calls of the screen, in code for `mppasim check`.
#pragma once

#include "device_sim/codegen/lockstep/wave_access.h"

namespace mppasim::codegen {

/// Goes before a load, store or atomic.
void emitScreenAccess(llvm::CallInst& op, llvm::Value* mask, const WaveContext& context);
/// For an op that `addScreenNotes` has added.
void emitScreenNote(llvm::CallInst& op, llvm::Value* mask, const WaveContext& context);

} // namespace mppasim::codegen
