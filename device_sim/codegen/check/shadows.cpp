// Computes which bits of each value are unset.
//
// A value's *shadow* is an integer of its size, with a 1 for each unset bit, and its *origin* says
// where those came from. Bitwise operations, shifts, sums and comparisons are followed exactly. A
// product is unset from its lowest doubtful bit up. For the rest, any unset bit of an operand makes
// the result's whole element unset. The scheme is that of Stepanov and Serebryany,
// "MemorySanitizer: fast detector of uninitialized memory use in C++" (CGO 2015).
//
// The program's own branch on an unset value is reported. A built-in's is not, since its result may
// never be used. Instead, each phi whose incoming edge that branch decides becomes unset.
#include "device_sim/codegen/check/shadows.h"

#include "device_sim/codegen/lower/ops.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstVisitor.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

Value* hasSetBits(IRBuilderBase& b, Value* bits) {
  Type* type = bits->getType();
  if (!type->isAggregateType())
    return b.CreateIsNotNull(b.CreateBitCast(bits, b.getIntNTy(type->getPrimitiveSizeInBits())));
  Value* any = b.getFalse();
  for (unsigned i = 0; ExtractValueInst::getIndexedType(type, i); ++i)
    any = b.CreateOr(any, hasSetBits(b, b.CreateExtractValue(bits, i)));
  return any;
}

/// All bits set where `flags` are. One flag stands for every element and member.
Value* spreadFlags(IRBuilderBase& b, Value* flags, Type* type) {
  if (type->isAggregateType()) {
    Value* whole = Constant::getNullValue(type);
    for (unsigned i = 0; Type* member = ExtractValueInst::getIndexedType(type, i); ++i)
      whole = b.CreateInsertValue(whole, spreadFlags(b, flags, member), i);
    return whole;
  }
  return b.CreateSelect(flags, Constant::getAllOnesValue(type), Constant::getNullValue(type));
}

/// A built-in branches on a whole vector only to skip work that no element needs. One unset element
/// there must not spoil the others.
bool followsBranches(const PHINode& phi) { return !phi.getType()->isVectorTy(); }

/// Each visit gives the bits of the instruction's shadow.
class ShadowRules : public InstVisitor<ShadowRules, Value*> {
public:
  ShadowRules(IRBuilderBase& builder, const Shadows& shadows, Instruction& instruction)
      : b_(builder), shadows_(shadows), instruction_(instruction),
        type_(shadows.typeFor(instruction.getType())) {}

  /// Any unset bit of an operand's element spoils that whole element of the result.
  Value* visitInstruction(Instruction& instruction) {
    const auto* vector = dyn_cast<FixedVectorType>(type_);
    Value* result = Constant::getNullValue(type_);
    Value* spoilsAll = nullptr;
    for (Value* operand : instruction.operands()) {
      if (!shadows_.isSuspect(operand))
        continue;
      Value* bits = shadows_.of(operand).bits;
      const auto* other = dyn_cast<FixedVectorType>(bits->getType());
      if (vector && other && vector->getNumElements() == other->getNumElements())
        result = b_.CreateOr(b_.CreateSExt(b_.CreateIsNotNull(bits), type_), result);
      else
        spoilsAll = spoilsAll ? b_.CreateOr(spoilsAll, hasSetBits(b_, bits)) : hasSetBits(b_, bits);
    }
    return spoilsAll ? b_.CreateSelect(spoilsAll, spreadFlags(b_, b_.getTrue(), type_), result)
                     : result;
  }

