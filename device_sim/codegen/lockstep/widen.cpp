// Widening emits an instruction in the cheapest form that its uniformity allows. A uniform or
// affine value is computed once, for the first lane. Any other becomes a 16-lane vector for each
// scalar in its type, so that the kernel's own vectors are taken apart and a swizzle only renames
// parts. What has no vector form is scalarised. Lowering has given all arithmetic a defined result,
// so idle lanes may compute on whatever they hold, and nothing here needs a mask.
#include "device_sim/codegen/lockstep/widen.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstVisitor.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

/// The operands that are data: all but a call's callee.
SmallVector<Value*, 4> dataOperands(Instruction& instruction) {
  if (auto* call = dyn_cast<CallInst>(&instruction))
    return SmallVector<Value*, 4>(call->args());
  return SmallVector<Value*, 4>(instruction.operands());
}

/// The number of scalars in `type` before the member at `indices`.
unsigned scalarsBefore(Type* type, ArrayRef<unsigned> indices) {
  unsigned count = 0;
  for (const unsigned index : indices) {
    for (unsigned before = 0; before < index; ++before)
      count += scalarsOf(ExtractValueInst::getIndexedType(type, before)).size();
    type = ExtractValueInst::getIndexedType(type, index);
  }
  return count;
}

class Widener : public InstVisitor<Widener, Parts> {
public:
  Widener(HostBuilder& builder, WaveValues& values, const host::Features& host)
      : b_(builder), values_(values), host_(host) {}

  /// The instruction itself, on the first lane's operands.
  Value* forFirstLane(Instruction& instruction) {
    return copy(instruction, [&](Value* operand) { return values_.first(operand); });
  }

  /// Whether the lanes of an affine value still differ by their steps after `instruction`.
  Value* stepsHold(Instruction& instruction) {
    Value* hold = b_.getTrue();
    for (Value* operand : dataOperands(instruction))
      hold = b_.CreateAnd(values_.stepsHold(operand), hold);
    const std::optional<LinearRange> range = linearRangeOf(instruction);
    if (!range)
      return hold;

    Value* operand = instruction.getOperand(0);
    Value* first = values_.first(operand);
    if (instruction.getOpcode() == Instruction::And)
      first = b_.CreateAnd(first, range->highest);
    const auto [down, up] = std::ranges::minmax(values_.uniformityOf(operand).steps);
    const auto atMost = range->isSigned ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE;
    if (up != 0)
      hold = b_.CreateAnd(b_.CreateICmp(atMost, first, b_.getInt(range->highest - up)), hold);
    if (down != 0)
      hold = b_.CreateAnd(b_.CreateICmp(atMost, b_.getInt(range->lowest - down), first), hold);
    return hold;
  }

  /// Whatever has no vector form runs once for each lane.
  Parts visitInstruction(Instruction& instruction) {
    Parts result;
    for (Type* scalar : scalarsOf(instruction.getType()))
      result.push_back(PoisonValue::get(laneVectorOf(scalar)));
    for (unsigned lane = 0; lane < laneCount; ++lane) {
      Value* value = copy(
          instruction, [&](Value* operand) { return values_.inLane(operand, b_.getInt32(lane)); });
      for (auto [part, scalar] : zip(result, values_.split(value)))
        part = b_.CreateInsertElement(part, scalar, lane);
    }
    return result;
  }

  Parts visitBinaryOperator(BinaryOperator& operation) {
    return byParts(operation, [&](ArrayRef<Value*> in) {
      if (operation.isIntDivRem() && operation.getType()->getScalarSizeInBits() <= 32 &&
          !isa<Constant>(in[1]))
        return divideAsDoubles(operation.getOpcode(), in[0], in[1]);
      return b_.CreateBinOp(operation.getOpcode(), in[0], in[1]);
    });
  }

  Parts visitUnaryOperator(UnaryOperator& negation) {
    return byParts(negation, [&](ArrayRef<Value*> in) { return b_.CreateFNeg(in[0]); });
  }

  Parts visitFreezeInst(FreezeInst& freeze) { return values_.parts(freeze.getOperand(0)); }

  Parts visitCmpInst(CmpInst& compare) {
    return byParts(compare, [&](ArrayRef<Value*> in) {
      return b_.CreateCmp(compare.getPredicate(), in[0], in[1]);
    });
  }

