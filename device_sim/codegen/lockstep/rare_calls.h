// Keeps the vectors of inner loops in registers, though those loops may call the engine.
#pragma once

namespace llvm {
class Function;
}

namespace mppasim::codegen {

/// For optimised host code. Only LLVM's back end may come after it.
void spillAroundRareCalls(llvm::Function& function);

} // namespace mppasim::codegen
