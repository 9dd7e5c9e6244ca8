// Reaches a work-item's CheckState from generated code.
#pragma once

#include "device_sim/abi/check_state.h"
#include "device_sim/codegen/host_builder.h"

namespace mppasim::codegen {

inline llvm::Value* checkField(HostBuilder& b, std::size_t offset) {
  return b.CreatePtrAdd(b.fixedField(b.getPtrTy(), offsetof(WaveState, check)), b.getInt64(offset));
}

/// Calls the member at `offset`, with the wave before the other arguments.
inline llvm::CallInst* callCheck(HostBuilder& b, std::size_t offset, llvm::Type* result,
                                 llvm::ArrayRef<llvm::Value*> arguments) {
  return b.callWithState(b.CreateLoad(b.getPtrTy(), checkField(b, offset)), result, arguments);
}

} // namespace mppasim::codegen