  Parts visitSelectInst(SelectInst& select) {
    Value* condition = select.getCondition();
    const bool allAlike = values_.isUniform(condition) && !condition->getType()->isVectorTy();
    return byParts(select, [&](ArrayRef<Value*> in) {
      return b_.CreateSelect(allAlike ? values_.first(condition) : in[0], in[1], in[2]);
    });
  }

  Parts visitCastInst(CastInst& cast) {
    Type* to = laneVectorOf(cast.getType()->getScalarType());
    return byParts(cast,
                   [&](ArrayRef<Value*> in) { return b_.CreateCast(cast.getOpcode(), in[0], to); });
  }

  Parts visitBitCastInst(BitCastInst& cast) {
    const unsigned fromBits = cast.getSrcTy()->getScalarSizeInBits();
    const unsigned toBits = cast.getDestTy()->getScalarSizeInBits();
    if (fromBits == toBits)
      return visitCastInst(cast);
    if (std::max(fromBits, toBits) % std::min(fromBits, toBits) != 0)
      return visitInstruction(cast);
    return values_.regroup(values_.parts(cast.getOperand(0)), cast.getType()->getScalarType());
  }

  Parts visitExtractElementInst(ExtractElementInst& extract) {
    const Parts elements = values_.parts(extract.getVectorOperand());
    if (const auto* index = dyn_cast<ConstantInt>(extract.getIndexOperand()))
      return {elements[index->getZExtValue()]};
    Value* chosen = elements.front();
    for (unsigned i = 1; i < elements.size(); ++i)
      chosen = b_.CreateSelect(isIndex(extract.getIndexOperand(), i), elements[i], chosen);
    return {chosen};
  }

  Parts visitInsertElementInst(InsertElementInst& insert) {
    Parts elements = values_.parts(insert.getOperand(0));
    Value* inserted = values_.lanes(insert.getOperand(1));
    if (const auto* index = dyn_cast<ConstantInt>(insert.getOperand(2))) {
      elements[index->getZExtValue()] = inserted;
      return elements;
    }
    for (auto [i, element] : enumerate(elements))
      element = b_.CreateSelect(isIndex(insert.getOperand(2), i), inserted, element);
    return elements;
  }

  Parts visitShuffleVectorInst(ShuffleVectorInst& shuffle) {
    Parts both = values_.parts(shuffle.getOperand(0));
    both.append(values_.parts(shuffle.getOperand(1)));
    return to_vector<4>(map_range(shuffle.getShuffleMask(), [&](int i) { return both[i]; }));
  }

  Parts visitExtractValueInst(ExtractValueInst& extract) {
    Value* whole = extract.getAggregateOperand();
    return Parts(ArrayRef(values_.parts(whole))
                     .slice(scalarsBefore(whole->getType(), extract.getIndices()),
                            scalarsOf(extract.getType()).size()));
  }

  Parts visitInsertValueInst(InsertValueInst& insert) {
    Parts whole = values_.parts(insert.getAggregateOperand());
    llvm::copy(values_.parts(insert.getInsertedValueOperand()),
               whole.begin() + scalarsBefore(insert.getType(), insert.getIndices()));
    return whole;
  }

  Parts visitIntrinsicInst(IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    const auto staysScalar = [&](const Use& argument) {
      return isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo());
    };
    if (!isTriviallyVectorizable(id) || any_of(call.args(), [&](const Use& argument) {
          return staysScalar(argument) && !values_.isUniform(argument);
        }))
      return visitInstruction(call);

