// Instruction selection: turns device IR into the operations that a PE would run for it.
#pragma once

#include "device_sim/codegen/lower/liveness.h"
#include "device_sim/model/operations.h"

namespace mppasim::codegen {

/// Code that is scheduled as one piece.
struct Stretch {
  enum class Kind : std::uint8_t {
    Block,
    PipelinedLoop, ///< A loop's body, with selects in place of its branches.
    WorkItemLoop   ///< A whole kernel in that form, as the body of a loop over work-items.
  };

  Kind kind = Kind::Block;
  llvm::SmallVector<llvm::BasicBlock*, 1> blocks; ///< Each after its predecessors.
};

/// An operation's `origin` is the index of its instruction, counted through all the blocks.
model::Block selectOperations(const Stretch& stretch, const CodePlan& plan,
                              const Liveness& liveness, const config::Device& device);

/// How many separate accesses a PE makes for a load or store.
unsigned piecesOf(const llvm::Instruction& access, const config::Device& device);

} // namespace mppasim::codegen
