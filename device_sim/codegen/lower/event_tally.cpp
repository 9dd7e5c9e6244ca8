#include "device_sim/codegen/lower/event_tally.h"

#include "device_sim/codegen/lower/ops.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace mppasim::codegen {

using namespace llvm;
using abi::CodeEvent;

namespace {

/// What the PE does in each cycle. The iterations of a pipelined loop are laid over each other.
std::vector<CodeEvent> eventsByCycle(const ScheduledStretch& scheduled) {
  std::vector events(scheduled.schedule.cycles, CodeEvent::DataWait);
  const auto mark = [&](Cycles from, Cycles to, CodeEvent event) {
    for (Cycles cycle = from; cycle < to && !events.empty(); ++cycle)
      if (CodeEvent& known = events[cycle % events.size()]; known != CodeEvent::Bundle)
        known = event;
  };
  for (const auto [operation, start] : zip(scheduled.code.operations, scheduled.schedule.starts)) {
    const Cycles end = start + operation.cycles;
    if (operation.kind == model::OperationKind::Branch) {
      mark(start, end, CodeEvent::Refill);
      mark(start, std::min(end, start + 1), CodeEvent::Bundle);
      continue;
    }
    mark(start, end, CodeEvent::Bundle);
    if (operation.kind == model::OperationKind::Load)
      mark(end, operation.readyAfter(start), CodeEvent::LoadWait);
  }
  return events;
}

} // namespace

EventTally::EventTally(Function& kernel) : kernel_(kernel) {
  for (Instruction& instruction : instructions(kernel))
    if (primitiveOf(instruction) == Primitive::AskPe)
      questions_.push_back(cast<CallInst>(&instruction));
}

void EventTally::noteCycles(Instruction& point, const ScheduledStretch& scheduled, Cycles end) {
  if (!isWanted())
    return;
  if (std::exchange(stretch_, &scheduled) != &scheduled)
    noted_ = 0;
  const std::vector<CodeEvent> events = eventsByCycle(scheduled);
  Counts& counts = steps_.emplace_back(&point, Counts{}).second;
  for (; noted_ < std::min<Cycles>(end, events.size()); ++noted_)
    ++counts[static_cast<unsigned>(events[noted_])];
}

void EventTally::insert(const config::Device& device) {
  if (!isWanted())
    return;
  const SmallVector<Instruction*> original = allInstructionsOf(kernel_);
  IRBuilder<> builder(original.front());
  Type* word = builder.getInt64Ty();
  std::array<AllocaInst*, abi::codeEventCount> totals{};
  for (AllocaInst*& total : totals)
    builder.CreateStore(builder.getInt64(0), total = builder.CreateAlloca(word));
  const auto add = [&](auto event, Value* count) {
    AllocaInst* total = totals[static_cast<unsigned>(event)];
    builder.CreateStore(builder.CreateAdd(builder.CreateLoad(word, total), count), total);
  };

  for (const auto& [point, counts] : steps_) {
    builder.SetInsertPoint(point);
    for (const auto [event, count] : enumerate(counts))
      if (count != 0)
        add(event, builder.getInt64(count));
  }
  for (Instruction* access : make_filter_range(original, IsaPred<LoadInst, StoreInst>)) {
    builder.SetInsertPoint(access);
    const unsigned pieces = piecesOf(*access, device);
    if (isa<LoadInst>(access))
      add(CodeEvent::Load, builder.getInt64(pieces));
    const Bytes size =
        PowerOf2Ceil(kernel_.getDataLayout().getTypeStoreSize(access->getAccessType()) / pieces);
    Value* address = builder.CreatePtrToInt(getLoadStorePointerOperand(access), word);
    add(CodeEvent::MisalignedAccess,
        builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(address, size - 1)),
                             builder.getInt64(0), builder.getInt64(pieces)));
  }
  for (CallInst* question : questions_) {
    builder.SetInsertPoint(question);
    SmallVector<Value*> operands(question->args());
    for (AllocaInst* total : totals)
      operands.push_back(builder.CreateLoad(word, total));
    question->replaceAllUsesWith(
        builder.CreateCall(FunctionType::get(word, true), question->getCalledOperand(), operands));
    question->eraseFromParent();
  }
  DominatorTree dominators(kernel_);
  PromoteMemToReg(totals, dominators);
}

} // namespace mppasim::codegen
