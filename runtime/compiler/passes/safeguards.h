// Keeps a faulty kernel's behaviour defined, and its faults visible, through optimisation.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace mppasim::compiler {

/// Gives each scalar variable an arbitrary but fixed first value. LLVM would otherwise delete the
/// code that branches on it or stores through it.
void freezeUninitializedVariables(llvm::Function& function);

/// LLVM would otherwise delete all that leads there.
void returnInsteadOfUnreachable(llvm::Function& function);

/// Hides the offset of each access that is plainly outside its variable. LLVM would otherwise drop
/// the access, and the device could not report it.
void hideWildOffsets(llvm::Function& function);

/// The last step: shows those offsets again, turns unreachable code into a return, takes away the
/// freedom to compute floating point differently on each engine, and gives every access a line.
void sealKernel(llvm::Function& kernel);

} // namespace mppasim::compiler
