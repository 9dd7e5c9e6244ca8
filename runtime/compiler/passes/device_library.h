// Gives a program the built-in functions that it calls.
#pragma once

#include "runtime/compiler/build_log.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mppasim::compiler {

/// Defines each function that `program` declares and the device library has. Thread-safe.
bool linkDeviceLibrary(llvm::Module& program, BuildLog& log);

} // namespace mppasim::compiler
