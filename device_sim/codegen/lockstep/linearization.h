// The order in which a wave runs a kernel's blocks. linearization.cpp explains it.
#pragma once

#include "device_sim/codegen/lockstep/uniformity.h"

#include <set>
#include <vector>

namespace mppasim::codegen {

class Linearization {
public:
  using Position = unsigned;
  using Positions = std::set<Position>;

  /// Also solves `analysis`.
  Linearization(llvm::Function& kernel, UniformityAnalysis& analysis);

  [[nodiscard]] const std::vector<llvm::BasicBlock*>& blocks() const { return blocks_; }
  [[nodiscard]] Position positionOf(const llvm::BasicBlock* block) const {
    return positions_.lookup(block);
  }
  /// The other blocks at which lanes may be waiting while this one runs.
  [[nodiscard]] const Positions& frontierOf(Position block) const { return frontiers_[block]; }

private:
  bool sweep(UniformityAnalysis& analysis);
  /// Passes control to the lowest of `candidates`. Gives whether its frontier grew.
  bool handOver(const Positions& candidates);

  std::vector<llvm::BasicBlock*> blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, Position> positions_;
  std::vector<Positions> frontiers_;
};

/// Whether lanes may diverge at the end of the block.
bool diverges(const llvm::BasicBlock& block, const UniformityAnalysis& analysis);

} // namespace mppasim::codegen
