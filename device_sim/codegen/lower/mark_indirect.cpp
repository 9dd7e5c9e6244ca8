// Finds the loads and stores whose addresses follow no stride: they come from memory, as in
// `y[x[i]]`, or from a hash. The profiler must not advise swapping loops for those.
//
// What was loaded before the access's own loop, such as the start of a sparse row, doesn't count.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

constexpr std::size_t mostValuesSearched = 64;

/// Whether a value that a loop carries only has something added to it.
bool isInduction(const PHINode& phi, const Loop& loop) {
  const auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  return next && is_contained(next->operand_values(), &phi) &&
         is_contained<unsigned>({Instruction::Add, Instruction::Sub, Instruction::GetElementPtr},
                                next->getOpcode());
}

bool isIndirect(const Instruction& access, const LoopInfo& loops) {
  const Loop* loop = loops.getLoopFor(access.getParent());
  SmallSetVector<const Value*, 16> sources;
  sources.insert(getLoadStorePointerOperand(&access));
  for (std::size_t next = 0; next < std::min(sources.size(), mostValuesSearched); ++next) {
    const auto* source = dyn_cast<Instruction>(sources[next]);
    if (!source || (loop && !loop->contains(source)))
      continue;
    if (const auto* load = dyn_cast<LoadInst>(source)) {
      // A field of a struct of parameters is the same for all.
      if (isa<Instruction>(load->getPointerOperand()->stripInBoundsConstantOffsets()))
        return true;
    } else if (source->getOpcode() == Instruction::Xor && !isa<Constant>(source->getOperand(1))) {
      return true;
    } else if (isa<PHINode>(source) && loops.isLoopHeader(source->getParent())) {
      if (!isInduction(cast<PHINode>(*source), *loops.getLoopFor(source->getParent())))
        return true;
    } else {
      sources.insert(source->value_op_begin(), source->value_op_end());
    }
  }
  return false;
}

} // namespace

void markIndirect(Function& kernel, const LoopInfo& loops) {
  for (Instruction& instruction : instructions(kernel))
    if (isa<LoadInst, StoreInst>(instruction) && isIndirect(instruction, loops))
      instruction.setMetadata(indirectMetadata, MDNode::get(kernel.getContext(), {}));
}

} // namespace mppasim::codegen
