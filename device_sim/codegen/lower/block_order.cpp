// Orders a kernel's blocks so that work-items which take different paths come together again early.
//
// The lockstep engine always runs the first block in this order at which any lane waits. That
// decides which work-items take part in a sub-group function: those that come to it in the same
// iteration of every loop around it. Work-items that run apart, on fibers, must find the same
// partners. So they stop at each meeting, and also *rejoin* at the end of each iteration of a loop
// that has one. Every stop is ranked by the order, and the scheduler lets the lowest go on first.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// A depth-first topological order. A loop's header comes right after its preheader.
class BlockOrder {
public:
  explicit BlockOrder(Function& kernel) : dominators_(kernel), loops_(dominators_) {
    for (BasicBlock& block : kernel)
      if (any_of(block, [](const Instruction& i) { return opOf(i) == Op::Barrier; }))
        for ([[maybe_unused]] BasicBlock* before : inverse_depth_first_ext(&block, beforeBarrier_))
          ;
    place(&kernel.getEntryBlock());
    placeReadyBlocks(nullptr);
    assert(order_.size() == kernel.size() && "every block is reachable, and every loop natural");
  }

  std::vector<BasicBlock*> take() { return std::move(order_); }

private:
  void placeReadyBlocks(const Loop* loop) {
    while (!ready_[loop].empty()) {
      BasicBlock* block = ready_[loop].pop_back_val();
      place(block);
      if (loops_.isLoopHeader(block))
        placeReadyBlocks(loops_.getLoopFor(block));
    }
  }

  void place(BasicBlock* block) {
    order_.push_back(block);
    // Lanes that return early go first, so that they are done when the others reach a barrier.
    SmallVector<BasicBlock*, 2> targets(reverse(successors(block)));
    if (targets.size() == 2 && !beforeBarrier_.contains(targets[0]) &&
        beforeBarrier_.contains(targets[1]))
      std::swap(targets[0], targets[1]);

    for (BasicBlock* target : targets) {
      const Loop* loop = loops_.getLoopFor(target);
      if (!loops_.isLoopHeader(target)) {
        if (++edgesSeen_[target] == pred_size(target))
          ready_[loop].push_back(target);
      } else if (!loop->contains(block)) {
        ready_[loop->getParentLoop()].push_back(target);
      }
    }
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  df_iterator_default_set<BasicBlock*> beforeBarrier_;
  DenseMap<const BasicBlock*, unsigned> edgesSeen_;
  std::map<const Loop*, SmallVector<BasicBlock*>> ready_;
  std::vector<BasicBlock*> order_;
};

} // namespace

std::vector<BasicBlock*> orderBlocks(Function& kernel) { return BlockOrder(kernel).take(); }

void orderMeetings(Function& kernel, KernelLayout& layout) {
  EliminateUnreachableBlocks(kernel);
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  const auto hasMeeting = [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& i) { return opOf(i) == Op::Meet; });
  };
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (none_of(loop->blocks(), hasMeeting))
      continue;
    Instruction& backEdge = *loop->getLoopLatch()->getTerminator();
    IRBuilder<> builder(&backEdge);
    createOp(builder, Op::Meet, builder.getInt64Ty(),
             {addSite(layout, {.kind = SiteKind::Rejoin}, backEdge), builder.getInt32(0),
              builder.getFalse()});
  }

  unsigned rank = 0;
  for (const BasicBlock* block : orderBlocks(kernel))
    for (const Instruction& stop : *block)
      if (const std::optional<Op> op = opOf(stop); op == Op::Meet || op == Op::Yield)
        layout.sites[constantOperand(cast<CallInst>(stop), 0)].rank = rank++;
}

} // namespace mppasim::codegen
