// The vectoriser's driver. It emits the kernel's blocks in the order of their `Linearization`, and
// hands arithmetic to widen.cpp and accesses to wave_access.cpp.
//
// Each block gets a variable with the mask of the lanes that wait at it, and variables for its
// phis. An edge adds its lanes to the mask and blends their values into the phis. Control then
// passes to the guard of the lowest block in the frontier, which enters the block if its mask isn't
// empty and else tries the next. So no block runs without lanes. LLVM turns the variables into SSA
// values.
#include "device_sim/codegen/emit.h"
#include "device_sim/codegen/lockstep/analysis_notes.h"
#include "device_sim/codegen/lockstep/emit_walk.h"
#include "device_sim/codegen/lockstep/records.h"
#include "device_sim/codegen/lockstep/timed_log.h"
#include "device_sim/codegen/lockstep/wave_screen.h"
#include "device_sim/codegen/lockstep/wave_splits.h"
#include "device_sim/codegen/lockstep/wave_turns.h"
#include "device_sim/codegen/lockstep/widen.h"

#include <llvm/Analysis/LoopInfo.h>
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
    SmallVector<Use*> undominated;
    BasicBlock* above = value->getParent();
    for (Use& use : value->uses()) {
      BasicBlock* block = cast<Instruction>(use.getUser())->getParent();
      if (block == value->getParent() || dominators.dominates(value, use))
        continue;
      undominated.push_back(&use);
      above = dominators.findNearestCommonDominator(above, block);
    }
    if (undominated.empty())
      continue;
    SSAUpdater updater;
    updater.Initialize(value->getType(), value->getName());
    updater.AddAvailableValue(above, PoisonValue::get(value->getType()));
    updater.AddAvailableValue(value->getParent(), value);
    for (Use* use : undominated)
      updater.RewriteUse(*use);
  }
}

class WaveEmitter {
public:
  WaveEmitter(HostBuilder& builder, Function& kernel, const WaveMapping& wave,
              const host::Features& host)
      : b_(builder), analysis_(wave, builder.layout()), order_(kernel, analysis_),
        values_(builder, analysis_), clock_(builder, values_),
        context_{builder, values_, clock_, wave, host}, splits_(builder) {}

  /// Gives whether the code has a `Walk`.
  bool emit(IrStages& stages) {
    AnalysisNotes notes(analysis_, order_, b_);
    Instruction* placeholder = b_.CreateUnreachable(); // The verifier wants every block ended.
    stages.after("analyze", *b_.entry().getParent(), &notes);
    placeholder->eraseFromParent();
    for (const BasicBlock* block : order_.blocks())
      declare(*block);
    if (context_.wave.runsGroups && !context_.wave.wholeGroup)
      turns_.emplace(b_, clock_);
    if (context_.wave.runsGroups) {
      group_ = b_.newVariable(b_.getInt64Ty());
      b_.CreateStore(b_.CreateLoad(b_.getInt64Ty(), b_.field(offsetof(WaveState, groupId))),
                     group_);
    }
    live_ = context_.wave.lastWaveIsShort ? readLive() : context_.allLanes();
    b_.CreateBr(blocks_.front().body);

    for (const auto [position, block] : enumerate(order_.blocks())) {
      emitGuard(position);
      emitBody(position, *block);
    }
    restoreDominance(b_.entry());
    stages.after("widen", *b_.entry().getParent());
    splits_.connect();
    if (turns_) {
      turns_->connect(blocks_.front().body, variablesOfBlocks());
      emitNextGroup(turns_->startOfGroup());
    }
    return hasWalks_;
  }

private:
  using Position = Linearization::Position;

  struct PhiVariables {
    AllocaInst* first = nullptr;
    AllocaInst* stepsHold = nullptr;
    SmallVector<AllocaInst*, 4> parts;
  };

  /// What stands for one of the kernel's blocks in host code.
  struct HostBlock {
    BasicBlock* guard; ///< Enters the body if any lane waits here, and otherwise moves on.
    BasicBlock* body;
    AllocaInst* mask;
    SmallVector<PhiVariables> phis;
  };

