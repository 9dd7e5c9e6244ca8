// Every block is first scheduled alone. Where the device's compiler pipelines loops, the blocks of
// a counted loop are then scheduled once more as one stretch, which replaces them if it is faster.
#include "device_sim/codegen/lower/schedule_kernel.h"

#include "device_sim/model/spills.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// Selecting a stretch to pipeline pairs each load with each store.
constexpr std::size_t mostPipelinedInstructions = 1000;

class KernelScheduler {
public:
  KernelScheduler(Function& kernel, const CodePlan& plan, const config::Device& device)
      : plan_(plan), device_(device), liveness_(kernel, plan, RegisterLayout(device)) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel))
      scheduled_[block] = scheduleAlone(*block);
  }

  std::vector<ScheduledStretch> run() {
    for (const Loop* loop : plan_.loops().getLoopsInPreorder())
      enter(*loop);
    // Work-items that share the one PE of their unit are the iterations of a loop.
    const auto hasCall = [](const auto& entry) { return any_of(*entry.first, runsAlone); };
    if (device_.compiler.pipelinesLoops && device_.pesPerUnit == 1 && plan_.loops().empty() &&
        none_of(scheduled_, hasCall))
      pipeline(Stretch::Kind::WorkItemLoop, nullptr);

    std::vector<ScheduledStretch> stretches;
    for (auto& entry : scheduled_)
      if (!entry.second.stretch.blocks.empty())
        stretches.push_back(std::move(entry.second));
    return stretches;
  }

private:
  ScheduledStretch scheduleAlone(BasicBlock& block) const {
    ScheduledStretch result{{.blocks = {&block}}};
    result.code = selectOperations(result.stretch, plan_, liveness_, device_);
    result.registersNeeded = model::registersNeeded(result.code);
    if (spills(result.registersNeeded)) {
      result.cyclesWithoutSpills = model::scheduleBlock(result.code, device_.slots).cycles;
      result.code = model::withSpills(result.code, device_);
    }
    result.schedule = model::scheduleBlock(result.code, device_.slots);
    return result;
  }

  [[nodiscard]] bool spills(unsigned registersNeeded) const {
    return device_.registers.spilledOf(registersNeeded) != 0;
  }

  void enter(const Loop& loop) {
    Cycles cycles =
        divideCeil(plan_.countersOf(loop).size(), device_.slots.alu) * device_.costs.alu;
    if (plan_.endsHardwareLoop(*loop.getLoopLatch()->getTerminator()))
      cycles += device_.costs.loopSetup;
    if (device_.compiler.pipelinesLoops && plan_.isCounted(loop))
      cycles += pipeline(Stretch::Kind::PipelinedLoop, &loop);
    scheduled_[loop.getLoopPreheader()].loopEntry = cycles;
  }

  /// Of the loop, or else of the whole kernel. Gives how much longer the first iteration takes.
  Cycles pipeline(Stretch::Kind kind, const Loop* loop) {
    Stretch stretch{kind};
    std::size_t instructions = 0;
    for (const auto& entry : scheduled_)
      if (!loop || loop->contains(entry.first)) {
        stretch.blocks.push_back(entry.first);
        instructions += entry.first->size();
      }
    if (instructions > mostPipelinedInstructions)
      return 0;

    // The pipeline runs both sides of every branch, where a branch is taken to run each half the
    // time.
    Cycles halfCycles = 0;
    for (BasicBlock* block : stretch.blocks)
      halfCycles += scheduled_[block].schedule.cycles *
                    (plan_.dominators().dominates(block, stretch.blocks.back()) ? 2 : 1);
    model::Block code = selectOperations(stretch, plan_, liveness_, device_);
    const unsigned registersNeeded = model::registersNeeded(code);
    std::optional<model::Schedule> schedule;
    if (!spills(registersNeeded))
      schedule = model::pipelineLoop(code, device_, divideCeil(halfCycles, 2));
    if (!schedule)
      return 0;

    const Cycles fill = std::max(schedule->span, schedule->cycles) - schedule->cycles;
    for (BasicBlock* block : stretch.blocks)
      scheduled_[block] = {};
    BasicBlock* first = stretch.blocks.front();
    scheduled_[first] = {std::move(stretch), std::move(code), std::move(*schedule),
                         registersNeeded};
    return fill;
  }

  const CodePlan& plan_;
  const config::Device& device_;
  Liveness liveness_;
  MapVector<BasicBlock*, ScheduledStretch> scheduled_; ///< By first block, in reverse post-order.
};

} // namespace

std::vector<ScheduledStretch> scheduleKernel(Function& kernel, const CodePlan& plan,
                                             const config::Device& device) {
  return KernelScheduler(kernel, plan, device).run();
}

} // namespace mppasim::codegen
