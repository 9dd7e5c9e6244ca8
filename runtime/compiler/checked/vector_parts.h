// Makes an access to some of a vector's elements touch only those.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace mppasim::compiler {

/// For `p->x = 1`, Clang loads the whole vector and stores it again, and for `p->x` it loads all of
/// it. A checker would see reads and writes that the source doesn't have. This must run on Clang's
/// own output, and leaves private variables alone.
void narrowVectorAccesses(llvm::Function& function);

} // namespace mppasim::compiler
