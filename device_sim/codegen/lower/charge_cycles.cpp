// Charges, once and before the run, the cycles that each stretch of code takes on a PE.
//
// The length of its schedule goes into an Op::Charge at its end. Stalls on memory are not known
// here: the engines add them. An instruction that reads the clock, such as a barrier, needs the
// cycles so far to have been charged, so the charge is split there, and its total stays the same.
#include "device_sim/codegen/lower/event_tally.h"
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"
#include "device_sim/codegen/lower/schedule_kernel.h"

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// Whether what the instruction costs depends on the time at which it runs.
bool readsTheClock(const Instruction& instruction, const KernelLayout& layout) {
  if (const Value* pointer = getLoadStorePointerOperand(&instruction)) {
    const unsigned space = pointer->getType()->getPointerAddressSpace();
    return space != PrivateSpace &&
           (layout.timesAccesses || (layout.hasPrefetches && space != LocalSpace));
  }
  return is_contained({Effect::Timed, Effect::Collective}, effectOf(instruction));
}

/// Walks along a schedule in the order of the instructions.
class ScheduleProgress {
public:
  explicit ScheduleProgress(const ScheduledStretch& scheduled) : scheduled_(scheduled) {}

  /// The cycles up to the end of the next instruction and of all before it.
  Cycles advance() {
    const std::vector<model::Operation>& operations = scheduled_.code.operations;
    const model::Schedule& schedule = scheduled_.schedule;
    for (; next_ < operations.size() && operations[next_].origin <= instruction_; ++next_)
      if (operations[next_].cycles != 0)
        end_ = std::max(end_, schedule.starts[next_] + operations[next_].cycles);
    ++instruction_;
    // An iteration of a pipelined loop lasts longer than it is charged for.
    return schedule.span > schedule.cycles ? end_ * schedule.cycles / schedule.span : end_;
  }

private:
  const ScheduledStretch& scheduled_;
  std::size_t next_ = 0;
  unsigned instruction_ = 0;
  Cycles end_ = 0;
};

void charge(const ScheduledStretch& scheduled, const DominatorTree& dominators,
            const config::Device& device, EventTally& tally, KernelLayout& layout) {
  const auto& blocks = scheduled.stretch.blocks;
  ScheduleProgress progress(scheduled);
  Cycles overhead = blocks.front()->isEntryBlock() ? device.latencies.groupStart : 0;
  Cycles charged = 0;
  for (BasicBlock* block : blocks) {
    const bool alwaysRuns = dominators.dominates(block, blocks.back());
    for (Instruction& instruction : *block) {
      Cycles cycles = progress.advance();
      if (isRendezvous(instruction))
        overhead += device.latencies.barrier;
      if (&instruction == blocks.back()->getTerminator())
        cycles = scheduled.schedule.cycles + scheduled.loopEntry;
      else if (!alwaysRuns || !readsTheClock(instruction, layout))
        continue;
      assert(cycles + overhead >= charged && "a schedule only grows");
      if (const Cycles due = cycles + overhead - charged; due != 0) {
        IRBuilder<> builder(&instruction);
        CallInst* op = createOp(builder, Op::Charge, builder.getVoidTy(), {builder.getInt64(due)});
        if (charged == 0)
          op->setMetadata(blockMetadata,
                          MDNode::get(op->getContext(), ConstantAsMetadata::get(
                                                            builder.getInt32(layout.blockCount))));
        charged += due;
        tally.noteCycles(*op, scheduled, cycles);
      }
    }
  }
  layout.cyclesOfAllBlocks += charged;
  ++layout.blockCount;
}

} // namespace

void chargeCycles(Function& kernel, const config::Device& device, KernelLayout& layout) {
  layout.hasPrefetches = any_of(instructions(kernel), [](const Instruction& instruction) {
    return primitiveOf(instruction) == Primitive::Prefetch;
  });

  const CodePlan plan(kernel, device.compiler);
  markIndirect(kernel, plan.loops());
  EventTally tally(kernel);
  layout.asksPe = tally.isWanted();
  for (const ScheduledStretch& scheduled : scheduleKernel(kernel, plan, device)) {
    charge(scheduled, plan.dominators(), device, tally, layout);
    layout.registersNeeded = std::max(layout.registersNeeded, scheduled.registersNeeded);
  }
  for (Instruction& instruction : instructions(kernel))
    if (isa<LoadInst, StoreInst>(instruction))
      notePieces(instruction, piecesOf(instruction, device));
  tally.insert(device);
}

} // namespace mppasim::codegen