  Value* visitBinaryOperator(BinaryOperator& operation) {
    if (operation.isShift())
      return b_.CreateOr(b_.CreateBinOp(operation.getOpcode(), bits(0), value(1)), spoiled(1));
    switch (operation.getOpcode()) {
    // A carry is in doubt where the least and the greatest possible results differ.
    case Instruction::Add:
      return differences(
          {b_.CreateAdd(least(0), least(1)), b_.CreateAdd(greatest(0), greatest(1))});
    case Instruction::Sub:
      return differences(
          {b_.CreateSub(least(0), greatest(1)), b_.CreateSub(greatest(0), least(1))});
    case Instruction::Xor: return b_.CreateOr(bits(0), bits(1));
    // A defined 0 settles a bit of an `and`, and a defined 1 one of an `or`.
    case Instruction::And: return eitherUnless(value(0), value(1));
    case Instruction::Or: return eitherUnless(b_.CreateNot(value(0)), b_.CreateNot(value(1)));
    case Instruction::Mul: return b_.CreateOr({timesOther(0), timesOther(1)});
    default: return visitInstruction(operation);
    }
  }

  /// The result is defined if it is the same for all values that the unset bits could have.
  Value* visitICmpInst(ICmpInst& compare) {
    if (compare.isEquality()) {
      Value* unset = b_.CreateOr(bits(0), bits(1));
      Value* differ = b_.CreateAnd(b_.CreateXor(value(0), value(1)), b_.CreateNot(unset));
      return b_.CreateAnd(b_.CreateIsNotNull(unset), b_.CreateIsNull(differ));
    }
    const auto range = [&](unsigned operand) {
      Value* number = value(operand);
      Type* type = number->getType();
      if (compare.isSigned())
        number = b_.CreateXor(
            number, ConstantInt::get(type, APInt::getSignMask(type->getScalarSizeInBits())));
      return std::pair(b_.CreateAnd(number, b_.CreateNot(bits(operand))),
                       b_.CreateOr(number, bits(operand)));
    };
    const auto [leftLeast, leftMost] = range(0);
    const auto [rightLeast, rightMost] = range(1);
    const CmpInst::Predicate predicate = compare.getUnsignedPredicate();
    Value* atOneEnd = b_.CreateICmp(predicate, leftLeast, rightMost);
    return b_.CreateXor(atOneEnd, b_.CreateICmp(predicate, leftMost, rightLeast));
  }

  Value* visitSelectInst(SelectInst& select) {
    Value* chosen = b_.CreateSelect(select.getCondition(), bits(1), bits(2));
    if (!shadows_.isSuspect(select.getCondition()))
      return chosen;
    Value* doubtful = type_->isAggregateType()
                          ? spreadFlags(b_, b_.getTrue(), type_)
                          : b_.CreateOr({b_.CreateXor(value(1), value(2)), bits(1), bits(2)});
    return b_.CreateSelect(bits(0), doubtful, chosen);
  }

  Value* visitCastInst(CastInst& cast) {
    if (isa<SExtInst>(cast))
      return b_.CreateSExt(bits(0), type_);
    if (isa<BitCastInst>(cast))
      return b_.CreateBitCast(bits(0), type_);
    if (isa<ZExtInst, TruncInst, PtrToIntInst, IntToPtrInst, AddrSpaceCastInst>(cast))
      return b_.CreateZExtOrTrunc(bits(0), type_);
    return visitInstruction(cast);
  }

  Value* visitFreezeInst(FreezeInst& /*freeze*/) { return bits(0); }
  Value* visitExtractElementInst(ExtractElementInst& extract) {
    return b_.CreateOr(b_.CreateExtractElement(bits(0), extract.getIndexOperand()),
                       spoiledByIndex(1));
  }
  Value* visitInsertElementInst(InsertElementInst& insert) {
    return b_.CreateOr(b_.CreateInsertElement(bits(0), bits(1), insert.getOperand(2)),
                       spoiledByIndex(2));
  }
  Value* visitShuffleVectorInst(ShuffleVectorInst& shuffle) {
    return b_.CreateShuffleVector(bits(0), bits(1), shuffle.getShuffleMask());
  }
  Value* visitExtractValueInst(ExtractValueInst& extract) {
    return b_.CreateExtractValue(bits(0), extract.getIndices());
  }
  Value* visitInsertValueInst(InsertValueInst& insert) {
    return b_.CreateInsertValue(bits(0), bits(1), insert.getIndices());
  }

