// Works out, once and before the run, the cycles that each basic block takes on a PE.
//
// Each instruction becomes the PE's operations, one for each register's worth of elements. These
// are list-scheduled in program order on the issue slots, each as soon as its operands are ready.
// The schedule's length goes into an Op::Charge at the block's end. Stalls on memory are not known
// here: the engines add them. An instruction that reads the clock, such as a barrier, needs the
// cycles so far to have been charged, so the block's charge is split there, and its total stays the
// same.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"
#include "device_sim/config/device_keys.h"
#include "device_sim/model/block_schedule.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstVisitor.h>

namespace mppasim::codegen {

using namespace llvm;
using model::Slot;

namespace {

unsigned elementsOf(const Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

class BlockTimer : public InstVisitor<BlockTimer> {
public:
  BlockTimer(const BasicBlock& block, const config::Device& device)
      : block_(block), device_(device), costs_(device.costs), schedule_(device.slots) {}

  /// Of the instructions that were visited so far.
  [[nodiscard]] Cycles cycles() const { return schedule_.length(); }

  /// Casts that keep the bits, and the like, are free.
  void visitInstruction(Instruction& other) { emit(other, {Slot::Alu, 0, 0}); }
  static void visitPHINode(PHINode& /*readyAtTheStart*/) {}

  void visitBranchInst(BranchInst& branch) {
    if (branch.isConditional())
      schedule_.branch(readyAt(branch.getCondition()), costs_.branch);
    if (is_contained(branch.successors(), &block_))
      awaitRecurrences();
    else
      awaitResults();
  }

  void visitLoadInst(LoadInst& load) { access(load, load.getType()); }
  void visitStoreInst(StoreInst& store) { access(store, store.getValueOperand()->getType()); }
  void visitAtomicRMWInst(AtomicRMWInst& update) { atomic(update, update.getPointerOperand()); }
  void visitAtomicCmpXchgInst(AtomicCmpXchgInst& swap) { atomic(swap, swap.getPointerOperand()); }
  void visitSelectInst(SelectInst& select) { emit(select, alu()); }
  void visitCmpInst(CmpInst& compare) { emit(compare, alu()); }
  void visitUnaryOperator(UnaryOperator& negation) { emit(negation, alu()); }

  void visitGetElementPtrInst(GetElementPtrInst& address) {
    // Constant offsets fit in the load or store.
    Operation additions = alu();
    additions.cycles *= count_if(address.indices(), [](Value* i) { return !isa<Constant>(i); });
    emit(address, additions);
  }

  void visitCastInst(CastInst& cast) {
    // A load extends its scalar by itself.
    const bool isInLoad = isa<LoadInst>(cast.getOperand(0)) && !cast.getType()->isVectorTy();
    if (isa<ZExtInst, SExtInst>(cast) && !isInLoad)
      emit(cast, alu());
    else if (isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst, FPExtInst, FPTruncInst>(cast))
      emit(cast, floating(cast, costs_.floatOp));
    else
      visitInstruction(cast);

    // A comparison gives a mask of the right width already.
    const Type* from = cast.getSrcTy();
    if (!isa<BitCastInst>(cast) && !from->isIntOrIntVectorTy(1) &&
        from->getScalarSizeInBits() != cast.getType()->getScalarSizeInBits() &&
        (isPacked(from) || isPacked(cast.getType())))
      for (Cycles& element : ready_[&cast])
        element = repack(element);
  }

  void visitExtractElementInst(ExtractElementInst& extract) {
    const Value* vector = extract.getVectorOperand();
    const auto* index = dyn_cast<ConstantInt>(extract.getIndexOperand());
    const Cycles ready = index ? readyAt(vector, index->getZExtValue(), 1) : operandsReady(extract);
    ready_[&extract] = {isPacked(vector->getType()) ? repack(ready) : ready};
  }

  void visitInsertElementInst(InsertElementInst& insert) {
    visitInstruction(insert);
    if (isPacked(insert.getType()))
      schedule_.issue(Slot::Alu, readyAt(insert.getOperand(1)), costs_.repack);
  }

  void visitShuffleVectorInst(ShuffleVectorInst& shuffle) {
    visitInstruction(shuffle);
    if (isPacked(shuffle.getType()) && !shuffle.isZeroEltSplat())
      for (Cycles& element : ready_[&shuffle])
        element = repack(element);
  }

  void visitBinaryOperator(BinaryOperator& binary) {
    const unsigned opcode = binary.getOpcode();
    const Cycles latency = device_.pipeline.multiply;
    if (opcode == Instruction::FDiv || opcode == Instruction::FRem)
      emit(binary, floating(binary, costs_.floatDivide), 1);
    else if (binary.getType()->isFPOrFPVectorTy())
      emit(binary, floating(binary, costs_.floatOp));
    else if (binary.isIntDivRem() && !isa<Constant>(binary.getOperand(1)))
      emit(binary, {Slot::Multiply, costs_.divide, latency}, 1);
    else if (binary.isIntDivRem()) // Becomes two multiplies at most.
      emit(binary, {Slot::Multiply, costs_.multiply * 2, latency});
    else if (opcode == Instruction::Mul)
      emit(binary, {Slot::Multiply, costs_.multiply, latency});
    else
      emit(binary, alu());
  }

  void visitIntrinsicInst(IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    const bool onlyPicksBits = is_contained(
        {Intrinsic::fabs, Intrinsic::copysign, Intrinsic::minnum, Intrinsic::maxnum}, id);
    if (id == Intrinsic::sqrt)
      emit(call, floating(call, costs_.floatDivide), 1);
    else if (call.getType()->isFPOrFPVectorTy() && !onlyPicksBits)
      emit(call, floating(call, costs_.floatOp));
    else
      emit(call, alu());
  }

  void visitCallInst(CallInst& call) {
    if (primitiveOf(call) == Primitive::Sleef)
      runAlone(call,
               scaled(call, config::mathPrice(device_, familyMemberOf(call).split('_').first)));
    else if (opOf(call) || primitiveOf(call) == Primitive::Check)
      return;
    else if (call.mayHaveSideEffects())
      runAlone(call, costs_.alu);
    else
      emit(call, alu());
  }

private:
  struct Operation {
    Slot slot;
    Cycles cycles;
    Cycles latency;
  };

  /// When the last accesses to some memory left their slots.
  struct AccessOrder {
    Cycles loads = 0;
    Cycles stores = 0;
  };

  [[nodiscard]] Operation alu() const { return {Slot::Alu, costs_.alu, device_.pipeline.alu}; }

  [[nodiscard]] Operation floating(const Instruction& instruction, Cycles singleCost) const {
    return {Slot::Multiply, scaled(instruction, singleCost), device_.pipeline.floatOp};
  }

  [[nodiscard]] Cycles scaled(const Instruction& instruction, Cycles singleCost) const {
    const bool isDouble = instruction.getType()->getScalarType()->isDoubleTy() ||
                          instruction.getOperand(0)->getType()->getScalarType()->isDoubleTy();
    return isDouble ? singleCost * costs_.doubleOp / costs_.floatOp : singleCost;
  }

  [[nodiscard]] unsigned elementsInRegister(const Type* type) const {
    const unsigned bits = type->getScalarSizeInBits();
    return bits == 0 ? 1 : std::max<unsigned>(device_.widths.vector * 8 / std::max(bits, 8U), 1);
  }

  [[nodiscard]] bool isPacked(const Type* type) const {
    return type->isVectorTy() && elementsInRegister(type) > 1;
  }

  /// When `count` elements of `value` from `first` on are ready. Other blocks' values are at 0.
  [[nodiscard]] Cycles readyAt(const Value* value, std::size_t first = 0,
                               std::size_t count = ~0U) const {
    const auto found = ready_.find(value);
    if (found == ready_.end() || first >= found->second.size())
      return 0;
    return *max_element(ArrayRef(found->second).drop_front(first).take_front(count));
  }

  /// When the operands that those elements of `user` depend on are ready.
  [[nodiscard]] Cycles operandsReady(const Instruction& user, unsigned first = 0,
                                     unsigned count = ~0U) const {
    Cycles ready = 0;
    for (const Value* operand : user.operands()) {
      const bool isElementwise = elementsOf(operand->getType()) == elementsOf(user.getType()) &&
                                 !isa<ShuffleVectorInst>(user);
      ready = std::max(ready, isElementwise ? readyAt(operand, first, count) : readyAt(operand));
    }
    return ready;
  }

  /// Gives when the result can be used.
  Cycles issue(const Instruction& instruction, Operation operation, Cycles ready) {
    if (operation.cycles == 0)
      return ready;
    const model::Interval held = schedule_.issue(operation.slot, ready, operation.cycles);
    noteUses(instruction, held.start);
    return held.end - 1 + operation.latency;
  }

  void emit(const Instruction& instruction, Operation operation, unsigned maxAtOnce = ~0U) {
    unsigned atOnce = std::min(maxAtOnce, elementsInRegister(instruction.getType()));
    if (isa<CastInst, CmpInst>(instruction))
      atOnce = std::min(atOnce, elementsInRegister(instruction.getOperand(0)->getType()));
    if (operation.cycles == 0)
      noteUses(instruction, 0);

    SmallVector<Cycles, 4> ready(elementsOf(instruction.getType()));
    for (unsigned first = 0; first < ready.size(); first += atOnce)
      std::ranges::fill(MutableArrayRef(ready).drop_front(first).take_front(atOnce),
                        issue(instruction, operation, operandsReady(instruction, first, atOnce)));
    ready_[&instruction] = std::move(ready);
  }

  Cycles repack(Cycles ready) { return schedule_.issue(Slot::Alu, ready, costs_.repack).end; }

  void runAlone(const Instruction& call, Cycles cycles) {
    const Cycles end = schedule_.runAlone(operandsReady(call), cycles);
    noteUses(call, end - cycles);
    ready_[&call].assign(elementsOf(call.getType()), end);
  }

  /// A store keeps its place among the accesses that may be to the same memory.
  void access(const Instruction& instruction, Type* type) {
    const Value* object = getUnderlyingObject(getLoadStorePointerOperand(&instruction));
    AccessOrder& order = orders_[{isIdentifiedObject(object) ? object : nullptr,
                                  object->getType()->getPointerAddressSpace()}];
    const bool isStore = isa<StoreInst>(instruction);
    const Cycles ready =
        std::max({operandsReady(instruction), order.stores, isStore ? order.loads : 0});
    const Cycles pieces =
        divideCeil(instruction.getDataLayout().getTypeStoreSize(type), device_.widths.access);
    const model::Interval held = schedule_.issue(Slot::Memory, ready, pieces * costs_.memory);
    noteUses(instruction, held.start);

    // With several slots, accesses in one bundle still act in their order.
    Cycles& last = isStore ? order.stores : order.loads;
    last = std::max(last, held.start);
    if (!isStore)
      ready_[&instruction].assign(elementsOf(type), held.end + device_.pipeline.load - 1);
  }

  /// The round trip of a global atomic is a stall, which the engines add.
  void atomic(const Instruction& instruction, const Value* pointer) {
    // A generic pointer may have been cast from a local one.
    const unsigned space = getUnderlyingObject(pointer)->getType()->getPointerAddressSpace();
    runAlone(instruction, space == LocalSpace ? costs_.localAtomic : costs_.memory);
  }

  void noteUses(const Instruction& user, Cycles time) {
    for (const Value* operand : user.operands())
      if (const auto* phi = dyn_cast<PHINode>(operand))
        if (const auto [use, isFirst] = firstUses_.try_emplace(phi, time); !isFirst)
          use->second = std::min(use->second, time);
  }

  /// A loop of one block starts its next iteration once each value that it carries will be ready
  /// by its first use.
  void awaitRecurrences() {
    for (const PHINode& phi : block_.phis()) {
      const Value* next = phi.getIncomingValueForBlock(&block_);
      // The first elements of a vector are used first, too.
      const Cycles ready = readyAt(next, 0, 1);
      schedule_.lastUntil(ready - std::min(ready, firstUses_.lookup(&phi)));
    }
  }

  /// Any other block lasts until the results that other blocks use are ready.
  void awaitResults() {
    for (const Instruction& instruction : block_)
      if (instruction.isUsedOutsideOfBlock(&block_) ||
          any_of(instruction.users(), IsaPred<PHINode>))
        schedule_.lastUntil(readyAt(&instruction));
  }

  const BasicBlock& block_;
  const config::Device& device_;
  const config::InstructionCosts& costs_;
  model::BlockSchedule schedule_;
  DenseMap<const Value*, SmallVector<Cycles, 4>> ready_; ///< For each element.
  DenseMap<const PHINode*, Cycles> firstUses_;
  /// By variable or `restrict` pointer if there is one, and by address space.
  DenseMap<std::pair<const Value*, unsigned>, AccessOrder> orders_;
};

/// Whether what the instruction costs depends on the time at which it runs.
bool readsTheClock(const Instruction& instruction, bool kernelPrefetches) {
  if (const Value* pointer = getLoadStorePointerOperand(&instruction)) {
    const unsigned space = pointer->getType()->getPointerAddressSpace();
    return kernelPrefetches && space != PrivateSpace && space != LocalSpace;
  }
  return is_contained({Effect::Timed, Effect::Collective}, effectOf(instruction));
}

} // namespace

void chargeCycles(Function& kernel, const config::Device& device, KernelLayout& layout) {
  layout.hasPrefetches = any_of(instructions(kernel), [](const Instruction& instruction) {
    return primitiveOf(instruction) == Primitive::Prefetch;
  });

  for (BasicBlock& block : kernel) {
    BlockTimer timer(block, device);
    Cycles overhead = 0;
    Cycles charged = 0;
    for (Instruction& instruction : block) {
      timer.visit(instruction);
      if (primitiveOf(instruction) == Primitive::Barrier)
        overhead += device.latencies.barrier;
      if (!instruction.isTerminator() && !readsTheClock(instruction, layout.hasPrefetches))
        continue;
      if (block.isEntryBlock() && charged == 0)
        overhead += device.latencies.groupStart;
      assert(timer.cycles() + overhead >= charged && "a schedule only grows");
      const Cycles due = timer.cycles() + overhead - charged;
      if (due == 0)
        continue;
      IRBuilder<> builder(&instruction);
      createOp(builder, Op::Charge, builder.getVoidTy(), {builder.getInt64(due)});
      charged += due;
    }
    layout.cyclesOfAllBlocks += charged;
  }
}

} // namespace mppasim::codegen
