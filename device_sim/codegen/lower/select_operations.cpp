// An instruction on a vector is an operation for each of its parts. For each element of each value,
// the selector remembers the operation that yields it, so that moving whole registers costs nothing
// and delays nothing.
#include "device_sim/codegen/lower/select_operations.h"

#include "device_sim/codegen/lower/access_order.h"
#include "device_sim/codegen/lower/ops.h"
#include "device_sim/config/device_keys.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/IR/PatternMatch.h>

namespace mppasim::codegen {

using namespace llvm;
using model::OperationId;
using model::OperationKind;

namespace {

/// Stands for the operation that yields a constant.
constexpr OperationId noOperation = ~0U;
constexpr std::size_t accessesToldApart = 32;

Bytes accessedBytes(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(access.getAccessType());
}

Bytes alignmentOf(const Instruction& access) {
  const auto* load = dyn_cast<LoadInst>(&access);
  return (load ? load->getAlign() : cast<StoreInst>(access).getAlign()).value();
}

/// `vloadn` and `vstoren` promise only an element's alignment.
bool isSplitIntoElements(const Instruction& access, const config::Device& device) {
  const Type* type = access.getAccessType();
  return device.compiler.splitsVloads && type->isVectorTy() &&
         alignmentOf(access) * 8 <= type->getScalarSizeInBits();
}

class OperationSelector : public InstVisitor<OperationSelector> {
public:
  OperationSelector(const Stretch& stretch, const CodePlan& plan, const config::Device& device)
      : stretch_(stretch), plan_(plan), device_(device), costs_(device.costs), registers_(device),
        combines_(device.compiler.combines), order_(block_, combines_ ? accessesToldApart : 0) {}

  model::Block run(const Liveness& liveness) {
    for (BasicBlock* block : stretch_.blocks) {
      for (Instruction& instruction : *block) {
        if (plan_.isComputed(instruction) && !plan_.isCounter(instruction) &&
            !isHoisted(instruction) && !isFolded(instruction))
          visit(instruction);
        ++origin_;
      }
    }
    const BasicBlock& last = *stretch_.blocks.back();
    block_.isLoop = isPipelined() || is_contained(successors(&last), &last);
    if (const Loop* loop = plan_.loops().getLoopFor(&last); loop && loop->getLoopLatch() == &last)
      closeLoop(*loop);
    block_.bystanders = isPipelined() ? 0 : liveness.bystandersOf(last);
    for (const auto& [value, elements] : elements_)
      if (liveness.isLiveOut(*value, last))
        keepAlive(elements);
    return std::move(block_);
  }

  /// Casts that keep the bits, and the like, are free.
  void visitInstruction(Instruction& other) { emit(other, {}); }
  void visitAllocaInst(AllocaInst& /*onTheStack*/) {}

  void visitPHINode(PHINode& phi) {
    if (phi.getParent() == stretch_.blocks.front()) {
      elementsOf(&phi);
      return;
    }
    const BasicBlock* fork = plan_.dominators().getNode(phi.getParent())->getIDom()->getBlock();
    Values operands = plan_.operandsOf(phi);
    operands.push_back(fork->getTerminator()->getOperand(0));
    elements_[&phi] = compute(phi, fullAlu(), operands);
  }

  /// Which way a branch forwards goes isn't known here, so it pays half the penalty either way.
  void visitBranchInst(BranchInst& branch) {
    const Loop* loop = plan_.loops().getLoopFor(branch.getParent());
    const bool goesBack = loop && loop->getLoopLatch() == branch.getParent();
    if (plan_.endsHardwareLoop(branch) || (!goesBack && (isPipelined() || !branch.isConditional())))
      return;
    const Cycles penalty = isPipelined() ? 0 : costs_.takenBranch / (goesBack ? 1 : 2);
    add({OperationKind::Branch, penalty + (branch.isConditional() ? costs_.branch : 0)},
        sourcesOf(plan_.operandsOf(branch)), 0);
  }

