// What a kernel's code needs so that a debugger on the host can follow it, in the order of use.
#pragma once

#include "device_sim/codegen/host_builder.h"

#include <filesystem>

namespace mppasim::codegen {

/// Debuggers read source from files, so this writes those that aren't at hand below `folder`.
void exposeSources(llvm::Module& module, const std::filesystem::path& folder);
/// Gives each variable a place in the wave's spills, and each pointer a host address.
void exposeVariables(HostBuilder& builder, llvm::Function& kernel);
/// For `Checking::Stepped`, in place of the checker's instrumentation.
void addLineStops(HostBuilder& builder, llvm::Function& kernel);
/// For the same, once the module has no other function than the kernel's.
void addDebuggerSymbols(llvm::Function& entry);

} // namespace mppasim::codegen
