// Partial linearisation decides how a wave follows branches on which its lanes disagree.
//
// Blocks are numbered so that all edges but back edges go forward and each loop is contiguous. At a
// divergent branch the lanes of each side are left waiting at its target, and the wave always goes
// on with the lowest block at which any lane waits. So lanes reconverge as early as they can.
//
// The *frontier* of a block is the set of other blocks at which lanes may wait while it runs. A
// block with an empty frontier runs with all lanes and needs no mask, and a uniform branch stays a
// branch. A phi varies if lanes can arrive at it while others wait there.
//
// Frontiers depend on which branches diverge, and the reverse. Both only ever grow, so sweeps over
// the blocks solve them together.
#include "device_sim/codegen/lockstep/linearization.h"

#include "device_sim/codegen/lower/lower.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace mppasim::codegen {

using namespace llvm;

bool diverges(const BasicBlock& block, const UniformityAnalysis& analysis) {
  const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  return branch && branch->isConditional() && branch->getSuccessor(0) != branch->getSuccessor(1) &&
         !analysis.isUniform(branch->getCondition());
}

Linearization::Linearization(Function& kernel, UniformityAnalysis& analysis)
    : blocks_(orderBlocks(kernel)), frontiers_(blocks_.size()) {
  for (const auto [position, block] : enumerate(blocks_))
    positions_[block] = position;
  while (sweep(analysis))
    ;
  assert(frontiers_.front().empty() && "the wave starts with all its lanes");
}

bool Linearization::sweep(UniformityAnalysis& analysis) {
  bool changed = false;
  for (const auto [position, block] : enumerate(blocks_)) {
    for (const Instruction& instruction : *block)
      changed |= analysis.update(instruction);

    const Positions waiting = frontiers_[position];
    if (!waiting.empty())
      changed |= handOver(waiting); // For when the block has no lanes and is skipped.

    Positions candidates = waiting;
    for (const BasicBlock* target : successors(block)) {
      // Lanes that join others which came another way, or in another iteration, bring other values.
      if (waiting.contains(positionOf(target)))
        for (const PHINode& phi : target->phis())
          changed |= analysis.makeVarying(phi);
      candidates.insert(positionOf(target));
      if (!diverges(*block, analysis))
        changed |= handOver(std::exchange(candidates, waiting));
    }
    if (diverges(*block, analysis))
      changed |= handOver(candidates);
  }
  return changed;
}

bool Linearization::handOver(const Positions& candidates) {
  Positions& waiting = frontiers_[*candidates.begin()];
  const std::size_t before = waiting.size();
  waiting.insert(std::next(candidates.begin()), candidates.end());
  return waiting.size() != before;
}

} // namespace mppasim::codegen
