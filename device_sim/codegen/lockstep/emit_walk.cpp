// A walk is a loop interchange that is guarded at run time. After an iteration in lockstep,
// `WalkBound` counts the further iterations in which no lane can leave the loop, wrap an index, go
// out of bounds or touch a page that it doesn't hold. Those change no cache, so their order can't
// show in the counts. `WalkRunner` charges them all at once and runs them lane by lane without
// tests, in a loop that LLVM can vectorise. The wave then returns to lockstep for the iteration
// that faults.
#include "device_sim/codegen/lockstep/emit_walk.h"

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// Each attempt that fails doubles the iterations before the next, up to these.
constexpr std::uint32_t longestBackoff = 255;

/// Finds how many more iterations no lane can fault in or leave the loop in.
class WalkBound {
public:
  WalkBound(const Walk& walk, Value* mask, const WaveContext& context, BasicBlock* tooFew)
      : walk_(walk), mask_(mask), b_(context.builder), values_(context.values), tooFew_(tooFew) {}

  Value* emit() {
    // These stay in memory. As values they would be live throughout any outer loop, and LLVM's time
    // would grow with the square of the number of walks.
    constexpr bool inMemory = true;
    AllocaInst* backoff = b_.newVariable(b_.getInt32Ty());
    AllocaInst* backoffLeft = b_.newVariable(b_.getInt32Ty());
    BasicBlock* attempt = b_.newBlock("walk.bound");
    Value* left = b_.CreateLoad(b_.getInt32Ty(), backoffLeft, inMemory);
    b_.CreateStore(b_.CreateSub(left, b_.getInt32(1)), backoffLeft);
    b_.branchLikely(b_.CreateIsNotNull(left), tooFew_, attempt);

    b_.SetInsertPoint(attempt);
    Value* last = b_.CreateLoad(b_.getInt32Ty(), backoff, inMemory);
    Value* longer = b_.CreateAnd(b_.CreateOr(b_.CreateShl(last, 1), 1), longestBackoff);
    for (AllocaInst* variable : {backoff, backoffLeft})
      b_.CreateStore(longer, variable);

    iterations_ = b_.iterationsBeforeCheckpoint();
    limitByCounter();
    requireLanesApart();
    // A last batch of lanes is padded with a repeated one, which is harmless only if it just reads.
    if (walk_.stores())
      require(b_.CreateIsNull(
          b_.CreateAnd(b_.CreateUnaryIntrinsic(Intrinsic::ctpop, mask_), walk_.lanesAtOnce() - 1)));
    for (Instruction& instruction : *walk_.loop)
      if (walk_.steps.lookup(&instruction) != 0)
        if (const std::optional<LinearRange> range = linearRangeOf(instruction))
          limitByWrapping(instruction.getOperand(0), *range);
    for (CallInst* access : walk_.accesses)
      limitByPages(*access);

    for (AllocaInst* variable : {backoff, backoffLeft})
      b_.CreateStore(b_.getInt32(0), variable);
    return iterations_;
  }

private:
  void require(Value* condition) {
    BasicBlock* next = b_.newBlock();
    b_.CreateCondBr(condition, next, tooFew_);
    b_.SetInsertPoint(next);
  }

  void limitTo(Value* iterations) {
    iterations_ = b_.CreateBinaryIntrinsic(Intrinsic::umin, iterations_, iterations);
    require(b_.CreateICmpUGE(iterations_, b_.getInt64(Walk::fewestIterations)));
  }

  /// How far `value` can still go in its direction before it is at `ends`, in the tightest lane.
  Value* roomOf(Value* value, Value* ends) {
    assert(walk_.steps.lookup(value) != 0 && "only a value that moves can reach an end");
    Value* now = values_.lanes(value);
    Value* room = walk_.steps.lookup(value) > 0 ? b_.CreateSub(ends, now) : b_.CreateSub(now, ends);
    room = b_.CreateSelect(values_.toConditions(mask_), room,
                           Constant::getAllOnesValue(room->getType()));
    return b_.CreateZExt(b_.CreateIntMinReduce(room), b_.getInt64Ty());
  }

  void limitByRoom(Value* value, Value* room) {
    limitTo(b_.CreateUDiv(room, b_.getInt64(std::abs(walk_.steps.lookup(value)))));
  }

  void limitByCounter() {
    const auto* branch = cast<BranchInst>(walk_.loop->getTerminator());
    Value* taken = values_.lanes(branch->getCondition());
    require(values_.holdsFor(mask_,
                             branch->getSuccessor(0) == walk_.loop ? taken : b_.CreateNot(taken)));
    Value* room = roomOf(walk_.counter, values_.lanes(walk_.bound));
    limitByRoom(walk_.counter, b_.CreateBinaryIntrinsic(Intrinsic::usub_sat, room, b_.getInt64(1)));
  }