  Value* visitIntrinsicInst(IntrinsicInst& call) {
    switch (const Intrinsic::ID id = call.getIntrinsicID()) {
    case Intrinsic::bswap:
    case Intrinsic::bitreverse: return b_.CreateUnaryIntrinsic(id, bits(0));
    case Intrinsic::fshl:
    case Intrinsic::fshr:
      return b_.CreateOr(b_.CreateIntrinsic(id, {type_}, {bits(0), bits(1), value(2)}), spoiled(2));
    default: return visitInstruction(call);
    }
  }

private:
  [[nodiscard]] Value* bits(unsigned operand) const {
    return shadows_.of(instruction_.getOperand(operand)).bits;
  }
  /// As an integer. A conversion that is out of range gives poison, which the kernel itself goes on
  /// to replace. It must not get into a shadow, or LLVM would remove the test of that shadow.
  Value* value(unsigned operand) {
    Value* number = instruction_.getOperand(operand);
    if (isa<FPToSIInst, FPToUIInst>(number))
      number = b_.CreateFreeze(number);
    return b_.CreateBitOrPointerCast(number, bits(operand)->getType());
  }
  Value* least(unsigned operand) {
    return b_.CreateAnd(value(operand), b_.CreateNot(bits(operand)));
  }
  Value* greatest(unsigned operand) { return b_.CreateOr(value(operand), bits(operand)); }
  Value* differences(std::pair<Value*, Value*> results) {
    return b_.CreateOr({b_.CreateXor(results.first, results.second), bits(0), bits(1)});
  }
  /// The bits of a product that one factor's unset bits can reach. A power of two only shifts them.
  Value* timesOther(unsigned operand) {
    if (!shadows_.isSuspect(instruction_.getOperand(operand)))
      return Constant::getNullValue(type_);
    Value* factor = greatest(1 - operand);
    Value* lowestBit = b_.CreateAnd(factor, b_.CreateNeg(factor));
    Value* shifted = b_.CreateMul(bits(operand), lowestBit);
    Value* andAbove = b_.CreateOr(shifted, b_.CreateNeg(shifted));
    return b_.CreateSelect(b_.CreateICmpEQ(factor, lowestBit), shifted, andAbove);
  }
  Value* spoiled(unsigned operand) {
    return b_.CreateSExt(b_.CreateIsNotNull(bits(operand)), type_);
  }
  Value* spoiledByIndex(unsigned operand) {
    return spreadFlags(b_, hasSetBits(b_, bits(operand)), type_);
  }
  Value* eitherUnless(Value* leftIsOpen, Value* rightIsOpen) {
    return b_.CreateOr({b_.CreateAnd(bits(0), bits(1)), b_.CreateAnd(leftIsOpen, bits(1)),
                        b_.CreateAnd(bits(0), rightIsOpen)});
  }

  IRBuilderBase& b_;
  const Shadows& shadows_;
  Instruction& instruction_;
  Type* type_;
};

} // namespace

Shadows::Shadows(IRBuilderBase& builder, ArrayRef<Instruction*> sources,
                 const BranchConditions& silentBranches)
    : b_(builder), suspects_(sources.begin(), sources.end()) {
  if (!sources.empty() && !silentBranches.empty())
    findDeciders(*sources.front()->getFunction(), silentBranches);
  DenseMap<const Value*, SmallVector<const Value*>> decided;
  for (const auto& [edge, conditions] : deciders_)
    for (const PHINode& phi : make_filter_range(edge.second->phis(), followsBranches))
      for (const Value* condition : conditions)
        decided[condition].push_back(&phi);

  for (SmallVector<const Value*> worklist(sources.begin(), sources.end()); !worklist.empty();) {
    const Value* suspect = worklist.pop_back_val();
    SmallVector<const Value*> dependants = decided.lookup(suspect);
    append_range(dependants, suspect->users());
    for (const Value* user : dependants)
      if (!user->getType()->isVoidTy() && !opOf(*user) && suspects_.insert(user).second)
        worklist.push_back(user);
  }
}