    return byParts(call, [&](ArrayRef<Value*> in) {
      SmallVector<Value*, 4> arguments(in);
      for (const Use& argument : call.args())
        if (staysScalar(argument))
          arguments[argument.getOperandNo()] = values_.first(argument);
      return b_.CreateIntrinsic(laneVectorOf(call.getType()->getScalarType()), id, arguments);
    });
  }

  Parts visitCallInst(CallInst& call) {
    if (opOf(call) == Op::Query) {
      Type* ids = laneVectorOf(b_.getInt32Ty());
      Value* table = b_.ownField(b_.getPtrTy(), offsetof(WaveState, laneLocalIds));
      Value* row = b_.CreateConstGEP1_64(ids, table, constantOperand(call, 1));
      return {
          b_.CreateZExt(b_.CreateAlignedLoad(ids, row, Align(4)), laneVectorOf(call.getType()))};
    }
    if (opOf(call) || host_.mathVectorBits == 0)
      return visitInstruction(call);

    const unsigned width = host_.mathVectorBits / call.getType()->getScalarSizeInBits();
    return byParts(call, [&](ArrayRef<Value*> in) {
      SmallVector<Value*, 4> pieces;
      for (unsigned lane = 0; lane < laneCount; lane += width) {
        const auto pieceOf = [&](Value* argument) {
          return b_.CreateShuffleVector(argument, createSequentialMask(lane, width, 0));
        };
        pieces.push_back(b_.callSleef(call, to_vector(map_range(in, pieceOf))));
      }
      return pieces.size() == 1 ? pieces.front() : concatenateVectors(b_, pieces);
    });
  }

private:
  Value* copy(Instruction& instruction, function_ref<Value*(Value*)> mapOperand) {
    const auto operands = to_vector(map_range(dataOperands(instruction), mapOperand));
    if (opOf(instruction))
      return b_.fixedOp(cast<CallInst>(instruction), operands);
    if (primitiveOf(instruction) == Primitive::Sleef)
      return b_.callSleef(cast<CallInst>(instruction), operands);
    Instruction* clone = instruction.clone();
    for (const auto [i, operand] : enumerate(operands))
      clone->setOperand(i, operand);
    return b_.Insert(clone);
  }

  /// Calls `emit` for each part of the result, with the operands' matching parts. A scalar operand
  /// matches every part.
  Parts byParts(Instruction& instruction, function_ref<Value*(ArrayRef<Value*>)> emit) {
    SmallVector<Parts, 4> operands;
    for (Value* operand : dataOperands(instruction))
      operands.push_back(values_.parts(operand));
    Parts result;
    for (const std::size_t i : seq(scalarsOf(instruction.getType()).size()))
      result.push_back(emit(to_vector(
          map_range(operands, [&](const Parts& parts) { return parts[i % parts.size()]; }))));
    return result;
  }

  Value* isIndex(Value* index, unsigned wanted) {
    Value* indices = values_.lanes(index);
    return b_.CreateICmpEQ(indices, ConstantInt::get(indices->getType(), wanted));
  }

  /// Hosts have no vector integer division, but a double holds a 32-bit quotient exactly enough.
  Value* divideAsDoubles(unsigned opcode, Value* dividend, Value* divisor) {
    const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
    const auto toDouble = [&](Value* value) {
      return b_.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, value,
                           laneVectorOf(b_.getDoubleTy()));
    };
    Value* real = b_.CreateFDiv(toDouble(dividend), toDouble(divisor));
    Value* quotient = b_.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, real,
                                    dividend->getType());
    if (opcode == Instruction::SDiv || opcode == Instruction::UDiv)
      return quotient;
    return b_.CreateSub(dividend, b_.CreateMul(quotient, divisor));
  }

  HostBuilder& b_;
  WaveValues& values_;
  const host::Features& host_;
};

} // namespace

void widen(Instruction& instruction, HostBuilder& builder, WaveValues& values,
           const host::Features& host) {
  assert(!isa<PHINode>(instruction) && !instruction.isTerminator() &&
         "the driver emits control flow");
  const Uniformity uniformity = values.uniformityOf(&instruction);
  if (uniformity.first)
    return;
  Widener widener(builder, values, host);
  WaveValues::Entry entry;
  if (uniformity.hasSteps())
    entry.first = widener.forFirstLane(instruction);
  if (!uniformity.exact)
    entry.stepsHold = widener.stepsHold(instruction);

  // The lanes of an affine value are mostly needed on rare paths only, which can make their own.
  constexpr unsigned deepest = 6;
  unsigned depth = 1;
  for (const Value* operand : instruction.operands())
    depth += values.depthOf(operand);
  if (uniformity.hasSteps() && !uniformity.exact && depth <= deepest) {
    entry.emitParts = [widener, &instruction]() mutable { return widener.visit(instruction); };
    entry.depth = depth;
  } else if (uniformity.needsVectors()) {
    entry.parts = widener.visit(instruction);
  }
  values.define(instruction, std::move(entry));
}

} // namespace mppasim::codegen
