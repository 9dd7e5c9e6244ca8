// The code generator's part of `mppasim check`.
#pragma once

#include "device_sim/codegen/codegen.h"

namespace llvm {
class Function;
} // namespace llvm

namespace mppasim::codegen {

class HostBuilder;

/// Adds the shadows and the calls of check_state.h to a lowered kernel, for `emitWorkItem`.
void instrumentKernel(HostBuilder& builder, llvm::Function& kernel, Checking checking);
/// Adds what the screen needs instead, for `emitWave`.
void addScreenNotes(HostBuilder& builder, llvm::Function& kernel);

} // namespace mppasim::codegen