  /// Only `mppasim check` takes a kernel as written to this engine.
  [[nodiscard]] bool isScreened() const { return b_.layout().isAsWritten; }
  Value* readLive() { return b_.CreateLoad(b_.getInt32Ty(), b_.field(offsetof(WaveState, live))); }

  void declare(const BasicBlock& block) {
    HostBlock at{b_.newBlock("guard"), b_.newBlock(block.getName()),
                 b_.newVariable(b_.getInt32Ty())};
    for (const PHINode& phi : block.phis()) {
      const Uniformity uniformity = analysis_.of(&phi);
      PhiVariables& variables = at.phis.emplace_back();
      if (uniformity.hasSteps())
        variables.first = b_.newVariable(phi.getType());
      if (!uniformity.exact)
        variables.stepsHold = b_.newVariable(b_.getInt1Ty());
      if (uniformity.needsVectors())
        for (Type* scalar : scalarsOf(phi.getType()))
          variables.parts.push_back(b_.newVariable(laneVectorOf(scalar)));
    }
    blocks_.push_back(std::move(at));
  }

  static void forEachVariable(const HostBlock& at, function_ref<void(AllocaInst*)> visit) {
    visit(at.mask);
    for (const PhiVariables& variables : at.phis) {
      for (AllocaInst* variable : {variables.first, variables.stepsHold})
        if (variable)
          visit(variable);
      for_each(variables.parts, visit);
    }
  }

  [[nodiscard]] std::vector<AllocaInst*> variablesOfBlocks() const {
    std::vector<AllocaInst*> all;
    for (const HostBlock& at : blocks_)
      forEachVariable(at, [&](AllocaInst* variable) { all.push_back(variable); });
    return all;
  }