  void visitLoadInst(LoadInst& load) {
    Type* type = load.getType();
    Elements sources = sourcesOf(plan_.operandsOf(load));
    if (stretch_.kind == Stretch::Kind::PipelinedLoop) {
      sources.push_back(add({OperationKind::Input}, {}, 0));
      loadsOfIteration_.emplace_back(&load, sources.back());
    }
    Elements loaded(RegisterLayout::elementsOf(type));
    if (isSplitIntoElements(load, device_)) {
      for (unsigned i = 0; i < loaded.size(); ++i)
        loaded[i] = access(load, sources, i);
      elements_[&load] = registers_.isPacked(type) ? repacked(type, loaded, combines_) : loaded;
    } else {
      std::ranges::fill(loaded, access(load, sources, std::nullopt));
      elements_[&load] = loaded.size() == 1 ? loaded : gathered(type, loaded);
    }
  }

  void visitStoreInst(StoreInst& store) {
    const auto storeFrom = [&](Elements sources, std::optional<unsigned> element) {
      const OperationId address = elementsOf(plan_.addressOf(store).base).front();
      sources.push_back(address);
      const OperationId id = access(store, sources, element);
      model::Operation& operation = block_.operations[id];
      operation.readsLateBy = device_.pipeline.storeData;
      operation.lateOperands = find(operation.operands, address) - operation.operands.begin();
      storesOfIteration_.emplace_back(&store, id);
    };
    const Value* value = store.getValueOperand();
    if (!isSplitIntoElements(store, device_))
      storeFrom(elementsOf(value), std::nullopt);
    else
      for (unsigned i = 0; i < RegisterLayout::elementsOf(value->getType()); ++i)
        storeFrom({extracted(value, i)}, i);
  }

  void visitAtomicRMWInst(AtomicRMWInst& update) { atomic(update, update.getPointerOperand()); }
  void visitAtomicCmpXchgInst(AtomicCmpXchgInst& swap) { atomic(swap, swap.getPointerOperand()); }
  void visitSelectInst(SelectInst& select) { emit(select, fullAlu()); }
  void visitFCmpInst(FCmpInst& compare) { emit(compare, fullAlu()); }
  void visitUnaryOperator(UnaryOperator& negation) { emit(negation, fullAlu()); }

  /// Branches and selects test a register against zero by themselves.
  void visitICmpInst(ICmpInst& compare) {
    using namespace PatternMatch;
    const bool isImplied = combines_ && !compare.getType()->isVectorTy() &&
                           match(compare.getOperand(1), m_Zero()) &&
                           all_of(compare.users(), IsaPred<BranchInst, SelectInst>);
    emit(compare, isImplied ? Form{} : alu());
  }

  /// An access adds a constant by itself. With addressing modes it can add an index instead.
  void visitGetElementPtrInst(GetElementPtrInst& address) {
    const auto indices = count_if(address.indices(), [](Value* i) { return !isa<Constant>(i); });
    const Bytes scale = address.getDataLayout().getTypeAllocSize(address.getResultElementType());
    const auto addsIndex = [&](const User* user) {
      return getLoadStorePointerOperand(user) == &address &&
             cast<Instruction>(user)->getParent() == address.getParent() &&
             (scale == 1 || scale == accessedBytes(*cast<Instruction>(user)));
    };
    const bool isInAccess = combines_ && indices == 1 && !plan_.isSharedBase(address) &&
                            all_of(address.users(), addsIndex);
    Form additions = alu();
    additions.cycles *= isInAccess ? 0 : indices;
    emit(address, additions);
  }

  void visitBitCastInst(BitCastInst& cast) {
    const Elements from = elementsOf(cast.getOperand(0));
    Elements to(RegisterLayout::elementsOf(cast.getType()));
    for (unsigned i = 0; i < to.size(); ++i) {
      const std::size_t first = i * from.size() / to.size();
      const std::size_t end = divideCeil((i + 1) * from.size(), to.size());
      to[i] = add({}, ArrayRef(from).slice(first, end - first),
                  registers_.registersFor(cast.getType(), 1));
    }
    elements_[&cast] = to;
  }

