// Blocks, and the kernels that `enqueue_kernel` makes of them.
#pragma once

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace mppasim::compiler {

/// For Clang's output, which compares queues and events in a way that isn't valid IR.
void repairHandleComparisons(llvm::Module& module);

/// Gives each enqueued block a *child kernel*, whose parameters are what the block captures and
/// then its own. Calls name a child by its index among them, and no function's address is left.
void lowerBlocks(llvm::Module& module);

bool isChildKernel(const llvm::Function& function);

} // namespace mppasim::compiler
