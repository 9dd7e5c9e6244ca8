// Keeps LLVM from exploiting what is undefined to it, but has a documented result on the device.
//
// LLVM takes it that no divisor is zero, no conversion is out of range and no access leaves its
// variable. Once it sees one that does, it makes the result poison and deletes what follows. A
// single pass can both discover that and act on it, so looking in between is not enough. Instead,
// for as long as one of LLVM's passes runs, each operand that isn't proved harmless goes through a
// *guard*, a call that returns it unchanged but that LLVM can't see through:
//
//     %q = sdiv i32 %a, %d   =>   %g = call i32 @llvm.annotation(i32 %d, ...)
//                                 %q = sdiv i32 %a, %g
//
// Guards are chosen anew for each pass, so an operand that turns out to be harmless is optimised by
// the next one. Where they can be, they are intrinsics that LLVM's cost model takes to be free, so
// that the same loops are unrolled as without them. None is left in device IR, where the code
// generator gives the bare instructions their results. constant_tables.cpp deals with constants.
#include "runtime/compiler/passes/bounds.h"
#include "runtime/compiler/passes/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral guardTag = "mppasim.guard";

bool isSafeDivision(const Instruction& division) {
  const DataLayout& layout = division.getDataLayout();
  Value* divisor = division.getOperand(1);
  if (!isKnownNonZero(divisor, layout))
    return false;
  if (is_contained({Instruction::UDiv, Instruction::URem}, division.getOpcode()))
    return true;
  auto* constant = dyn_cast<Constant>(divisor);
  const bool isNeverMinusOne = constant != nullptr
                                   ? isKnownNonZero(ConstantExpr::getNot(constant), layout)
                                   : !computeKnownBits(divisor, layout).Zero.isZero();
  return isNeverMinusOne ||
         !computeKnownBits(division.getOperand(0), layout).getSignedMinValue().isMinSignedValue();
}

bool isSafeConversion(const Instruction& conversion, Value* real) {
  if (auto* constant = dyn_cast<Constant>(real)) {
    const Constant* result = ConstantFoldCastOperand(
        conversion.getOpcode(), constant, conversion.getType(), conversion.getDataLayout());
    return result != nullptr && isGuaranteedNotToBePoison(result);
  }
  // So is an integer on its way back, if both types hold it exactly.
  if (!isa<SIToFPInst, UIToFPInst>(real))
    return false;
  const unsigned from = cast<CastInst>(real)->getSrcTy()->getScalarSizeInBits();
  const unsigned to = conversion.getType()->getScalarSizeInBits();
  const bool keepsSign = isa<SIToFPInst>(real) == isa<FPToSIInst>(conversion);
  return static_cast<int>(from) <= real->getType()->getFPMantissaWidth() &&
         (keepsSign ? from <= to : isa<UIToFPInst>(real) && from < to);
}

class GuardBuilder : public IRBuilder<> {
public:
  explicit GuardBuilder(Instruction& before) : IRBuilder<>(&before) {}

  /// Hides everything about the value, but counts as a call. Guards whose `serial` differs seem to
  /// give different values.
  Value* opaque(Value* value, unsigned serial = 0) {
    std::string name = "mppasim.opaque.";
    raw_string_ostream(name) << *value->getType();
    return finish(CreateCall(
        module().getOrInsertFunction(name, value->getType(), value->getType(), getInt32Ty()),
        {value, getInt32(serial)}));
  }

  /// Costs nothing, but scalar evolution sees through it.
  Value* annotation(Value* integer) {
    Value* none = ConstantPointerNull::get(getPtrTy());
    return finish(CreateIntrinsic(Intrinsic::annotation, {integer->getType(), getPtrTy()},
                                  {integer, none, none, getInt32(0)}));
  }

  /// Costs nothing, but doesn't hide the value's sign and class.
  Value* fence(Value* real) { return finish(CreateArithmeticFence(real, real->getType())); }

  /// A use of the variable that touches none of its contents.
  void keep(AllocaInst& variable) {
    finish(CreateCall(module().getOrInsertFunction("mppasim.keep", getVoidTy(), getPtrTy()),
                      &variable),
           MemoryEffects::inaccessibleMemOnly())
        ->addParamAttr(0, Attribute::NoCapture);
  }

private:
  [[nodiscard]] llvm::Module& module() const { return *GetInsertBlock()->getModule(); }

  CallInst* finish(CallInst* guard, MemoryEffects effects = MemoryEffects::none()) {
    guard->addFnAttr(Attribute::get(getContext(), guardTag));
    guard->addFnAttr(Attribute::WillReturn);
    guard->setDoesNotThrow();
    guard->setMemoryEffects(effects);
    return guard;
  }
};