  void visitCastInst(CastInst& cast) {
    // A load extends its scalar by itself.
    const bool isInLoad = isa<LoadInst>(cast.getOperand(0)) && !cast.getType()->isVectorTy();
    if (isa<ZExtInst, SExtInst>(cast) && !isInLoad)
      emit(cast, fullAlu());
    else if (isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst, FPExtInst, FPTruncInst>(cast))
      emit(cast, floatAdd(cast));
    else
      visitInstruction(cast);

    // A comparison gives a mask of the right width already.
    const Type* from = cast.getSrcTy();
    const Type* to = cast.getType();
    if (!from->isIntOrIntVectorTy(1) && from->getScalarSizeInBits() != to->getScalarSizeInBits() &&
        (registers_.isPacked(from) || registers_.isPacked(to)))
      elements_[&cast] = repacked(to, elementsOf(&cast), false);
  }

  void visitExtractElementInst(ExtractElementInst& extract) {
    const Value* vector = extract.getVectorOperand();
    if (const std::optional<unsigned> index = knownIndex(vector, extract.getIndexOperand()))
      elements_[&extract] = {extracted(vector, *index)};
    else
      emit(extract, registers_.isPacked(vector->getType()) ? repack() : Form{});
  }

  void visitInsertElementInst(InsertElementInst& insert) {
    const Type* type = insert.getType();
    const bool isPacked = registers_.isPacked(type);
    const std::optional<unsigned> index = knownIndex(&insert, insert.getOperand(2));
    if (!index) {
      emit(insert, isPacked ? repack() : Form{});
      return;
    }
    Elements result = elementsOf(insert.getOperand(0));
    const unsigned inPart = registers_.elementsInPart(type);
    const auto part =
        MutableArrayRef(result).drop_front(*index / inPart * inPart).take_front(inPart);
    const OperationId scalar = elementsOf(insert.getOperand(1)).front();
    const bool startsPart = combines_ && *index % inPart == 0 && part.front() == noOperation;
    std::ranges::fill(part, !isPacked || startsPart
                                ? scalar
                                : add(repack(), {scalar, result[*index]},
                                      registers_.registersFor(type, part.size())));
    elements_[&insert] = result;
  }

  void visitShuffleVectorInst(ShuffleVectorInst& shuffle) {
    const Type* type = shuffle.getType();
    Elements both = elementsOf(shuffle.getOperand(0));
    append_range(both, elementsOf(shuffle.getOperand(1)));
    const ArrayRef<int> mask = shuffle.getShuffleMask();
    Elements result;
    for (const int index : mask)
      result.push_back(index < 0 ? noOperation : both[index]);

    const unsigned inPart = registers_.elementsInPart(type);
    const bool movesWholeParts = all_of(enumerate(mask), [&](const auto& entry) {
      const auto first = mask[entry.index() / inPart * inPart];
      return entry.value() < 0 ||
             (first % inPart == 0 &&
              entry.value() - first == static_cast<int>(entry.index() % inPart));
    });
    if (!registers_.isPacked(type) || (combines_ && movesWholeParts))
      elements_[&shuffle] = result;
    else if (all_equal(mask))
      elements_[&shuffle].assign(mask.size(), add(combines_ ? repack() : Form{}, {result.front()},
                                                  registers_.registersFor(type, inPart)));
    else
      elements_[&shuffle] = repacked(type, result, false);
  }

  void visitBinaryOperator(BinaryOperator& binary) {
    const unsigned opcode = binary.getOpcode();
    if (const Instruction* folded = foldedInto(binary)) {
      Values operands = plan_.operandsOf(*folded);
      operands.push_back(binary.getOperand(binary.getOperand(0) == folded ? 1 : 0));
      Form form = folded->isShift() ? fullAlu() : multiply(costs_.multiply);
      if (!folded->isShift())
        form.kind = OperationKind::MultiplyAdd;
      elements_[&binary] = compute(binary, form, operands);
    } else if (opcode == Instruction::FDiv || opcode == Instruction::FRem) {
      emit(binary, floating(binary, costs_.floatDivide), 1);
    } else if (opcode == Instruction::FMul) {
      emit(binary, floating(binary, costs_.floatOp));
    } else if (binary.getType()->isFPOrFPVectorTy()) {
      emit(binary, floatAdd(binary));
    } else if (binary.isIntDivRem() && !isa<Constant>(binary.getOperand(1))) {
      emit(binary, multiply(costs_.divide), 1);
    } else if (binary.isIntDivRem()) { // Becomes two multiplies at most.
      emit(binary, multiply(costs_.multiply * 2));
    } else {
      emit(binary, opcode == Instruction::Mul ? multiply(costs_.multiply) : alu());
    }
  }

