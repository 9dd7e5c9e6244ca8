// Gives every NaN that arithmetic makes the same bits: positive, quiet and without a payload.
//
// IEEE 754 leaves those bits open. On the host they depend on the order of an instruction's
// operands, on what LLVM folds, and on which of SLEEF's variants runs, so they would differ between
// engines and CPUs. A value that is only moved must keep its bits, though, since programs store
// integers in floats.
//
// Testing every result would be slow, and needless: arithmetic and comparisons treat all NaNs
// alike. So the pass starts from the uses that reveal bits, such as stores, bit casts and the sign
// operand of `copysign`, and replaces a NaN there. It works like this:
//
// 1. A *move*, such as a phi or a shuffle, passes its operands' bits on. Following the moves
//    forward gives the values that may hold a *computed* NaN, or an *exact* one.
// 2. A revealed value that can only be computed is tested where it is used. A sum that a loop
//    builds up is thus tested once, after the loop.
// 3. A revealed value that can be either is a move, and its operands count as revealed instead.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace mppasim::codegen {

using namespace llvm;
using namespace PatternMatch;

namespace {

using ValueSet = DenseSet<const Value*>;

bool isFloating(const Value& value) { return value.getType()->isFPOrFPVectorTy(); }

/// These are moves that give even a NaN a sign of their own.
bool setsSign(const Value& value) {
  return isa<UnaryOperator>(value) || match(&value, m_CopySign(m_Value(), m_Value()));
}

bool isMove(const Value& value) {
  return isFloating(value) && (isa<PHINode, SelectInst, FreezeInst, ExtractElementInst,
                                   InsertElementInst, ShuffleVectorInst>(value) ||
                               setsSign(value) || match(&value, m_FAbs(m_Value())));
}

bool isMoved(const Use& use) {
  const bool givesSign = isa<CallInst>(use.getUser()) && use.getOperandNo() == 1;
  return isFloating(*use) && isMove(*use.getUser()) && !givesSign;
}

bool computesFloats(const Value& value) {
  if (!isFloating(value) || isMove(value))
    return false;
  if (const auto* member = dyn_cast<ExtractValueInst>(&value))
    return isa<IntrinsicInst>(member->getAggregateOperand());
  return isa<BinaryOperator, FPExtInst, FPTruncInst>(value) ||
         (isa<CallInst>(value) && !opOf(value));
}

bool isExact(const Value& value) {
  if (!isFloating(value) || isMove(value))
    return setsSign(value);
  return !computesFloats(value) && !isa<SIToFPInst, UIToFPInst>(value) &&
         !match(&value, m_NonNaN());
}

bool revealsBits(const Use& use) {
  const User& user = *use.getUser();
  return !isMoved(use) && !computesFloats(user) && !isa<FCmpInst, FPToSIInst, FPToUIInst>(user);
}

/// The instructions that are such a source, or that moves lead to from one.
ValueSet reachedFrom(Function& kernel, bool (*isSource)(const Value&)) {
  SmallVector<const Value*> pending;
  for (const Instruction& instruction : instructions(kernel))
    if (isSource(instruction) || any_of(instruction.operands(), [&](const Use& use) {
          return isMoved(use) && isSource(*use);
        }))
      pending.push_back(&instruction);
  ValueSet reached(pending.begin(), pending.end());
  while (!pending.empty())
    for (const Use& use : pending.pop_back_val()->uses())
      if (isMoved(use) && reached.insert(use.getUser()).second)
        pending.push_back(use.getUser());
  return reached;
}

void canonicalize(Use& use) {
  auto* phi = dyn_cast<PHINode>(use.getUser());
  IRBuilder<> builder(phi ? phi->getIncomingBlock(use)->getTerminator()
                          : cast<Instruction>(use.getUser()));
  Value* canonical = builder.CreateSelect(builder.CreateFCmpUNO(use, use),
                                          ConstantFP::getQNaN(use->getType()), use);
  if (phi)
    phi->setIncomingValueForBlock(phi->getIncomingBlock(use), canonical);
  else
    use.set(canonical);
}

} // namespace

void canonicalizeNans(Function& kernel) {
  const ValueSet computed = reachedFrom(kernel, computesFloats);
  const ValueSet exact = reachedFrom(kernel, isExact);
  SmallVector<Use*> revealed;
  for (Instruction& instruction : instructions(kernel))
    for (Use& use : instruction.operands())
      if (revealsBits(use))
        revealed.push_back(&use);

  ValueSet visited;
  while (!revealed.empty()) {
    Use& use = *revealed.pop_back_val();
    if (!computed.contains(use))
      continue;
    if (!exact.contains(use))
      canonicalize(use);
    else if (visited.insert(use).second)
      for (Use& operand : cast<Instruction>(use)->operands())
        if (isMoved(operand))
          revealed.push_back(&operand);
  }
}

} // namespace mppasim::codegen
