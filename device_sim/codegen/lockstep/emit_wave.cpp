// Emits a wave's control flow. Each block has a mask of the lanes that wait at it, and its phis
// are variables that the incoming edges assign; the optimiser turns both into SSA values.
#include "device_sim/codegen/emit.h"
#include "device_sim/codegen/lockstep/emit_walk.h"
#include "device_sim/codegen/lockstep/schedule.h"
#include "device_sim/codegen/lockstep/wave_access.h"
#include "device_sim/codegen/lockstep/wave_turns.h"
#include "device_sim/codegen/lockstep/widen.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// A wave may skip a block, but then it also skips those that use the block's values. Only the
/// host's CFG doesn't show that, so the paths around the block are given poison.
void restoreDominance(Function& function) {
  EliminateUnreachableBlocks(function);
  const DominatorTree dominators(function);
  for (Instruction* value : to_vector(make_pointer_range(instructions(function)))) {
    SmallVector<Use*> strays;
    BasicBlock* above = value->getParent();
    for (Use& use : value->uses()) {
      BasicBlock* block = cast<Instruction>(use.getUser())->getParent();
      if (block == value->getParent() || dominators.dominates(value, use))
        continue;
      strays.push_back(&use);
      above = dominators.findNearestCommonDominator(above, block);
    }
    if (strays.empty())
      continue;
    SSAUpdater updater;
    updater.Initialize(value->getType(), value->getName());
    updater.AddAvailableValue(above, PoisonValue::get(value->getType()));
    updater.AddAvailableValue(value->getParent(), value);
    for (Use* use : strays)
      updater.RewriteUse(*use);
  }
}

class WaveEmitter {
public:
  WaveEmitter(HostBuilder& builder, Function& kernel, const WaveMapping& shape,
              const HostFeatures& host)
      : b_(builder), shapes_(shape, builder.layout()), schedule_(kernel, shapes_),
        values_(builder, shapes_),
        live_(shape.lastWaveIsShort ? b_.fixedField(b_.getInt32Ty(), offsetof(StrandState, live))
                                    : b_.getInt32(shape.lanes)),
        clock_(builder, values_, live_), context_{builder, values_, clock_, shape, host} {}

  void emit() {
    for (const BasicBlock* block : schedule_.blocks())
      declare(*block);
    if (context_.shape.runsGroups && !context_.shape.wholeGroup)
      turns_.emplace(b_, clock_);
    if (context_.shape.runsGroups) {
      group_ = b_.newVariable(b_.getInt64Ty());
      b_.CreateStore(b_.CreateLoad(b_.getInt64Ty(), b_.field(offsetof(StrandState, groupId))),
                     group_);
    }
    b_.CreateBr(stops_.front().body);

    for (const auto [position, block] : enumerate(schedule_.blocks())) {
      emitGuard(position);
      emitBody(position, *block);
    }
    restoreDominance(b_.entry());
    if (turns_) {
      turns_->connect(stops_.front().body, variablesOfStops());
      emitNextGroup(turns_->startOfGroup());
    }
  }

  [[nodiscard]] bool hasWalks() const { return hasWalks_; }

private:
  using Position = Schedule::Position;

  struct PhiVariables {
    AllocaInst* first = nullptr;
    AllocaInst* stepsHold = nullptr;
    SmallVector<AllocaInst*, 4> parts;
  };

  /// A block, as a place where lanes stop until it has its turn.
  struct Stop {
    BasicBlock* guard; ///< Enters the body if any lane waits here, and otherwise moves on.
    BasicBlock* body;
    AllocaInst* mask;
    SmallVector<PhiVariables> phis;
  };

  void declare(const BasicBlock& block) {
    Stop stop{b_.newBlock("guard"), b_.newBlock(block.getName()), b_.newVariable(b_.getInt32Ty())};
    for (const PHINode& phi : block.phis()) {
      const VectorShape shape = shapes_.of(&phi);
      PhiVariables& variables = stop.phis.emplace_back();
      if (shape.hasSteps())
        variables.first = b_.newVariable(phi.getType());
      if (!shape.exact)
        variables.stepsHold = b_.newVariable(b_.getInt1Ty());
      if (!shape.hasSteps() || !shape.exact)
        for (Type* scalar : scalarsOf(phi.getType()))
          variables.parts.push_back(b_.newVariable(laneVectorOf(scalar)));
    }
    stops_.push_back(std::move(stop));
  }

  static void forEachVariable(const Stop& stop, function_ref<void(AllocaInst*)> visit) {
    visit(stop.mask);
    for (const PhiVariables& variables : stop.phis) {
      for (AllocaInst* variable : {variables.first, variables.stepsHold})
        if (variable)
          visit(variable);
      for_each(variables.parts, visit);
    }
  }