  void visitIntrinsicInst(IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    const bool onlyPicksBits = is_contained(
        {Intrinsic::fabs, Intrinsic::copysign, Intrinsic::minnum, Intrinsic::maxnum}, id);
    if (id == Intrinsic::fma || id == Intrinsic::fmuladd)
      multiplyAdd(call);
    else if (id == Intrinsic::sqrt)
      emit(call, floating(call, sqrtCost(call)), 1);
    else if (call.getType()->isFPOrFPVectorTy() && !onlyPicksBits)
      emit(call, floatAdd(call));
    else
      emit(call, isa<MinMaxIntrinsic>(call) ? alu() : fullAlu());
  }

  void visitCallInst(CallInst& call) {
    if (primitiveOf(call) == Primitive::Sleef)
      runAlone(call,
               scaled(call, config::mathPrice(device_, familyMemberOf(call).split('_').first)));
    else if (runsAlone(call))
      runAlone(call, costs_.alu);
    else if (!opOf(call) && primitiveOf(call) != Primitive::Check)
      emit(call, alu());
  }

private:
  /// For each element of a value, the operation that yields it.
  using Elements = SmallVector<OperationId, 4>;
  using Values = SmallVector<const Value*, 4>;

  struct Form {
    OperationKind kind = OperationKind::Free;
    Cycles cycles = 0;
    Cycles latency = 1;
  };

  [[nodiscard]] Form alu() const { return {OperationKind::Alu, costs_.alu, device_.pipeline.alu}; }
  [[nodiscard]] Form fullAlu() const {
    return {OperationKind::FullAlu, costs_.alu, device_.pipeline.alu};
  }
  [[nodiscard]] Form repack() const {
    return costs_.repack == 0 ? Form{} : Form{OperationKind::FullAlu, costs_.repack};
  }
  [[nodiscard]] Form multiply(Cycles cycles) const {
    return {OperationKind::Multiply, cycles, device_.pipeline.multiply};
  }
  [[nodiscard]] Form floating(const Instruction& instruction, Cycles singleCost,
                              OperationKind kind = OperationKind::Multiply) const {
    return {kind, scaled(instruction, singleCost), device_.pipeline.floatOp};
  }
  [[nodiscard]] Form floatAdd(const Instruction& instruction) const {
    return floating(instruction, costs_.floatOp,
                    device_.slots.floatAdd == 0 ? OperationKind::Multiply
                                                : OperationKind::FloatAdd);
  }

  [[nodiscard]] Cycles scaled(const Instruction& instruction, Cycles singleCost) const {
    const bool isDouble = instruction.getType()->getScalarType()->isDoubleTy() ||
                          instruction.getOperand(0)->getType()->getScalarType()->isDoubleTy();
    return isDouble ? singleCost * costs_.doubleOp / costs_.floatOp : singleCost;
  }

  [[nodiscard]] Cycles sqrtCost(const IntrinsicInst& root) const {
    if (root.hasApproxFunc() && costs_.fastSqrt != 0)
      return costs_.fastSqrt;
    return costs_.sqrt != 0 ? costs_.sqrt : costs_.floatDivide;
  }

  [[nodiscard]] bool isPipelined() const { return stretch_.kind != Stretch::Kind::Block; }

