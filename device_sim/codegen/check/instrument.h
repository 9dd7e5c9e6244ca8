// The code generator's part of `mppasim check`.
#pragma once

#include "device_sim/codegen/codegen.h"

#include <filesystem>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace mppasim::codegen {

class HostBuilder;

/// Adds the shadows and the calls of check_state.h to a lowered kernel, for `emitWorkItem`.
void instrumentKernel(HostBuilder& builder, llvm::Function& kernel, Checking checking);

// For debuggers, in their order.

/// Gives each variable a place on the host's stack, and each pointer a host address.
void exposeVariables(HostBuilder& builder, llvm::Function& kernel);
/// Debuggers read source from files, so this writes them below `folder`.
void exposeSources(llvm::Module& module, const std::filesystem::path& folder);

} // namespace mppasim::codegen
