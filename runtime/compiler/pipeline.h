// From a linked program to device IR, whose rules docs/internals/device-ir.md lists.
#pragma once

#include "device_sim/codegen/ir_stages.h"
#include "device_sim/config/device.h"
#include "runtime/compiler/bitcode.h"

namespace mppasim::compiler {

/// Records `-cl-opt-disable` in an object. It then holds for every program that is linked from it.
void disableOptimization(llvm::Module& module);

/// False if the log got an error.
bool makeDeviceIr(llvm::Module& module, const config::CompilerTraits& traits, BuildLog& log,
                  codegen::IrStages& stages);

} // namespace mppasim::compiler