  /// The product, or the shift by a little, that an addition takes in.
  [[nodiscard]] const Instruction* foldedInto(const Instruction& sum) const {
    using namespace PatternMatch;
    const bool adds = match(&sum, m_AddLike(m_Value(), m_Value()));
    if (!combines_ || (!adds && sum.getOpcode() != Instruction::Sub) || plan_.isCounter(sum))
      return nullptr;
    for (const Value* operand : drop_begin(sum.operand_values(), adds ? 0 : 1)) {
      const auto* term = dyn_cast<Instruction>(operand);
      std::uint64_t bits = 0;
      if (term && term->hasOneUse() && term->getParent() == sum.getParent() &&
          !plan_.isCounter(*term) &&
          (term->getOpcode() == Instruction::Mul ||
           (match(term, m_Shl(m_Value(), m_ConstantInt(bits))) && bits <= 4)))
        return term;
    }
    return nullptr;
  }

  [[nodiscard]] bool isFolded(const Instruction& term) const {
    return term.hasOneUse() && plan_.isComputed(*term.user_back()) &&
           foldedInto(*term.user_back()) == &term;
  }

  /// The loop over work-items runs along the first dimension. What it doesn't change comes before
  /// it.
  bool isHoisted(const Instruction& instruction) {
    if (stretch_.kind != Stretch::Kind::WorkItemLoop || isa<PHINode>(instruction) ||
        instruction.mayHaveSideEffects() || instruction.isTerminator())
      return false;
    if (is_contained({Primitive::LocalId, Primitive::GlobalId}, primitiveOf(instruction)) &&
        familyMemberOf(cast<CallInst>(instruction)) == "x")
      return false;
    if (const auto* load = dyn_cast<LoadInst>(&instruction))
      if (load->getPointerAddressSpace() != ConstantSpace &&
          !isIdentifiedObject(getUnderlyingObject(load->getPointerOperand())))
        return false;
    const auto staysTheSame = [&](const Value* operand) {
      return !isa<Instruction>(operand) || hoisted_.contains(operand);
    };
    return !isa<AllocaInst>(instruction) && all_of(plan_.operandsOf(instruction), staysTheSame) &&
           hoisted_.insert(&instruction).second;
  }

  static std::optional<unsigned> knownIndex(const Value* vector, const Value* index) {
    const auto* number = dyn_cast<ConstantInt>(index);
    if (!number || number->getValue().uge(RegisterLayout::elementsOf(vector->getType())))
      return std::nullopt;
    return number->getZExtValue();
  }

  /// A free operation on one value, or on none, is that value.
  OperationId add(Form form, ArrayRef<OperationId> sources, unsigned registers) {
    std::vector<OperationId> operands;
    for (const OperationId source : sources)
      if (source != noOperation && !is_contained(operands, source))
        operands.push_back(source);
    const bool isRenaming = form.cycles == 0 && operands.size() <= 1 &&
                            (form.kind == OperationKind::Free || form.kind == OperationKind::Alu);
    if (isRenaming && (operands.empty() || block_.operations[operands.front()].registers != 0))
      return operands.empty() ? noOperation : operands.front();
    block_.operations.push_back({.kind = form.kind,
                                 .cycles = form.cycles,
                                 .latency = form.latency,
                                 .operands = std::move(operands),
                                 .registers = registers,
                                 .origin = origin_});
    return block_.operations.size() - 1;
  }

  /// Makes each group of `atOnce` elements with `make(first, count)`.
  Elements byParts(unsigned elements, unsigned atOnce,
                   function_ref<OperationId(unsigned, unsigned)> make) {
    Elements result;
    for (unsigned first = 0; first < elements; first += atOnce) {
      const unsigned count = std::min(atOnce, elements - first);
      const OperationId part = make(first, count);
      if (part != noOperation && count < elements)
        block_.operations[part].isVectorPart = true;
      result.append(count, part);
    }
    return result;
  }

