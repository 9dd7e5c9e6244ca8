// Finds what Clang accepts but the device can't run, and reports it at the user's line.
#pragma once

#include "runtime/compiler/build_log.h"

#include <optional>
#include <vector>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace mppasim::compiler {

/// Before the device library is linked: assembly, reserved names, dynamic stack use and the like.
bool checkUserCode(const llvm::Module& module, BuildLog& log);

/// After it is linked: every function and variable in use has a definition of the right type.
bool checkReferences(const llvm::Module& module, BuildLog& log);

/// The defined functions, each after all that it calls. Empty if there is recursion.
std::optional<std::vector<llvm::Function*>> orderCalleesFirst(llvm::Module& module, BuildLog& log);

} // namespace mppasim::compiler