/// A branch decides an edge into a block if it dominates the edge, lies below the block's immediate
/// dominator or is that, and its arms have not met again before the edge.
void Shadows::findDeciders(Function& kernel, const BranchConditions& branches) {
  const DominatorTree dominators(kernel);
  const PostDominatorTree postDominators(kernel);
  for (const BasicBlock& to : kernel) {
    if (to.phis().empty())
      continue;
    const DomTreeNode* end = dominators[&to]->getIDom()->getIDom();
    for (const BasicBlock* from : predecessors(&to)) {
      for (const DomTreeNode* node = dominators[from]; node != end; node = node->getIDom()) {
        Value* condition = branches.lookup(node->getBlock());
        const BasicBlock* join =
            condition ? postDominators[node->getBlock()]->getIDom()->getBlock() : nullptr;
        if (join && (join == &to || !dominators.dominates(join, from)))
          deciders_[{from, &to}].push_back(condition);
      }
    }
  }
}

Type* Shadows::typeFor(Type* type) const {
  if (auto* record = dyn_cast<StructType>(type))
    return StructType::get(
        b_.getContext(),
        to_vector(map_range(record->elements(), [&](Type* member) { return typeFor(member); })));
  if (auto* array = dyn_cast<ArrayType>(type))
    return ArrayType::get(typeFor(array->getElementType()), array->getNumElements());
  return type->getWithNewType(
      b_.getIntNTy(type->isPtrOrPtrVectorTy() ? 64 : type->getScalarSizeInBits()));
}

Shadow Shadows::of(Value* value) const {
  if (const auto known = shadows_.find(value); known != shadows_.end())
    return known->second;
  return {Constant::getNullValue(typeFor(value->getType())), b_.getInt32(0)};
}

void Shadows::derive(Instruction& instruction) {
  assert(isSuspect(&instruction) && !shadows_.contains(&instruction));
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    phis_.push_back(phi);
    set(phi, {b_.CreatePHI(typeFor(phi->getType()), 2), b_.CreatePHI(b_.getInt32Ty(), 2)});
    return;
  }
  Value* origin = nullptr;
  for (Value* operand : reverse(instruction.operands())) {
    if (!isSuspect(operand))
      continue;
    const Shadow shadow = of(operand);
    origin = origin && origin != shadow.origin
                 ? b_.CreateSelect(hasSetBits(b_, shadow.bits), shadow.origin, origin)
                 : shadow.origin;
  }
  set(&instruction, {ShadowRules(b_, *this, instruction).visit(instruction), origin});
}

void Shadows::completePhis() {
  for (PHINode* phi : phis_) {
    const Shadow merged = of(phi);
    for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
      Shadow incoming = of(value);
      b_.SetInsertPoint(block->getTerminator());
      if (const int twin = cast<PHINode>(merged.bits)->getBasicBlockIndex(block); twin >= 0) {
        incoming = {cast<PHINode>(merged.bits)->getIncomingValue(twin),
                    cast<PHINode>(merged.origin)->getIncomingValue(twin)};
      } else if (followsBranches(*phi)) {
        if (const Shadow doubt = anyOf(deciders_.lookup({block, phi->getParent()})); doubt.bits)
          incoming = {b_.CreateSelect(doubt.bits,
                                      spreadFlags(b_, b_.getTrue(), merged.bits->getType()),
                                      incoming.bits),
                      b_.CreateSelect(doubt.bits, doubt.origin, incoming.origin)};
      }
      cast<PHINode>(merged.bits)->addIncoming(incoming.bits, block);
      cast<PHINode>(merged.origin)->addIncoming(incoming.origin, block);
    }
  }
}

Shadow Shadows::anyOf(ArrayRef<Value*> operands) {
  Shadow any;
  for (Value* operand : reverse(operands)) {
    if (!isSuspect(operand))
      continue;
    const Shadow shadow = of(operand);
    Value* isUnset = hasSetBits(b_, shadow.bits);
    any = any.bits ? Shadow{b_.CreateOr(any.bits, isUnset),
                            b_.CreateSelect(isUnset, shadow.origin, any.origin)}
                   : Shadow{isUnset, shadow.origin};
  }
  return any;
}

} // namespace mppasim::codegen
