// Marks what only a function's own code can tell, before inlining mixes the program's code with the
// built-ins': whose each branch is, the program's divisors and vector indices, and what it asks of
// atomics, images and broadcasts.
#include "runtime/compiler/checked/as_written.h"
#include "runtime/compiler/checked/marks.h"
#include "runtime/compiler/passes/passes.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstVisitor.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

using abi::as_written::AtomicForm;
using abi::as_written::ColourType;
using abi::as_written::Order;
using abi::as_written::Scope;

class UserCodeMarker : public InstVisitor<UserCodeMarker> {
public:
  static void visitBranchInst(BranchInst& branch) {
    if (branch.isConditional())
      markDecision(branch, branch.getCondition());
  }
  static void visitSwitchInst(SwitchInst& choice) { markDecision(choice, choice.getCondition()); }

  static void visitBinaryOperator(BinaryOperator& operation) {
    if (!operation.isIntDivRem())
      return;
    MarkBuilder builder(operation);
    Value* isZero = builder.CreateIsNull(operation.getOperand(1));
    Value* mask = builder.CreateBitCast(
        isZero, builder.getIntNTy(isZero->getType()->getPrimitiveSizeInBits()));
    if (const auto* known = dyn_cast<Constant>(isZero); !known || !known->isNullValue())
      builder.mark(Mark::Divisor, mask);
  }

  static void visitCallInst(CallInst& call) {
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr || isUserFunction(*callee))
      return;
    const std::string signature = demangle(callee->getName());
    const auto [name, parameters] = StringRef(signature).split('(');
    MarkBuilder builder(call);
    const bool hasScope = parameters.contains("memory_scope");
    Value* scope =
        hasScope ? call.getArgOperand(call.arg_size() - 1) : builder.constant(Scope::Device);

    if (name.starts_with("read_image") || name.starts_with("write_image")) {
      markColourType(call, name);
      if (parameters.contains("sampler"))
        markSample(call, parameters.contains("image3d")   ? 3
                         : parameters.contains("image2d") ? 2
                                                          : 1);
    } else if (name == "work_group_broadcast") {
      SmallVector<Value*> id(drop_begin(call.args()));
      id.resize(3, builder.getInt64(0));
      builder.mark(Mark::Broadcast, id);
    } else if (name == "atomic_work_item_fence") {
      builder.mark(Mark::Fence, {call.getArgOperand(0), call.getArgOperand(1), scope});
    } else if (name.ends_with("mem_fence")) {
      const Order order = name.starts_with("read")    ? Order::Acquire
                          : name.starts_with("write") ? Order::Release
                                                      : Order::AcquireRelease;
      builder.mark(Mark::Fence, {call.getArgOperand(0), builder.constant(order), scope});
    } else if (name.starts_with("atomic_") && name != "atomic_init" &&
               callee->getName().contains("_Atomic")) {
      // The library gives every atomic the strongest order, so only the call can tell.
      const std::size_t orders = parameters.count("memory_order");
      builder.mark(Mark::Order,
                   {builder.constant(formOf(name)),
                    orders == 0 ? builder.constant(Order::Sequential)
                                : call.getArgOperand(call.arg_size() - orders - (hasScope ? 1 : 0)),
                    scope});
    }
  }

private:
  static AtomicForm formOf(StringRef name) {
    if (name.starts_with("atomic_load"))
      return AtomicForm::Load;
    return name.starts_with("atomic_store") || name.starts_with("atomic_flag_clear")
               ? AtomicForm::Store
               : AtomicForm::Update;
  }

  static Value* handleBits(MarkBuilder& builder, Value* handle) {
    return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                  std::string(abi::infoOf(abi::Primitive::Handle).name) + "bits",
                                  FunctionType::get(builder.getInt64Ty(), true)),
                              handle);
  }

  static void markColourType(CallInst& call, StringRef name) {
    MarkBuilder builder(call);
    const ColourType type = name.ends_with("ui")  ? ColourType::Unsigned
                            : name.ends_with("i") ? ColourType::Signed
                                                  : ColourType::Float;
    builder.mark(Mark::Texel, {handleBits(builder, call.getArgOperand(0)), builder.constant(type),
                               builder.getInt1(name.starts_with("write"))});
  }

  /// The library clamps where a sampler promises that no clamping is needed.
  static void markSample(CallInst& read, unsigned dimensions) {
    MarkBuilder builder(read);
    Value* image = handleBits(builder, read.getArgOperand(0));
    Value* sampler = handleBits(builder, read.getArgOperand(1));
    for (unsigned axis = 0; axis < dimensions; ++axis) {
      Value* coordinate = read.getArgOperand(2);
      if (coordinate->getType()->isVectorTy())
        coordinate = builder.CreateExtractElement(coordinate, axis);
      if (coordinate->getType()->isIntegerTy())
        coordinate = builder.CreateSIToFP(coordinate, builder.getFloatTy());
      builder.mark(Mark::Sample, {image, sampler, builder.getInt32(axis), coordinate});
    }
  }

  static void markDecision(Instruction& branch, Value* condition) {
    MarkBuilder builder(branch);
    // Clang puts a branch at its statement's keyword, or at the start of the whole condition.
    if (auto* computed = dyn_cast<Instruction>(condition);
        computed != nullptr && abi::hasLine(*computed))
      builder.SetCurrentDebugLocation(computed->getDebugLoc());
    builder.mark(Mark::Decision, condition);
  }
};

void markLibraryBranches(Function& builtin) {
  for (BasicBlock& block : builtin)
    if (auto* branch = dyn_cast<BranchInst>(block.getTerminator());
        branch != nullptr && branch->isConditional())
      MarkBuilder(*branch).mark(Mark::LibraryBranch, branch->getCondition());
}

/// The mark follows the instruction, since `narrowVectorAccesses` looks for it next to its load.
void markVectorIndex(Instruction& instruction) {
  if (!isa<ExtractElementInst, InsertElementInst>(instruction))
    return;
  Value* index = instruction.getOperand(instruction.getNumOperands() - 1);
  const unsigned length =
      cast<FixedVectorType>(instruction.getOperand(0)->getType())->getNumElements();
  if (const auto* known = dyn_cast<ConstantInt>(index); known && known->getValue().ult(length))
    return;
  MarkBuilder builder(*instruction.getNextNode());
  builder.SetCurrentDebugLocation(instruction.getDebugLoc());
  builder.mark(Mark::Element,
               {builder.CreateSExt(index, builder.getInt64Ty()), builder.getInt64(length)});
}

} // namespace

void markBeforeInlining(Function& function) {
  if (!isUserFunction(function))
    return markLibraryBranches(function);
  for (Instruction* instruction : abi::allInstructionsOf(function))
    markVectorIndex(*instruction);
  narrowVectorAccesses(function);
  for (Instruction* instruction : abi::allInstructionsOf(function))
    UserCodeMarker().visit(*instruction);
  anchorInnerArrays(function);
}

} // namespace mppasim::compiler
