// A call overwrites all vector registers, and nearly every loop has some that it hardly ever makes.
// LLVM's register allocator then tends to keep a sum on the stack throughout, so that each
// iteration waits for a store and a load. This saves and restores what a loop carries in the rare
// blocks themselves. No such value is then live across a call, and the allocator has no reason to
// spill it.
#include "device_sim/codegen/lockstep/rare_calls.h"

#include "device_sim/codegen/lockstep/live_blocks.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// A block is rare if the loop is expected to go round so many times for each visit to it.
constexpr std::uint64_t rarity = 64;
/// A loop with more values times rare blocks is too long to wait for its spills, and would only
/// take longer to compile.
constexpr std::size_t mostSaves = 64;

bool callsEngine(const BasicBlock& block) {
  return any_of(block, [](const Instruction& instruction) {
    return isa<CallInst>(instruction) && cast<CallInst>(instruction).isIndirectCall();
  });
}

void saveAround(ArrayRef<BasicBlock*> rare, Instruction& value) {
  const auto live = blocksEnteredBy(value);
  const SmallVector<Use*> uses(make_pointer_range(value.uses()));
  IRBuilder<> builder(&value.getFunction()->front().front());
  AllocaInst* slot = builder.CreateAlloca(value.getType());

  SSAUpdater updater;
  updater.Initialize(value.getType(), value.getName());
  updater.AddAvailableValue(value.getParent(), &value);
  const auto crossed =
      to_vector(make_filter_range(rare, [&](BasicBlock* block) { return live.contains(block); }));
  for (BasicBlock* block : crossed) {
    builder.SetInsertPoint(block->getTerminator());
    updater.AddAvailableValue(block, builder.CreateLoad(value.getType(), slot));
  }
  for (BasicBlock* block : crossed) {
    Value* latest = updater.GetValueInMiddleOfBlock(block);
    builder.SetInsertPoint(block->getFirstInsertionPt());
    builder.CreateStore(latest, slot);
  }
  for (Use* use : uses)
    if (blockOfUse(*use) != value.getParent())
      updater.RewriteUse(*use);
}

} // namespace

void spillAroundRareCalls(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const BranchProbabilityInfo probabilities(function, loops);
  const BlockFrequencyInfo frequencies(function, probabilities, loops);
  const auto visitsOf = [&](const BasicBlock* block) {
    return frequencies.getBlockFreq(block).getFrequency();
  };

  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost())
      continue;
    const auto rare = to_vector(make_filter_range(loop->blocks(), [&](const BasicBlock* block) {
      return visitsOf(block) < visitsOf(loop->getHeader()) / rarity && callsEngine(*block);
    }));
    const auto carried = to_vector(
        make_pointer_range(make_filter_range(loop->getHeader()->phis(), [](const PHINode& phi) {
          return phi.getType()->isVectorTy() && !phi.getType()->isIntOrIntVectorTy(1);
        })));
    if (carried.size() * rare.size() <= mostSaves)
      for (PHINode* phi : carried)
        saveAround(rare, *phi);
  }
}

} // namespace mppasim::codegen