  /// Lanes that turn out to be neighbours are better off with vector accesses.
  void requireLanesApart() {
    Value* offsets = values_.lanes(walk_.scattered->getArgOperand(2));
    Value* spread = b_.CreateSub(b_.CreateExtractElement(offsets, values_.highestLane(mask_)),
                                 b_.CreateExtractElement(offsets, values_.lowestLane(mask_)));
    require(b_.CreateICmpUGT(b_.CreateBinaryIntrinsic(Intrinsic::abs, spread, b_.getFalse()),
                             b_.getInt64(longestSpan)));
  }

  void limitByWrapping(Value* narrow, const LinearRange& range) {
    const APInt& end = walk_.steps.lookup(narrow) > 0 ? range.highest : range.lowest;
    limitByRoom(narrow, roomOf(narrow, ConstantInt::get(laneVectorOf(narrow->getType()), end)));
  }

  void limitByPages(CallInst& access) {
    Value* offset = access.getArgOperand(2);
    b_.writeRow(OffsetRow, values_.lanes(offset));
    limitTo(b_.callBack(offsetof(Callbacks, stepsAtHand), b_.getInt64Ty(),
                        {access.getArgOperand(0), mask_, values_.first(access.getArgOperand(1)),
                         b_.getInt32(b_.siteOf(access).value.size()),
                         b_.getInt64(walk_.steps.lookup(offset))}));
  }

  const Walk& walk_;
  Value* mask_;
  HostBuilder& b_;
  WaveValues& values_;
  BasicBlock* tooFew_;
  Value* iterations_ = nullptr;
};

/// Runs `iterations` more iterations without any tests, for `Walk::lanesAtOnce` lanes after
/// another.
class WalkRunner {
public:
  WalkRunner(const Walk& walk, Value* mask, const WaveContext& context, Value* iterations)
      : walk_(walk), mask_(mask), b_(context.builder), values_(context.values),
        clock_(context.clock), iterations_(iterations) {}

  SmallVector<WaveValues::Entry> emit() {
    account();
    for (PHINode* phi : walk_.carried) {
      for (Type* scalar : scalarsOf(phi->getType())) {
        results_[phi].push_back(b_.newVariable(laneVectorOf(scalar)));
        // Or the previous walk's result would stay live until here.
        b_.CreateStore(Constant::getNullValue(laneVectorOf(scalar)), results_[phi].back());
      }
    }

    AllocaInst* lanesLeft = b_.newVariable(b_.getInt32Ty());
    b_.CreateStore(mask_, lanesLeft);
    repeat([&] {
      Value* left = b_.read(lanesLeft);
      std::vector<Walker> walkers;
      for (unsigned i = 0; i < walk_.lanesAtOnce(); ++i) {
        // Past the last lane, the first is run again.
        Value* among = i == 0 ? left : b_.CreateSelect(b_.CreateIsNull(left), mask_, left);
        walkers.push_back(start(values_.lowestLane(among)));
        left = b_.CreateAnd(left, b_.CreateSub(left, b_.getInt32(1)));
      }
      run(walkers);
      b_.CreateStore(left, lanesLeft);
      return b_.CreateIsNotNull(left);
    });
    return to_vector(map_range(walk_.loop->phis(), [&](PHINode& phi) {
      return walk_.stepOf(&phi) ? advance(phi) : collect(phi);
    }));
  }

private:
  struct Walker {
    Value* lane;
    /// Its values that have a step, in the iteration that the wave has just run.
    DenseMap<const Value*, Value*> before;
    DenseMap<const PHINode*, AllocaInst*> carried;
  };

  void account() {
    b_.countIterations(iterations_);
    for (Instruction& instruction : *walk_.loop) {
      if (opOf(instruction) == Op::Charge) {
        clock_.charge(b_.CreateMul(instruction.getOperand(0), iterations_), mask_);
        b_.countBlock(instruction, mask_, iterations_);
      }
    }
    for (CallInst* access : walk_.accesses)
      b_.countAccess(*access, values_.first(access->getArgOperand(1)), mask_, iterations_);
  }

  /// `body` gives whether to run it again.
  void repeat(function_ref<Value*()> body) {
    BasicBlock* top = b_.newBlock("walk");
    BasicBlock* done = b_.newBlock();
    b_.CreateBr(top);
    b_.SetInsertPoint(top);
    b_.CreateCondBr(body(), top, done);
    b_.SetInsertPoint(done);
  }

  [[nodiscard]] Value* nextOf(const PHINode& phi) const {
    return phi.getIncomingValueForBlock(walk_.loop);
  }

  /// What `iterations` iterations make of `now`, which holds one or all lanes of `value`.
  Value* after(Value* iterations, const Value* value, Value* now) {
    const std::int64_t step = walk_.steps.lookup(value);
    if (step == 0)
      return now;
    Value* growth = b_.CreateTrunc(b_.CreateMul(iterations, b_.getInt64(step)), value->getType());
    return b_.CreateAdd(now, now->getType()->isVectorTy() ? b_.CreateVectorSplat(laneCount, growth)
                                                          : growth);
  }

