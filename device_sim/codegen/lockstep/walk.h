// Finds the loops in which each lane walks memory of its own.
#pragma once

#include "device_sim/codegen/host_builder.h"
#include "device_sim/codegen/lockstep/uniformity.h"

namespace mppasim::codegen {

/// A loop of one block that does little but access global memory at constant steps, with its lanes
/// far apart.
struct Walk {
  /// Fewer iterations than these don't repay the work of counting them.
  static constexpr std::uint64_t fewestIterations = 32;

  llvm::BasicBlock* loop = nullptr;
  /// What an iteration adds to each of the loop's values that grow evenly or not at all. That of an
  /// extension holds only until its operand wraps.
  llvm::DenseMap<const llvm::Value*, std::int64_t> steps;
  /// The loop goes on at least until `counter` has reached `bound`.
  llvm::Value* counter = nullptr;
  llvm::Value* bound = nullptr;
  llvm::SmallVector<llvm::CallInst*> accesses;
  llvm::CallInst* scattered = nullptr;       ///< One of them whose lanes may lie far apart.
  llvm::SmallVector<llvm::PHINode*> carried; ///< The phis without a step, such as sums.

  /// A lane on its own would wait for each iteration's carried values.
  [[nodiscard]] unsigned lanesAtOnce() const { return carried.empty() ? 1 : 4; }
  [[nodiscard]] bool stores() const {
    return llvm::any_of(accesses, [](const auto* access) { return opOf(*access) == Op::Store; });
  }
  [[nodiscard]] std::optional<std::int64_t> stepOf(const llvm::Value* value) const;
};

std::optional<Walk> findWalk(llvm::BasicBlock& block, const UniformityAnalysis& analysis,
                             const HostBuilder& builder);

} // namespace mppasim::codegen
