// Restores the control flow that the source has.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace mppasim::compiler {

/// Clang leaves a scope through one shared block, which ends its variables' lifetimes and then
/// switches on a number that each `break`, `continue` or `return` has stored. That would cost
/// cycles, and make uniform loops look divergent. This sends each exit straight to its target and
/// copies nothing but lifetime markers. It must run while variables are still in memory.
void straightenScopeExits(llvm::Function& function);

} // namespace mppasim::compiler