  Walker start(Value* lane) {
    Walker walker{lane, DenseMap<const Value*, Value*>(), DenseMap<const PHINode*, AllocaInst*>()};
    for (Instruction& instruction : *walk_.loop)
      for (Value* operand : instruction.operands())
        if (!walk_.stepOf(&instruction) && walk_.stepOf(operand) && isa<Instruction>(operand))
          walker.before[operand] = values_.inLane(operand, lane);
    for (PHINode* phi : walk_.carried)
      b_.CreateStore(values_.inLane(nextOf(*phi), lane),
                     walker.carried[phi] = b_.newVariable(phi->getType()));
    return walker;
  }

  void run(ArrayRef<Walker> walkers) {
    AllocaInst* done = b_.newVariable(b_.getInt64Ty());
    b_.CreateStore(b_.getInt64(0), done);
    repeat([&] {
      Value* iteration = b_.CreateAdd(b_.read(done), b_.getInt64(1));
      b_.CreateStore(iteration, done);
      for (const Walker& walker : walkers)
        emitIteration(walker, iteration);
      return b_.CreateICmpNE(iteration, iterations_);
    });

    for (const Walker& walker : walkers)
      for (const PHINode* phi : walk_.carried)
        for (const auto [scalar, result] :
             zip(values_.split(b_.read(walker.carried.lookup(phi))), results_[phi]))
          b_.CreateStore(b_.CreateInsertElement(b_.read(result), scalar, walker.lane), result);
  }

  void emitIteration(const Walker& walker, Value* iteration) {
    DenseMap<const Value*, Value*> computed;
    const auto now = [&](Value* value) {
      if (!isa<Instruction>(value))
        return value;
      return walk_.stepOf(value) ? after(iteration, value, walker.before.lookup(value))
                                 : computed[value];
    };
    const auto addressOf = [&](const Instruction& access) {
      Value* region = values_.first(access.getOperand(1));
      Value* data = b_.regionData(region);
      return b_.CreatePtrAdd(data, now(access.getOperand(2)));
    };

    for (Instruction& instruction : drop_end(*walk_.loop)) {
      const std::optional<Op> op = opOf(instruction);
      if (walk_.stepOf(&instruction) || op == Op::Charge || op == Op::BackEdge)
        continue;
      Value* value = nullptr;
      if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
        value = b_.read(walker.carried.lookup(phi));
      } else if (op == Op::Load) {
        value = b_.CreateAlignedLoad(instruction.getType(), addressOf(instruction), Align(1));
      } else if (op == Op::Store) {
        Value* address = addressOf(instruction);
        b_.CreateAlignedStore(now(instruction.getOperand(3)), address, Align(1));
      } else {
        Instruction* clone = instruction.clone();
        for (Use& operand : clone->operands())
          operand.set(now(operand));
        value = b_.Insert(clone);
      }
      computed[&instruction] = value;
    }
    for (const PHINode* phi : walk_.carried)
      b_.CreateStore(now(nextOf(*phi)), walker.carried.lookup(phi));
  }

  /// For a phi that has a step.
  WaveValues::Entry advance(PHINode& phi) {
    Value* next = nextOf(phi);
    return {.first = values_.uniformityOf(&phi).hasSteps()
                         ? after(iterations_, &phi, values_.first(next))
                         : nullptr,
            .stepsHold = values_.stepsHold(next),
            .parts = {after(iterations_, &phi, values_.lanes(next))}};
  }

  WaveValues::Entry collect(PHINode& phi) {
    Parts parts(map_range(results_[&phi], [&](AllocaInst* result) { return b_.read(result); }));
    if (!values_.isUniform(&phi))
      return {.parts = std::move(parts)};
    for (Value*& part : parts)
      part = b_.CreateExtractElement(part, values_.lowestLane(mask_));
    return {.first = values_.join(phi.getType(), parts)};
  }

  const Walk& walk_;
  Value* mask_;
  HostBuilder& b_;
  WaveValues& values_;
  WaveClock& clock_;
  Value* iterations_;
  /// For each carried phi, what the lanes have come to.
  DenseMap<const PHINode*, SmallVector<AllocaInst*, 4>> results_;
};

} // namespace

void emitWalk(const Walk& walk, Value* mask, const WaveContext& context,
              function_ref<void(ArrayRef<WaveValues::Entry>)> goOn) {
  BasicBlock* inLockstep = context.builder.newBlock("in.lockstep");
  Value* iterations = WalkBound(walk, mask, context, inLockstep).emit();
  goOn(WalkRunner(walk, mask, context, iterations).emit());
  context.builder.SetInsertPoint(inLockstep);
}

} // namespace mppasim::codegen