/// The guard goes on each arm of a choice, so that LLVM can still convert the constants among them.
void guardConversion(Instruction& conversion, Use& real, bool mayBeChoice = true) {
  auto* user = cast<Instruction>(real.getUser());
  if (mayBeChoice && isa<PHINode, SelectInst>(real) && real->hasOneUse()) {
    for (Use& arm : cast<User>(real)->operands())
      if (arm->getType() == real->getType() && !isSafeConversion(conversion, arm))
        guardConversion(conversion, arm, false);
    return;
  }
  auto* phi = dyn_cast<PHINode>(user);
  GuardBuilder builder(phi != nullptr ? *phi->getIncomingBlock(real)->getTerminator() : *user);
  // LLVM folds the conversion to 0 if it knows that no other result is in range.
  const FPClassTest inRange = isa<FPToUIInst>(conversion) ? fcPosNormal : fcNormal;
  Value* guard = computeKnownFPClass(real, conversion.getDataLayout()).isKnownNever(inRange)
                     ? builder.opaque(real)
                     : builder.fence(real);
  if (phi != nullptr)
    phi->setIncomingValueForBlock(phi->getIncomingBlock(real), guard);
  else
    real = guard;
}

/// As in `(&x)[i]`. LLVM takes such an access for one to the variable's start.
bool hasIndexThatMustBeZero(const Access& access, const DataLayout& layout) {
  std::uint64_t stride = 0;
  for (const auto* step = dyn_cast<GEPOperator>(*access.address); step != nullptr;
       step = dyn_cast<GEPOperator>(step->getPointerOperand()))
    for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index)
      if (!isa<Constant>(index.getOperand()))
        stride = std::max({stride, index.getSequentialElementStride(layout).getFixedValue(),
                           access.size.value_or(0)});
  return stride != 0 && any_of(variablesBehind(**access.address), [&](const Value* variable) {
           return sizeOfVariable(*variable) <= stride;
         });
}

/// What the value may be: itself, or the arms of the choices that lead to it.
SmallVector<const Value*> alternativesOf(const Value& value) {
  SmallSetVector<const Value*, 4> reached;
  reached.insert(&value);
  SmallVector<const Value*> arms;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (const auto* select = dyn_cast<SelectInst>(reached[next]))
      reached.insert(select->value_op_begin() + 1, select->value_op_end());
    else if (const auto* phi = dyn_cast<PHINode>(reached[next]))
      reached.insert(phi->value_op_begin(), phi->value_op_end());
    else
      arms.push_back(reached[next]);
  }
  return arms;
}

/// As in `*(c ? a : a + 9)`, which LLVM makes into a choice of two accesses.
bool choosesAPointerOutside(const Value& pointer, std::uint64_t size, const DataLayout& layout,
                            APInt offset) {
  const Value* base =
      pointer.stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
  return any_of(alternativesOf(*base),
                [&](const Value* arm) { return isPlainlyOutside(*arm, size, layout, offset); });
}

/// As in `a[c ? 0 : 9]`.
bool choosesAnIndexOutside(const GEPOperator& step, std::uint64_t size, const DataLayout& layout) {
  MapVector<Value*, APInt> scales;
  APInt offset(64, 0);
  if (!step.collectOffset(layout, 64, scales, offset) || scales.size() != 1)
    return false;
  const SmallVector<const Value*> arms = alternativesOf(*scales.front().first);
  return all_of(arms, IsaPred<ConstantInt>) && any_of(arms, [&](const Value* arm) {
           const APInt index = cast<ConstantInt>(arm)->getValue().sextOrTrunc(64);
           return choosesAPointerOutside(*step.getPointerOperand(), size, layout,
                                         offset + index * scales.front().second);
         });
}

/// Any other overrun is invisible to LLVM, which must then take the access to be a valid one.
bool isVisibleOverrun(const Access& access, const DataLayout& layout) {
  const std::uint64_t size = access.size.value_or(0);
  const Value* address = *access.address;
  const auto* step = dyn_cast<GEPOperator>(address);
  return choosesAPointerOutside(*address, size, layout, APInt(64, 0)) ||
         (step != nullptr &&
          (hasIndexThatMustBeZero(access, layout) || choosesAnIndexOutside(*step, size, layout)));
}

