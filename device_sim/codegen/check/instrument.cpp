// Adds to a lowered kernel what the checker needs to follow unset values.
//
// Unset bits come from loads, atomics and scalars that have had no assignment. In reverse
// post-order, each value that depends on one gets a shadow. Copying such a value is no fault, so
// the checker is called only where one is used: as an address, in a decision, or by a service.
// Private variables' shadows are accessed inline, and those of other memory through the checker.
// The compiler's marks become tests and calls, and are then removed.
#include "device_sim/codegen/check/instrument.h"

#include "device_sim/codegen/check/check_calls.h"
#include "device_sim/codegen/check/follow_marks.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace mppasim::codegen {

using namespace llvm;
using abi::as_written::Mark;

namespace {

class Instrumenter {
public:
  Instrumenter(HostBuilder& builder, Function& kernel, Checking checking)
      : b_(builder), kernel_(kernel), breaks_(checking == Checking::Debugged),
        shadows_(builder, findSources(), findLibraryBranches(builder, kernel)) {}

  void run() {
    seedUnsetScalars();
    const std::vector<Instruction*> inOrder = inReversePostOrder(kernel_);
    Value* ownSite = b_.getInt32(b_.layout().sites.size() - 1);
    b_.SetInsertPoint(inOrder.front());
    callCheck(b_, offsetof(CheckState, begin), b_.getVoidTy(), ownSite);

    std::vector<Instruction*> marks;
    for (Instruction* instruction : inOrder) {
      b_.SetInsertPoint(instruction);
      if (isa<ReturnInst>(instruction)) {
        breakAfter(*callCheck(b_, offsetof(CheckState, end), b_.getVoidTy(), ownSite));
      } else if (kindOf(*instruction) == SiteKind::Check) {
        followMark(*cast<CallInst>(instruction));
        marks.push_back(instruction);
      } else if (kindOf(*instruction)) {
        checkOp(*cast<CallInst>(instruction));
      } else if (shadows_.isSuspect(instruction) && !standsForUnset(*instruction)) {
        shadows_.derive(*instruction);
      }
    }
    shadows_.completePhis();
    for (Instruction* mark : marks)
      mark->eraseFromParent();
    // From last to first, so that splitting a long block moves each instruction only once.
    for (const RareCall& rare : reverse(rareCalls_))
      moveAside(rare);
  }

private:
  /// A call that is only needed on a condition. Until the end, the control flow stays as it is.
  struct RareCall {
    Value* condition;
    CallInst* call;
    Value* otherwise = nullptr;       ///< Takes the place of its result.
    Instruction* companion = nullptr; ///< Follows it there.
  };

  [[nodiscard]] std::optional<SiteKind> kindOf(const Instruction& instruction) const {
    return checkedKindOf(b_, instruction);
  }

  [[nodiscard]] std::vector<Instruction*> findSources() const {
    std::vector<Instruction*> sources;
    for (Instruction& instruction : instructions(kernel_))
      if (standsForUnset(instruction) || kindOf(instruction) == SiteKind::Load ||
          kindOf(instruction) == SiteKind::Atomic)
        sources.push_back(&instruction);
    return sources;
  }

  /// In the order of `completeCheckedLayout`.
  void seedUnsetScalars() {
    ShadowOrigin origin = firstScalarOrigin;
    for (Instruction& instruction : instructions(kernel_))
      if (standsForUnset(instruction))
        shadows_.set(&instruction,
                     {Constant::getAllOnesValue(shadows_.typeFor(instruction.getType())),
                      b_.getInt32(origin++)});
    assert(origin - firstScalarOrigin == b_.layout().unsetVariables.size());
  }