  [[nodiscard]] std::vector<AllocaInst*> variablesOfStops() const {
    std::vector<AllocaInst*> all;
    for (const Stop& stop : stops_)
      forEachVariable(stop, [&](AllocaInst* variable) { all.push_back(variable); });
    return all;
  }

  /// Besides emptying the mask, this keeps old values from staying live around loops.
  void clear(const Stop& stop) {
    forEachVariable(stop, [&](AllocaInst* variable) {
      b_.CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable);
    });
  }

  void emitGuard(Position position) {
    const Stop& stop = stops_[position];
    const Schedule::Positions& others = schedule_.waitingDuring(position);
    b_.SetInsertPoint(stop.guard);
    if (others.empty()) {
      b_.CreateBr(stop.body);
      return;
    }
    BasicBlock* skip = b_.newBlock("skip");
    b_.CreateCondBr(b_.CreateIsNotNull(b_.read(stop.mask)), stop.body, skip);
    b_.SetInsertPoint(skip);
    clear(stop);
    b_.CreateBr(stops_[*others.begin()].guard);
  }

  void emitBody(Position position, BasicBlock& block) {
    const Stop& stop = stops_[position];
    b_.SetInsertPoint(stop.body);
    Value* mask = schedule_.waitingDuring(position).empty() ? live_ : b_.read(stop.mask);
    for (const auto [phi, variables] : zip(block.phis(), stop.phis)) {
      WaveValues::Entry entry{variables.first ? b_.read(variables.first) : nullptr,
                              variables.stepsHold ? b_.read(variables.stepsHold) : nullptr};
      for (AllocaInst* part : variables.parts)
        entry.parts.push_back(b_.read(part));
      values_.define(phi, std::move(entry));
    }
    clear(stop);

    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), std::prev(block.end())))
      emitInstruction(instruction, mask);
    if (const std::optional<Walk> walk = findWalk(block, shapes_, b_)) {
      emitWalk(*walk, mask, context_, [&](auto phis) { startTurn(stop, mask, phis); });
      hasWalks_ = true;
    }
    if (auto* branch = dyn_cast<BranchInst>(block.getTerminator()))
      emitBranch(*branch, mask);
    else
      emitReturn();
  }

  /// Sends the lanes of `mask` back to the start of their block, with these values for its phis.
  void startTurn(const Stop& stop, Value* mask, ArrayRef<WaveValues::Entry> phis) {
    b_.CreateStore(mask, stop.mask);
    for (const auto [entry, variables] : zip(phis, stop.phis)) {
      if (variables.first)
        b_.CreateStore(entry.first, variables.first);
      if (variables.stepsHold)
        b_.CreateStore(entry.stepsHold, variables.stepsHold);
      for (const auto [variable, part] : zip(variables.parts, entry.parts))
        b_.CreateStore(part, variable);
    }
    b_.CreateBr(stop.body);
  }

  void emitInstruction(Instruction& instruction, Value* mask) {
    const std::optional<Op> op = opOf(instruction);
    if (!op) {
      if (isa<FenceInst>(instruction))
        b_.Insert(instruction.clone());
      else
        widen(instruction, b_, values_, context_.host);
      return;
    }
    auto& call = cast<CallInst>(instruction);
    switch (*op) {
    case Op::Query:
    case Op::Argument:
    case Op::RegionField:
      if (group_ && isGroupId(call, 0))
        values_.define(call, {.first = b_.read(group_)});
      else
        widen(call, b_, values_, context_.host);
      break;
    case Op::Load:
    case Op::Store: emitAccess(call, mask, context_); break;
    case Op::Serve: emitServe(call, mask); break;
    case Op::Charge: clock_.charge(call.getArgOperand(0), mask); break;
    case Op::Barrier: emitBarrier(call, mask); break;
    case Op::BackEdge: b_.backEdge(call, mask, [&] { clock_.publish(); }); break;
    }
  }

  void emitServe(CallInst& op, Value* mask) {
    const Align align(alignof(ScratchRow));
    for (const auto [row, cell] : enumerate(drop_begin(op.args())))
      b_.CreateAlignedStore(values_.lanes(cell), b_.scratchRow(row), align);
    clock_.publish();
    b_.callBack(offsetof(Callbacks, serve), b_.getVoidTy(), {op.getArgOperand(0), mask});
    Value* results = b_.CreateAlignedLoad(laneVectorOf(op.getType()), b_.scratchRow(0), align);
    values_.define(op, {.parts = {results}});
  }

  void emitBarrier(CallInst& op, Value* mask) {
    Value* flags = op.getArgOperand(1);
    Value* fences = values_.isUniform(flags)
                        ? values_.first(flags)
                        : b_.CreateExtractElement(values_.lanes(flags), values_.lowestLane(mask));
    const auto callEngine = [&] {
      b_.callBack(offsetof(Callbacks, barrier), b_.getVoidTy(),
                  {op.getArgOperand(0), mask, fences});
    };
    // Code that runs whole groups needs the engine only to flush pages or to report divergence.
    Value* isTrivial = b_.getFalse();
    if (group_)
      isTrivial = b_.CreateAnd(b_.CreateIsNull(b_.CreateAnd(fences, globalFence)),
                               b_.CreateICmpEQ(mask, live_));
    if (turns_) {
      b_.unlessLikely(isTrivial, callEngine);
      turns_->pause(constantOperand(op, 0));
    } else {
      clock_.endPhase(isTrivial, callEngine);
    }
  }

  void emitReturn() {
    if (turns_) {
      turns_->end();
    } else if (group_) {
      clock_.endRound(b_.getTrue());
      emitNextGroup(stops_.front().body);
    } else {
      clock_.publish();
      b_.CreateRetVoid();
    }
  }

  void emitNextGroup(BasicBlock* start) {
    Value* next = b_.CreateAdd(b_.read(group_), b_.getInt64(1));
    b_.CreateStore(next, group_);
    b_.CreateStore(next, b_.field(offsetof(StrandState, groupId)));
    BasicBlock* done = b_.newBlock("done");
    b_.branchLikely(
        b_.CreateICmpULT(next, b_.fixedField(b_.getInt64Ty(), offsetof(StrandState, groupEnd))),
        start, done);
    b_.SetInsertPoint(done);
    b_.CreateRetVoid();
  }

  void emitBranch(BranchInst& branch, Value* mask) {
    BasicBlock& from = *branch.getParent();
    Schedule::Positions candidates = schedule_.waitingDuring(schedule_.positionOf(&from));

    if (diverges(from, shapes_)) {
      Value* taken = b_.CreateAnd(values_.toMask(values_.lanes(branch.getCondition())), mask);
      candidates.insert(sendLanes(from, *branch.getSuccessor(0), taken));
      candidates.insert(sendLanes(from, *branch.getSuccessor(1), b_.CreateXor(mask, taken)));
      b_.CreateBr(stops_[*candidates.begin()].guard);
      return;
    }

    const auto goTo = [&](BasicBlock& to) {
      const Position target = sendLanes(from, to, mask);
      const bool isNext = candidates.empty() || target <= *candidates.begin();
      b_.CreateBr(isNext ? stops_[target].body : stops_[*candidates.begin()].guard);
    };
    if (branch.isUnconditional() || branch.getSuccessor(0) == branch.getSuccessor(1)) {
      goTo(*branch.getSuccessor(0));
      return;
    }
    const std::array edges{b_.newBlock(), b_.newBlock()};
    b_.CreateCondBr(values_.first(branch.getCondition()), edges[0], edges[1]);
    for (const auto [i, edge] : enumerate(edges)) {
      b_.SetInsertPoint(edge);
      goTo(*branch.getSuccessor(i));
    }
  }

  /// Makes the lanes of `mask` wait at `to`, with their values for its phis.
  Position sendLanes(BasicBlock& from, BasicBlock& to, Value* mask) {
    const Position target = schedule_.positionOf(&to);
    const Stop& stop = stops_[target];
    const bool joinsOthers = schedule_.waitingDuring(schedule_.positionOf(&from)).contains(target);
    b_.CreateStore(joinsOthers ? b_.CreateOr(b_.read(stop.mask), mask) : mask, stop.mask);

    for (const auto [phi, variables] : zip(to.phis(), stop.phis)) {
      Value* incoming = phi.getIncomingValueForBlock(&from);
      if (variables.first)
        b_.CreateStore(values_.first(incoming), variables.first);
      if (variables.stepsHold)
        b_.CreateStore(values_.stepsHold(incoming), variables.stepsHold);
      if (variables.parts.empty())
        continue;
      for (const auto [part, variable] : zip(values_.parts(incoming), variables.parts))
        b_.CreateStore(joinsOthers
                           ? b_.CreateSelect(values_.toConditions(mask), part, b_.read(variable))
                           : part,
                       variable);
    }
    return target;
  }

  HostBuilder& b_;
  Shapes shapes_;
  Schedule schedule_;
  WaveValues values_;
  Value* live_;
  WaveClock clock_;
  WaveContext context_;
  std::optional<WaveTurns> turns_;
  std::vector<Stop> stops_;
  bool hasWalks_ = false;
  AllocaInst* group_ = nullptr; ///< The group's x index, if the code runs a row of groups.
};

} // namespace

bool emitWave(HostBuilder& builder, Function& kernel, const WaveMapping& shape,
              const HostFeatures& host) {
  // Removing a dead branch leaves its blocks behind, and the schedule would wait for them.
  EliminateUnreachableBlocks(kernel);
  WaveEmitter emitter(builder, kernel, shape, host);
  emitter.emit();
  return emitter.hasWalks();
}

} // namespace mppasim::codegen
