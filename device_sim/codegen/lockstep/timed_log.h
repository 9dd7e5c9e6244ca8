// Emits the entries of `abi::TimedLog`, which exec/access_replay.h explains.
#pragma once

#include "device_sim/codegen/host_builder.h"

namespace mppasim::codegen {

/// The fields of an `abi::TimedAccess`. Without `lanes`, it is the end of a phase.
struct TimedEntry {
  llvm::Value* cycles;
  llvm::Value* lanes = nullptr;
  llvm::Value* site = nullptr;
  llvm::Value* region = nullptr;
  llvm::Value* pagedAt = nullptr;
  llvm::Value* offsets = nullptr;
  std::uint32_t spread = 0;
};

void appendToLog(HostBuilder& builder, const TimedEntry& entry);
/// Has the engine empty the log, which the code must do before it returns.
void flushLog(HostBuilder& builder);

} // namespace mppasim::codegen