  void checkOp(CallInst& op) {
    const SmallVector<Value*> operands(drop_begin(op.args()));
    const auto requireAddress = [&] {
      requireDefined(op, ValueUse::Address, ArrayRef(operands).take_front(2));
    };
    switch (const SiteKind kind = b_.siteOf(op).kind) {
    case SiteKind::Load:
      requireAddress();
      shadows_.set(&op,
                   {b_.CreateAlignedLoad(shadows_.typeFor(op.getType()), findShadow(op), Align(1)),
                    operands[0]});
      break;
    case SiteKind::Store:
      requireAddress();
      checkStore(op);
      break;
    case SiteKind::Atomic:
      requireAddress();
      checkAtomic(op);
      break;
    case SiteKind::Meeting: requireDefined(op, ValueUse::Vote, operands.back()); break;
    case SiteKind::Printf: requireDefined(op, ValueUse::Print, operands); break;
    default:
      if (isCopyOrWait(kind))
        requireDefined(op, ValueUse::Copy, operands);
    }
    breakAfter(op);
  }

  [[nodiscard]] const RegionInfo* privateVariableOf(const CallInst& access) const {
    const auto* region = dyn_cast<ConstantInt>(access.getArgOperand(1));
    return region && b_.siteOf(access).space == Space::Private
               ? &b_.layout().regions[region->getZExtValue()]
               : nullptr;
  }

  Value* pointerField(std::size_t offset) {
    return b_.CreateLoad(b_.getPtrTy(), checkField(b_, offset));
  }

  Value* privateShadowOf(const RegionInfo& variable) {
    return b_.CreatePtrAdd(pointerField(offsetof(CheckState, privateShadow)),
                           b_.getInt64(variable.offset));
  }

  Value* findShadow(CallInst& access) {
    const Site& site = b_.siteOf(access);
    Value* region = access.getArgOperand(1);
    Value* offset = access.getArgOperand(2);
    const auto ask = [&] {
      return callCheck(b_, offsetof(CheckState, load), b_.getPtrTy(),
                       {access.getArgOperand(0), region, offset});
    };
    const RegionInfo* variable = privateVariableOf(access);
    if (!variable)
      return ask();
    Value* direct = b_.CreatePtrAdd(privateShadowOf(*variable), offset);
    Value* isFaulty =
        b_.CreateOr(b_.CreateICmpUGE(offset, b_.offsetLimit(region, site.value.size())),
                    b_.CreateIsNotNull(b_.CreateAnd(offset, site.alignment - 1)));
    if (isFaulty == b_.getFalse())
      return direct;
    rareCalls_.push_back({isFaulty, ask(), direct});
    return rareCalls_.back().call;
  }

  void checkStore(CallInst& store) {
    Value* value = store.getArgOperand(3);
    const Shadow shadow = shadows_.of(value);
    if (privateVariableOf(store)) {
      b_.CreateAlignedStore(shadow.bits, findShadow(store), Align(1));
      return;
    }
    b_.CreateAlignedStore(value, pointerField(offsetof(CheckState, value)), Align(1));
    b_.CreateAlignedStore(shadow.bits, pointerField(offsetof(CheckState, shadow)), Align(1));
    callCheck(
        b_, offsetof(CheckState, store), b_.getVoidTy(),
        {store.getArgOperand(0), store.getArgOperand(1), store.getArgOperand(2), shadow.origin});
  }

  void checkAtomic(CallInst& atomic) {
    Value* bits = checkField(b_, offsetof(CheckState, atomicShadow));
    const Shadow operand = shadows_.of(atomic.getArgOperand(3));
    b_.CreateStore(operand.bits, bits);
    b_.CreateStore(operand.origin, checkField(b_, offsetof(CheckState, atomicOrigin)));
    Value* origin = b_.CreateTrunc(atomic.getArgOperand(1), b_.getInt32Ty());
    b_.SetInsertPoint(atomic.getNextNode());
    shadows_.set(&atomic, {b_.CreateLoad(b_.getInt64Ty(), bits), origin});
  }