  /// A value from elsewhere becomes inputs of the block.
  Elements elementsOf(const Value* value) {
    const Type* type = value->getType();
    const unsigned all = RegisterLayout::elementsOf(type);
    if (!RegisterLayout::needsRegisters(*value))
      return Elements(all, noOperation);
    if (const auto* known = elements_.find(value); known != elements_.end())
      return known->second;
    Elements inputs =
        byParts(registers_.distinctElements(*value), registers_.elementsInPart(type),
                [&](unsigned /*first*/, unsigned count) {
                  return add({OperationKind::Input}, {}, registers_.registersFor(type, count));
                });
    inputs.resize(all, inputs.front());
    return elements_[value] = inputs;
  }

  Elements sourcesOf(ArrayRef<const Value*> values) {
    Elements sources;
    for (const Value* value : values)
      append_range(sources, elementsOf(value));
    return sources;
  }

  Elements compute(const Instruction& instruction, Form form, ArrayRef<Elements> operands,
                   unsigned mostAtOnce = ~0U) {
    const Type* type = instruction.getType();
    const unsigned elements = RegisterLayout::elementsOf(type);
    unsigned atOnce = std::min(mostAtOnce, registers_.elementsInPart(type));
    if (isa<CastInst, CmpInst>(instruction))
      atOnce = std::min(atOnce, registers_.elementsInPart(instruction.getOperand(0)->getType()));
    return byParts(elements, atOnce, [&](unsigned first, unsigned count) {
      Elements sources;
      for (const ArrayRef<OperationId> operand : operands)
        append_range(sources, operand.size() == elements ? operand.slice(first, count) : operand);
      return add(form, sources, registers_.registersFor(type, count));
    });
  }

  Elements compute(const Instruction& instruction, Form form, const Values& operands,
                   unsigned mostAtOnce = ~0U) {
    const auto elements = [&](const Value* operand) { return elementsOf(operand); };
    return compute(instruction, form, to_vector<4>(map_range(operands, elements)), mostAtOnce);
  }

  void emit(const Instruction& instruction, Form form, unsigned mostAtOnce = ~0U) {
    elements_[&instruction] = compute(instruction, form, plan_.operandsOf(instruction), mostAtOnce);
  }

  void multiplyAdd(const IntrinsicInst& call) {
    if (device_.slots.floatAdd == 0) {
      emit(call, floating(call, costs_.floatOp, OperationKind::MultiplyAdd));
      return;
    }
    const Elements terms[] = {compute(call, floating(call, costs_.floatOp),
                                      Values{call.getArgOperand(0), call.getArgOperand(1)}),
                              elementsOf(call.getArgOperand(2))};
    elements_[&call] = compute(call, floatAdd(call), terms);
  }

  /// Gives each part of a vector its register, once its elements are there.
  Elements gathered(const Type* type, const Elements& elements) {
    return byParts(elements.size(), registers_.elementsInPart(type),
                   [&](unsigned first, unsigned count) {
                     return add({}, ArrayRef(elements).slice(first, count),
                                registers_.registersFor(type, count));
                   });
  }

  /// Moves each element to its place. That of a part's first element may be where it is already.
  Elements repacked(const Type* type, Elements elements, bool keepsFirst) {
    for (unsigned i = 0; i < elements.size(); ++i)
      if (!keepsFirst || i % registers_.elementsInPart(type) != 0)
        elements[i] = add(repack(), {elements[i]}, 0);
    return gathered(type, elements);
  }

  OperationId extracted(const Value* vector, unsigned index) {
    const Type* type = vector->getType();
    const OperationId part = elementsOf(vector)[index];
    const bool isInPlace = !registers_.isPacked(type) || isa<Constant>(vector) ||
                           (combines_ && index % registers_.elementsInPart(type) == 0);
    return isInPlace ? part : add(repack(), {part}, registers_.registersFor(type, 1));
  }

