// The local memory through which work-group functions pass their values.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace mppasim::compiler {

/// Gives each kernel that asks for scratch memory one `__local` variable, as large as its largest
/// request. All calls must have been inlined.
void allocateGroupScratch(llvm::Module& module);

} // namespace mppasim::compiler
