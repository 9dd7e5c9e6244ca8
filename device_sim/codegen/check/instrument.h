// The code generator's part of `mppasim check`.
#pragma once

#include "device_sim/codegen/codegen.h"

#include <filesystem>

namespace llvm {
class DILocation;
class Function;
class Instruction;
class Module;
} // namespace llvm

namespace mppasim::codegen {

class HostBuilder;

/// The place, with its text if the module has it.
SourceLine sourceLineAt(const llvm::DILocation& location, const llvm::Module& module);

/// Fills in what a checker needs to know of a load or store.
void describeAccess(Site& site, const llvm::Instruction& access);

/// Lists a lowered kernel's unset scalars, and gives it the site of its own first line.
void completeCheckedLayout(const llvm::Function& kernel, KernelLayout& layout);

/// Adds the shadows and the calls of check_abi.h to a lowered kernel, for `emitWorkItem`.
void instrumentKernel(HostBuilder& builder, llvm::Function& kernel, Checking checking);

// For debuggers, in their order.

/// Before lowering: has the kernel's `__local` and program-scope variables follow their regions.
void declareStaticVariables(llvm::Function& kernel);
/// Gives each variable a place on the host's stack, and each pointer a host address.
void exposeVariables(HostBuilder& builder, llvm::Function& kernel);
/// Debuggers read source from files, so this writes them below `folder`.
void exposeSources(llvm::Module& module, const std::filesystem::path& folder);

} // namespace mppasim::codegen