  /// Besides emptying the mask, this keeps old values from staying live around loops.
  void clear(const HostBlock& at) {
    forEachVariable(at, [&](AllocaInst* variable) {
      b_.CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable);
    });
  }

  void emitGuard(Position position) {
    const HostBlock& at = blocks_[position];
    const Linearization::Positions& others = order_.frontierOf(position);
    b_.SetInsertPoint(at.guard);
    if (others.empty()) {
      b_.CreateBr(at.body);
      return;
    }
    BasicBlock* skip = b_.newBlock("skip");
    b_.CreateCondBr(b_.CreateIsNotNull(b_.read(at.mask)), at.body, skip);
    b_.SetInsertPoint(skip);
    clear(at);
    b_.CreateBr(blocks_[*others.begin()].guard);
  }

  void emitBody(Position position, BasicBlock& block) {
    const HostBlock& at = blocks_[position];
    b_.SetInsertPoint(at.body);
    if (b_.layout().mayWait) // The wave may have been split since the previous block.
      live_ = readLive();
    clock_.setLive(live_);
    Value* mask = order_.frontierOf(position).empty() ? live_ : b_.read(at.mask);
    for (const auto [phi, variables] : zip(block.phis(), at.phis)) {
      WaveValues::Entry entry{variables.first ? b_.read(variables.first) : nullptr,
                              variables.stepsHold ? b_.read(variables.stepsHold) : nullptr};
      for (AllocaInst* part : variables.parts)
        entry.parts.push_back(b_.read(part));
      values_.define(phi, std::move(entry));
    }
    clear(at);

    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), std::prev(block.end())))
      emitInstruction(instruction, mask);
    if (const std::optional<Walk> walk =
            isScreened() ? std::nullopt : findWalk(block, analysis_, b_)) {
      emitWalk(*walk, mask, context_, [&](auto phis) {
        arrive(at, mask, phis, false);
        b_.CreateBr(at.body);
      });
      hasWalks_ = true;
    }
    if (auto* branch = dyn_cast<BranchInst>(block.getTerminator()))
      emitBranch(*branch, mask);
    else
      emitReturn();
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
    case Op::Store:
      if (isScreened())
        emitScreenAccess(call, mask, context_);
      emitAccess(call, mask, context_);
      break;
    case Op::Serve: emitServe(call, mask); break;
    case Op::Charge:
      clock_.charge(call.getArgOperand(0), mask);
      b_.countBlock(call, mask);
      break;
    case Op::Barrier: emitBarrier(call, mask); break;
    case Op::Meet: emitMeeting(call, mask); break;
    case Op::BackEdge: b_.backEdge(call, mask, [&] { clock_.publish(); }); break;
    case Op::Yield: emitYield(call, mask); break;
    }
  }

  void emitServe(CallInst& op, Value* mask) {
    if (b_.siteOf(op).kind == SiteKind::Check)
      return emitScreenNote(op, mask, context_);
    if (b_.siteOf(op).kind == SiteKind::Atomic && isScreened())
      emitScreenAccess(op, mask, context_);
    for (const auto [row, cell] : enumerate(drop_begin(op.args())))
      b_.writeRow(row, values_.lanes(cell));
    clock_.publish();
    b_.serve(op, mask);
    values_.define(op, {.parts = {b_.readRow(0, laneVectorOf(op.getType()))}});
  }

  void emitBarrier(CallInst& op, Value* mask) {
    Value* fences = values_.inLane(op.getArgOperand(1), values_.lowestLane(mask));
    const auto callEngine = [&] {
      b_.callBack(offsetof(Callbacks, barrier), b_.getVoidTy(),
                  {op.getArgOperand(0), mask, fences});
    };
    // Code that runs whole groups needs the engine only to flush pages or to report divergence.
    Value* isTrivial = b_.getFalse();
    if (group_)
      isTrivial = b_.CreateAnd(b_.CreateIsNull(b_.CreateAnd(fences, GlobalFence)),
                               b_.CreateICmpEQ(mask, live_));
    if (turns_) {
      b_.unlessLikely(isTrivial, callEngine);
      turns_->suspend(constantOperand(op, 0));
    } else {
      clock_.endPhase(isTrivial, callEngine);
    }
  }

  void emitMeeting(CallInst& op, Value* mask) {
    // Lanes rejoin by themselves unless their wave has been split.
    if (b_.siteOf(op).kind == SiteKind::Rejoin && !b_.layout().mayWait)
      return;
    Value* flags = values_.inLane(op.getArgOperand(1), values_.lowestLane(mask));
    Value* votes = b_.CreateAnd(values_.toMask(values_.lanes(op.getArgOperand(2))), mask);
    clock_.publish();
    values_.define(op, {.first = b_.meet(op, mask, flags, votes)});
  }

  void emitYield(CallInst& op, Value* mask) {
    assert(!group_ && "only a wave that has a fiber of its own can yield");
    const Linearization::Positions& frontier = order_.frontierOf(order_.positionOf(op.getParent()));
    b_.unlessLikely(b_.CreateNot(values_.first(op.getArgOperand(1))), [&] {
      clock_.publish();
      if (frontier.empty())
        return b_.checkpoint(op, mask);
      BasicBlock* whole = b_.newBlock();
      BasicBlock* part = b_.newBlock();
      BasicBlock* after = b_.newBlock();
      b_.CreateCondBr(b_.CreateICmpEQ(mask, live_), whole, part);
      b_.SetInsertPoint(whole);
      b_.checkpoint(op, mask);
      b_.CreateBr(after);
      b_.SetInsertPoint(part);
      splits_.split(op, mask, blocks_[*frontier.begin()].guard);
      b_.CreateBr(after);
      b_.SetInsertPoint(after);
    });
  }

  void emitReturn() {
    if (turns_) {
      turns_->end();
    } else if (group_) {
      clock_.endRound(b_.getTrue());
      emitNextGroup(blocks_.front().body);
    } else {
      flushLog(b_);
      clock_.publish();
      b_.CreateRetVoid();
    }
  }

  void emitNextGroup(BasicBlock* start) {
    Value* next = b_.CreateAdd(b_.read(group_), b_.getInt64(1));
    b_.CreateStore(next, group_);
    b_.CreateStore(next, b_.field(offsetof(WaveState, groupId)));
    BasicBlock* done = b_.newBlock("done");
    b_.branchLikely(
        b_.CreateICmpULT(next, b_.fixedField(b_.getInt64Ty(), offsetof(WaveState, groupEnd))),
        start, done);
    // What is hoisted out of a long kernel is only spilled, at a cost to LLVM that is quadratic.
    constexpr std::uint64_t heaviestHoisted = 2'000;
    if (b_.layout().weight > heaviestHoisted) {
      LLVMContext& context = b_.getContext();
      MDNode* noHoisting = MDNode::get(context, MDString::get(context, "llvm.licm.disable"));
      b_.GetInsertBlock()->getTerminator()->setMetadata(
          LLVMContext::MD_loop, makePostTransformationMetadata(context, nullptr, {}, noHoisting));
    }
    b_.SetInsertPoint(done);
    flushLog(b_);
    b_.CreateRetVoid();
  }

  void emitBranch(BranchInst& branch, Value* mask) {
    BasicBlock& from = *branch.getParent();
    Linearization::Positions candidates = order_.frontierOf(order_.positionOf(&from));

    if (diverges(from, analysis_)) {
      Value* taken = b_.CreateAnd(values_.toMask(values_.lanes(branch.getCondition())), mask);
      candidates.insert(sendLanes(from, *branch.getSuccessor(0), taken));
      candidates.insert(sendLanes(from, *branch.getSuccessor(1), b_.CreateXor(mask, taken)));
      b_.CreateBr(blocks_[*candidates.begin()].guard);
      return;
    }

    const auto goTo = [&](BasicBlock& to) {
      const Position target = sendLanes(from, to, mask);
      const bool isNext = candidates.empty() || target <= *candidates.begin();
      b_.CreateBr(isNext ? blocks_[target].body : blocks_[*candidates.begin()].guard);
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

  /// Makes the lanes of `mask` wait at `to`.
  Position sendLanes(BasicBlock& from, BasicBlock& to, Value* mask) {
    const Position target = order_.positionOf(&to);
    SmallVector<WaveValues::Entry> phis;
    for (const PHINode& phi : to.phis())
      phis.push_back(values_.entryAs(analysis_.of(&phi), phi.getIncomingValueForBlock(&from)));
    arrive(blocks_[target], mask, phis,
           order_.frontierOf(order_.positionOf(&from)).contains(target));
    return target;
  }

  void arrive(const HostBlock& at, Value* mask, ArrayRef<WaveValues::Entry> phis,
              bool joinsOthers) {
    b_.CreateStore(joinsOthers ? b_.CreateOr(b_.read(at.mask), mask) : mask, at.mask);
    for (const auto [entry, variables] : zip_equal(phis, at.phis)) {
      assert(!(joinsOthers && variables.first) && "lanes that arrive apart make a phi vary");
      if (variables.first)
        b_.CreateStore(entry.first, variables.first);
      if (variables.stepsHold)
        b_.CreateStore(entry.stepsHold, variables.stepsHold);
      for (const auto [variable, part] : zip(variables.parts, entry.parts))
        b_.CreateStore(joinsOthers
                           ? b_.CreateSelect(values_.toConditions(mask), part, b_.read(variable))
                           : part,
                       variable);
    }
  }

  HostBuilder& b_;
  UniformityAnalysis analysis_;
  Linearization order_;
  WaveValues values_;
  WaveClock clock_;
  WaveContext context_;
  WaveSplits splits_;
  std::optional<WaveTurns> turns_;
  Value* live_ = nullptr; ///< The mask of all the wave's lanes.
  std::vector<HostBlock> blocks_;
  bool hasWalks_ = false;
  AllocaInst* group_ = nullptr; ///< The group's x index, if the code runs a row of groups.
};

} // namespace

bool emitWave(HostBuilder& builder, LoweredKernel& kernel, const WaveMapping& wave,
              const host::Features& host, IrStages& stages) {
  // Removing a dead branch leaves its blocks behind, and the linearisation would wait for them.
  EliminateUnreachableBlocks(*kernel.function);
  if (!kernel.layout.isAsWritten) // The screen must see each access.
    mergeRecords(kernel, wave, !builder.timesAccesses());
  return WaveEmitter(builder, *kernel.function, wave, host).emit(stages);
}

} // namespace mppasim::codegen