  /// Of one element, or of the whole value. The registers of a packed vector belong to its parts.
  OperationId access(const Instruction& instruction, ArrayRef<OperationId> sources,
                     std::optional<unsigned> element) {
    const Type* type = instruction.getType();
    const bool isLoad = isa<LoadInst>(instruction);
    Bytes size = accessedBytes(instruction);
    Address address = plan_.addressOf(instruction);
    if (element) {
      size /= piecesOf(instruction, device_);
      address.offset += static_cast<std::int64_t>(*element * size);
    }
    const bool isAligned = alignmentOf(instruction) >= std::min(size, device_.widths.access);
    const Cycles cycles = divideCeil(size, device_.widths.access) *
                          (costs_.memory + (isAligned ? 0 : costs_.unaligned));
    const bool holdsResult = !type->isVectorTy() || (element && !registers_.isPacked(type));
    const OperationId id = add(isLoad ? Form{OperationKind::Load, cycles, device_.pipeline.load}
                                      : Form{OperationKind::Store, cycles},
                               sources, holdsResult ? registers_.registersFor(type, 1) : 0);
    order_.order(instruction, address, size);
    return id;
  }

  void runAlone(const Instruction& call, Cycles cycles) {
    const unsigned elements = RegisterLayout::elementsOf(call.getType());
    const OperationId id = add({OperationKind::Call, cycles}, sourcesOf(plan_.operandsOf(call)),
                               registers_.registersFor(call.getType(), elements));
    elements_[&call].assign(elements, id);
  }

  /// The round trip of a global atomic is a stall, which the engines add.
  void atomic(const Instruction& instruction, const Value* pointer) {
    // A generic pointer may have been cast from a local one.
    const unsigned space = getUnderlyingObject(pointer)->getType()->getPointerAddressSpace();
    runAlone(instruction, space == LocalSpace ? costs_.localAtomic : costs_.memory);
  }

  void keepAlive(ArrayRef<OperationId> elements) {
    for (const OperationId id : elements)
      if (id != noOperation)
        block_.operations[id].isLiveOut = true;
  }

  /// Steps the counters, and notes what one iteration hands to the next.
  void closeLoop(const Loop& loop) {
    for (const Instruction* counter : plan_.countersOf(loop)) {
      const OperationId now = elementsOf(counter).front();
      const OperationId next = add(alu(), {now}, block_.operations[now].registers);
      keepAlive(next);
      if (block_.isLoop)
        block_.carried.push_back({now, next});
    }
    if (!block_.isLoop)
      return;
    for (const PHINode& phi : loop.getHeader()->phis()) {
      if (!plan_.isComputed(phi))
        continue;
      const Elements inputs = elementsOf(&phi);
      const Elements nexts = elementsOf(phi.getIncomingValueForBlock(loop.getLoopLatch()));
      keepAlive(nexts);
      for (unsigned i = 0; i < inputs.size(); ++i)
        if (nexts[i] != noOperation && (i == 0 || inputs[i] != inputs[i - 1]))
          block_.carried.push_back({inputs[i], nexts[i]});
    }
    for (const auto& [load, input] : loadsOfIteration_)
      for (const auto& [store, operation] : storesOfIteration_)
        if (AccessOrder::mayShareMemory(*store, *load) &&
            plan_.mayFeedLaterIteration(*store, *load))
          block_.carried.push_back({input, operation});
  }

  const Stretch& stretch_;
  const CodePlan& plan_;
  const config::Device& device_;
  const config::InstructionCosts& costs_;
  RegisterLayout registers_;
  bool combines_;
  model::Block block_;
  AccessOrder order_;
  unsigned origin_ = 0;
  MapVector<const Value*, Elements> elements_;
  DenseSet<const Value*> hoisted_;
  /// Each load has an input that stands for the stores of earlier iterations.
  SmallVector<std::pair<const LoadInst*, OperationId>> loadsOfIteration_;
  SmallVector<std::pair<const StoreInst*, OperationId>> storesOfIteration_;
};

} // namespace

model::Block selectOperations(const Stretch& stretch, const CodePlan& plan,
                              const Liveness& liveness, const config::Device& device) {
  return OperationSelector(stretch, plan, device).run(liveness);
}

unsigned piecesOf(const Instruction& access, const config::Device& device) {
  if (isSplitIntoElements(access, device))
    return RegisterLayout::elementsOf(access.getAccessType());
  return divideCeil(accessedBytes(access), device.widths.access);
}

} // namespace mppasim::codegen