  void followMark(CallInst& op) {
    const SmallVector<Value*> operands(drop_begin(op.args(), 2));
    const auto tell = [&](ArrayRef<Value*> told) {
      SmallVector<Value*> arguments{op.getArgOperand(0), op.getArgOperand(1)};
      append_range(arguments, told);
      arguments.resize(6, b_.getInt64(0));
      return callCheck(b_, offsetof(CheckState, mark), b_.getVoidTy(), arguments);
    };
    const Mark mark = markOf(op);
    const auto tellIfViolated = [&](ArrayRef<Value*> told) {
      Value* isViolated = emitIsViolated(b_, mark, operands);
      rareCalls_.push_back({isViolated, tell(told)});
    };
    switch (mark) {
    case Mark::Decision:
      if (!requireDefined(op, ValueUse::Branch, operands))
        return;
      break;
    case Mark::Divisor: {
      // An unset divisor only spoils the quotient.
      Value* zeros = b_.CreateAnd(operands[0], b_.CreateNot(shadows_.of(operands[0]).bits));
      rareCalls_.push_back({b_.CreateIsNotNull(zeros), tell({})});
      break;
    }
    case Mark::Index: tellIfViolated({operands[0], operands[2], operands[3]}); break;
    case Mark::Birth: {
      const RegionInfo& variable = b_.layout().regions[constantOperand(op, 2)];
      b_.CreateMemSet(privateShadowOf(variable), b_.getInt8(0xff), variable.size, Align(1));
      return;
    }
    case Mark::Element: tellIfViolated(operands); break;
    case Mark::InScope: tellIfViolated(operands[3]); break;
    case Mark::Captured: requireDefined(op, ValueUse::Capture, operands); break;
    case Mark::LibraryBranch: return; // `Shadows` has its condition.
    case Mark::Sample:
      requireDefined(op, ValueUse::Address, operands.back());
      tell(operands);
      break;
    case Mark::Broadcast:
      requireDefined(op, ValueUse::Address, operands);
      tell(operands);
      break;
    case Mark::Copied:
    case Mark::Iteration:
    case Mark::Texel:
    case Mark::Order:
    case Mark::Fence: tell(operands); break;
    }
    breakAfter(op);
  }

  /// Gives false if they are defined whatever happens.
  bool requireDefined(CallInst& op, ValueUse use, ArrayRef<Value*> values) {
    const Shadow any = shadows_.anyOf(values);
    if (any.bits)
      rareCalls_.push_back(
          {any.bits,
           callCheck(b_, offsetof(CheckState, useUnset), b_.getVoidTy(),
                     {op.getArgOperand(0), b_.getInt32(static_cast<unsigned>(use)), any.origin})});
    return any.bits != nullptr;
  }

  /// Stopping here and not in the callback leaves the debugger in the kernel's own frame. It
  /// shows the line of the instruction after the trap, so that is one of ours.
  void breakAfter(Instruction& instruction) {
    if (!breaks_)
      return;
    b_.SetInsertPoint(instruction.getNextNode());
    b_.SetCurrentDebugLocation(instruction.getDebugLoc());
    Value* flag = checkField(b_, offsetof(CheckState, mustBreak));
    Value* mustBreak = b_.CreateIsNotNull(b_.CreateLoad(b_.getInt32Ty(), flag));
    rareCalls_.push_back({mustBreak, b_.CreateIntrinsic(Intrinsic::debugtrap, {}, {})});
    rareCalls_.back().companion = b_.CreateStore(b_.getInt32(0), flag);
  }

  void moveAside(const RareCall& rare) {
    BasicBlock* head = rare.call->getParent();
    Instruction* coldEnd = SplitBlockAndInsertIfThen(
        rare.condition, rare.call, false, MDBuilder(b_.getContext()).createUnlikelyBranchWeights());
    if (rare.otherwise) {
      PHINode* result = IRBuilder<>(rare.call).CreatePHI(rare.call->getType(), 2);
      rare.call->replaceAllUsesWith(result);
      result->addIncoming(rare.otherwise, head);
      result->addIncoming(rare.call, coldEnd->getParent());
    }
    rare.call->moveBefore(coldEnd);
    if (rare.companion)
      rare.companion->moveBefore(coldEnd);
  }

  HostBuilder& b_;
  Function& kernel_;
  bool breaks_;
  Shadows shadows_;
  std::vector<RareCall> rareCalls_;
};

} // namespace

void instrumentKernel(HostBuilder& builder, Function& kernel, Checking checking) {
  const IRBuilderBase::InsertPointGuard guard(builder);
  Instrumenter(builder, kernel, checking).run();
}

} // namespace mppasim::codegen