/// Visits each store that may overrun a private variable.
void forEachDoubtfulStore(Function& function, ScalarEvolution& evolution,
                          function_ref<void(StoreInst&, AllocaInst&)> visit) {
  for (Instruction& instruction : instructions(function))
    if (auto* store = dyn_cast<StoreInst>(&instruction))
      for (Value* variable : variablesBehind(*store->getPointerOperand()))
        if (isa<AllocaInst>(variable) &&
            !staysInside(accessesOf(*store).front(), *variable, evolution))
          visit(*store, cast<AllocaInst>(*variable));
}

} // namespace

Use* riskyOperandOf(Instruction& instruction) {
  if (instruction.isIntDivRem())
    return isSafeDivision(instruction) ? nullptr : &instruction.getOperandUse(1);
  if (isa<FPToSIInst, FPToUIInst>(instruction))
    return isSafeConversion(instruction, instruction.getOperand(0)) ? nullptr
                                                                    : &instruction.getOperandUse(0);
  if (!isa<ExtractElementInst, InsertElementInst>(instruction))
    return nullptr;
  Use& index = instruction.getOperandUse(instruction.getNumOperands() - 1);
  const unsigned count =
      cast<FixedVectorType>(instruction.getOperand(0)->getType())->getNumElements();
  return computeKnownBits(index, instruction.getDataLayout()).getMaxValue().ult(count) ? nullptr
                                                                                       : &index;
}

void addGuards(Function& function, bool againstEvolution) {
  unsigned serial = 0;
  for (Instruction& instruction : instructions(function)) {
    for (const Access& access : accessesOf(instruction))
      if (isVisibleOverrun(access, function.getDataLayout()))
        *access.address = GuardBuilder(instruction).opaque(*access.address, ++serial);

    Use* operand = riskyOperandOf(instruction);
    if (operand == nullptr)
      continue;
    if (isa<CastInst>(instruction)) {
      guardConversion(instruction, *operand);
      continue;
    }
    GuardBuilder builder(instruction);
    *operand = againstEvolution ? builder.opaque(*operand) : builder.annotation(*operand);
    // LLVM makes a comparison of `1 / d`, whatever `d` is.
    if (Use& dividend = instruction.getOperandUse(0);
        instruction.isIntDivRem() && PatternMatch::match(dividend.get(), PatternMatch::m_One()))
      dividend = builder.annotation(dividend);
  }
}

void keepDoubtfulVariables(Function& function, ScalarEvolution& evolution) {
  SetVector<AllocaInst*> variables;
  forEachDoubtfulStore(function, evolution,
                       [&](StoreInst&, AllocaInst& variable) { variables.insert(&variable); });
  for (AllocaInst* variable : variables)
    GuardBuilder(*function.getEntryBlock().getTerminator()).keep(*variable);
}

void keepDoubtfulStores(Function& function, ScalarEvolution& evolution) {
  MapVector<Value*, StoreInst*> lastStores; // The earlier ones to an address may go.
  forEachDoubtfulStore(function, evolution, [&](StoreInst& store, AllocaInst&) {
    if (!store.isVolatile())
      lastStores[store.getPointerOperand()] = &store;
  });
  for (StoreInst* store : make_second_range(lastStores)) {
    store->setVolatile(true);
    store->setMetadata(guardTag, MDNode::get(function.getContext(), {}));
  }
}

void maskRemainders(Function& function) {
  const DataLayout& layout = function.getDataLayout();
  for (Instruction& remainder : make_early_inc_range(instructions(function))) {
    const auto isNonNegative = [&](const Value* value) {
      return isKnownNonNegative(value, layout);
    };
    if (remainder.getOpcode() != Instruction::URem &&
        (remainder.getOpcode() != Instruction::SRem ||
         !all_of(remainder.operand_values(), isNonNegative)))
      continue;
    Value* divisor = remainder.getOperand(1);
    if (isSafeDivision(remainder) || !isKnownToBeAPowerOfTwo(divisor, layout, /*OrZero=*/true))
      continue;
    IRBuilder<> builder(&remainder);
    Value* mask = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, divisor,
                                                ConstantInt::get(divisor->getType(), 1));
    remainder.replaceAllUsesWith(builder.CreateAnd(remainder.getOperand(0), mask));
    remainder.eraseFromParent();
  }
}

void removeGuards(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* store = dyn_cast<StoreInst>(&instruction);
        store != nullptr && store->hasMetadata(guardTag)) {
      store->setVolatile(false);
      store->setMetadata(guardTag, nullptr);
    }
    auto* guard = dyn_cast<CallInst>(&instruction);
    if (guard == nullptr || !guard->getAttributes().hasFnAttr(guardTag))
      continue;
    if (!guard->getType()->isVoidTy())
      guard->replaceAllUsesWith(guard->getArgOperand(0));
    guard->eraseFromParent();
  }
}

} // namespace mppasim::compiler
