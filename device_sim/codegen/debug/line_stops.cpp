// Makes breakpoints and steps stay on one work-item, at no cost to the others.
//
// All work-items run the same code, and a debugger would need a trap for each of them to test a
// condition. But it puts a line's breakpoint on that line's first instruction. So each line gets a
// first instruction that only the work-item *in focus* executes:
//
//     for (turn = atLine(); turn != Pass; turn = afterStop())
//       turn == Show ? nothing : mppasim_arrive();   // the line starts here
//
// In both calls the work-item may be paused, so that the others catch up, or because the focus has
// moved (see exec/group_debugger.cpp).
#include "device_sim/codegen/debug/debugging.h"

#include <llvm/IR/CFG.h>

#include <set>

namespace mppasim::codegen {

using namespace llvm;

namespace {

// tools/gdb/mppasim-gdb.py sets its breakpoints on these.
constexpr const char* startName = "mppasim_work_item";
constexpr const char* arrivalName = "mppasim_arrive";

bool hasLine(const Instruction& instruction) {
  return !isa<PHINode>(instruction) && instruction.getDebugLoc() &&
         instruction.getDebugLoc().getLine() != 0;
}

/// A debugger sets a breakpoint once for each of these.
using Place = std::tuple<unsigned, const DIScope*, const DILocation*>;

Place placeOf(const Instruction& instruction) {
  const DILocation& location = *instruction.getDebugLoc();
  return {location.getLine(), location.getScope(), location.getInlinedAt()};
}

Place lastPlaceIn(const BasicBlock& block) {
  const auto last = find_if(reverse(block), hasLine);
  return last == block.rend() ? Place() : placeOf(*last);
}

std::vector<Instruction*> findLineStarts(Function& kernel) {
  std::vector<Instruction*> starts;
  std::set<Place> seen;
  for (BasicBlock& block : kernel) {
    auto before = to_vector(map_range(predecessors(&block), [](const BasicBlock* predecessor) {
      return lastPlaceIn(*predecessor);
    }));
    for (Instruction& instruction : make_filter_range(block, hasLine)) {
      const Place place = placeOf(instruction);
      if (seen.insert(place).second || count(before, place) != std::ssize(before))
        starts.push_back(&instruction);
      before = {place};
    }
  }
  return starts;
}

class LineStops {
public:
  explicit LineStops(HostBuilder& builder)
      : b_(builder), unread_(builder.newVariable(builder.getInt32Ty())) {}

  void addBefore(Instruction& start) {
    const DILocation& line = *start.getDebugLoc();
    BasicBlock* head = start.getParent();
    BasicBlock* rest = head->splitBasicBlock(&start);
    const auto newBlock = [&] {
      return BasicBlock::Create(b_.getContext(), "", head->getParent(), rest);
    };
    BasicBlock* choose = newBlock();
    BasicBlock* show = newBlock();
    BasicBlock* arrive = newBlock();
    BasicBlock* stopped = newBlock();

    head->getTerminator()->eraseFromParent();
    b_.SetInsertPoint(head);
    b_.SetCurrentDebugLocation(justBefore(line));
    Value* first =
        b_.callBack(offsetof(Callbacks, atLine), b_.getInt32Ty(), b_.getInt32(line.getLine()));
    b_.CreateCondBr(is(first, LineTurn::Pass), rest, choose);
    b_.SetInsertPoint(choose);
    PHINode* turn = b_.CreatePHI(b_.getInt32Ty(), 2);
    b_.CreateCondBr(is(turn, LineTurn::Show), show, arrive);

    b_.SetCurrentDebugLocation(&line);
    for (BasicBlock* block : {show, arrive}) {
      b_.SetInsertPoint(block);
      if (block == arrive)
        b_.CreateCall(head->getModule()->getOrInsertFunction(arrivalName, b_.getVoidTy()));
      b_.CreateStore(b_.getInt32(0), unread_, /*isVolatile=*/true);
      b_.CreateBr(stopped);
    }
    b_.SetInsertPoint(stopped);
    Value* next = b_.callBack(offsetof(Callbacks, afterStop), b_.getInt32Ty(), {});
    b_.CreateCondBr(is(next, LineTurn::Pass), rest, choose);
    turn->addIncoming(first, head);
    turn->addIncoming(next, stopped);
  }

private:
  Value* is(Value* turn, LineTurn wanted) {
    return b_.CreateICmpEQ(turn, b_.getInt32(static_cast<unsigned>(wanted)));
  }

  /// A place without a line. A breakpoint on an inlined function is on its first instruction too,
  /// so at its start this lies in the caller.
  DILocation* justBefore(const DILocation& line) {
    const DILocation* place = &line;
    while (place->getInlinedAt() != nullptr && enteredCalls_.insert(place->getInlinedAt()).second)
      place = place->getInlinedAt();
    return DILocation::get(b_.getContext(), 0, 0, place->getScope(), place->getInlinedAt());
  }

  HostBuilder& b_;
  AllocaInst* unread_; ///< A store to it is an instruction that does nothing.
  SmallPtrSet<const DILocation*, 16> enteredCalls_;
};

} // namespace

void addLineStops(HostBuilder& builder, Function& kernel) {
  const IRBuilderBase::InsertPointGuard guard(builder);
  for (Instruction* mark : allInstructionsOf(kernel))
    if (opOf(*mark) == Op::Serve && builder.siteOf(*cast<CallInst>(mark)).kind == SiteKind::Check)
      mark->eraseFromParent();
  LineStops stops(builder);
  for (Instruction* start : findLineStarts(kernel))
    stops.addBefore(*start);
}

void addDebuggerSymbols(Function& entry) {
  GlobalAlias::create(startName, &entry);
  if (Function* arrival = entry.getParent()->getFunction(arrivalName))
    ReturnInst::Create(entry.getContext(), BasicBlock::Create(entry.getContext(), "", arrival));
}

} // namespace mppasim::codegen
