// Makes the copy of a kernel *as written*, in which the checker sees the accesses that the source
// has.
//
// The copy is inlined and its scalars are promoted to registers, but it is not optimised. What
// inlining would blur is first recorded in *marks*, which are calls of Primitive::Check: the
// program's own branches and divisors, indices into inner arrays, and the orders of atomics. After
// inlining, each scalar starts as a `freeze` named NAME.unset, each variable in memory gets a mark
// where its lifetime starts, and each load and store gets its `Role`.
#include "runtime/compiler/checked/as_written.h"

#include "runtime/compiler/checked/struct_members.h"
#include "runtime/compiler/passes/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

namespace as_written = abi::as_written;
using as_written::AtomicForm;
using as_written::Mark;
using as_written::Order;
using as_written::Role;
using as_written::Scope;

constexpr StringLiteral asWrittenFlag = "mppasim.as-written";

class MarkBuilder : public IRBuilder<> {
public:
  explicit MarkBuilder(Instruction& before) : IRBuilder<>(&before) {}

  void mark(Mark what, ArrayRef<Value*> operands) {
    SmallVector<Value*> arguments{constant(what)};
    append_range(arguments, operands);
    CreateCall(GetInsertBlock()->getModule()->getOrInsertFunction(
                   abi::infoOf(abi::Primitive::Check).name, FunctionType::get(getVoidTy(), true)),
               arguments)
        ->setDoesNotThrow();
  }

  ConstantInt* constant(auto enumerator) { return getInt32(static_cast<unsigned>(enumerator)); }
};

class UserCodeMarker : public InstVisitor<UserCodeMarker> {
public:
  static void visitBranchInst(BranchInst& branch) {
    if (branch.isConditional())
      markDecision(branch, branch.getCondition());
  }
  static void visitSwitchInst(SwitchInst& choice) { markDecision(choice, choice.getCondition()); }
  static void visitLoadInst(LoadInst& load) { markIndices(load, load.getPointerOperand()); }
  static void visitStoreInst(StoreInst& store) { markIndices(store, store.getPointerOperand()); }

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

  /// The library gives every atomic and fence the strongest order, so only the call can tell.
  static void visitCallInst(CallInst& call) {
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr || callee->getSubprogram() != nullptr)
      return;
    const std::string signature = demangle(callee->getName());
    const auto [name, parameters] = StringRef(signature).split('(');
    MarkBuilder builder(call);
    const bool hasScope = parameters.contains("memory_scope");
    Value* scope =
        hasScope ? call.getArgOperand(call.arg_size() - 1) : builder.constant(Scope::Device);

    if (name.starts_with("read_image") && parameters.contains("sampler")) {
      markSample(call, parameters.contains("image3d") ? 3 : parameters.contains("image2d") ? 2 : 1);
    } else if (name == "atomic_work_item_fence") {
      builder.mark(Mark::Fence, {call.getArgOperand(0), call.getArgOperand(1), scope});
    } else if (name.ends_with("mem_fence")) {
      const Order order = name.starts_with("read")    ? Order::Acquire
                          : name.starts_with("write") ? Order::Release
                                                      : Order::AcquireRelease;
      builder.mark(Mark::Fence, {call.getArgOperand(0), builder.constant(order), scope});
    } else if (name.starts_with("atomic_") && name != "atomic_init" &&
               callee->getName().contains("_Atomic")) {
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

  /// The library clamps where a sampler promises that no clamping is needed.
  static void markSample(CallInst& read, unsigned dimensions) {
    MarkBuilder builder(read);
    const FunctionCallee bitsOf = read.getModule()->getOrInsertFunction(
        std::string(abi::infoOf(abi::Primitive::Handle).name) + "bits",
        FunctionType::get(builder.getInt64Ty(), true));
    Value* image = builder.CreateCall(bitsOf, read.getArgOperand(0));
    Value* sampler = builder.CreateCall(bitsOf, read.getArgOperand(1));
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

  /// A variable's own bounds don't keep an index inside a member or a row.
  static void markIndices(Instruction& access, Value* pointer) {
    MarkBuilder builder(access);
    for (auto* step = dyn_cast<GetElementPtrInst>(pointer);
         step != nullptr && step->getNumIndices() == 2 &&
         step->getOperand(1) ==
             builder.getIntN(step->getOperand(1)->getType()->getIntegerBitWidth(), 0);
         step = dyn_cast<GetElementPtrInst>(step->getPointerOperand())) {
      const auto* array = dyn_cast<ArrayType>(step->getSourceElementType());
      // An array of one is the old way to end a struct with data of any length.
      if (array == nullptr || array->getNumElements() <= 1 || isWholeVariable(*step))
        continue;
      const auto* known = dyn_cast<ConstantInt>(step->getOperand(2));
      if (known == nullptr || known->getZExtValue() >= array->getNumElements())
        builder.mark(Mark::Index,
                     {pointer, step->getOperand(2), builder.getInt64(array->getNumElements())});
    }
  }

  static bool isWholeVariable(const GetElementPtrInst& element) {
    const auto* variable = dyn_cast<GlobalVariable>(element.getPointerOperand());
    return isa<AllocaInst>(element.getPointerOperand()) ||
           (variable != nullptr && variable->getValueType() == element.getSourceElementType());
  }
};

std::vector<AllocaInst*> privateVariablesOf(Function& kernel) {
  std::vector<AllocaInst*> variables;
  for (Instruction& instruction : kernel.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction))
      variables.push_back(variable);
  return variables;
}

/// Clang and the inliner add numbers to a name that is taken. What follows a dot is ignored.
void restoreNames(Function& kernel) {
  for (AllocaInst* variable : privateVariablesOf(kernel)) {
    const auto declarations = findDVRDeclares(variable);
    variable->setName(declarations.empty() ? ""
                                           : declarations.front()->getVariable()->getName() + ".");
  }
}

void storeUnset(AllocaInst& variable) {
  Type* type = variable.getAllocatedType();
  if (type->isTargetExtTy())
    return;
  for (Instruction* start : lifetimeStartsOf(variable)) {
    IRBuilder<> builder(start);
    Value* unset =
        builder.CreateFreeze(PoisonValue::get(type->isPointerTy() ? builder.getInt64Ty() : type),
                             variable.getName() + StringRef(as_written::unsetSuffix));
    builder.CreateStore(builder.CreateBitOrPointerCast(unset, type), &variable);
  }
}

/// Pointers must be in registers for their origins to be known. Promoting one can free the variable
/// that it points to, so this repeats.
void promoteScalars(Function& kernel, Optimizer& optimizer) {
  for (;;) {
    optimizer.resolveGenericPointers(kernel);
    std::vector<AllocaInst*> scalars = privateVariablesOf(kernel);
    std::erase_if(scalars, [](const AllocaInst* variable) {
      return variable->getAllocatedType()->isAggregateType() || !isAllocaPromotable(variable);
    });
    if (scalars.empty())
      return;
    for (AllocaInst* variable : scalars)
      storeUnset(*variable);
    DominatorTree dominators(kernel);
    PromoteMemToReg(scalars, dominators);
  }
}

void setRole(Instruction& access, Role role) {
  Metadata* number = ConstantAsMetadata::get(MarkBuilder(access).constant(role));
  access.setMetadata(as_written::roleMetadata, MDNode::get(access.getContext(), number));
}

/// The usual loop reads a word plainly, and then has a compare-and-swap verify that value. The
/// value may pass through private variables, such as a union.
void markGuesses(AtomicCmpXchgInst& swap,
                 const DenseMap<const Value*, SmallVector<Value*>>& stored) {
  SmallSetVector<Value*, 16> sources;
  sources.insert(swap.getCompareOperand());
  for (std::size_t next = 0; next < sources.size();) {
    Value* value = sources[next++];
    if (auto* load = dyn_cast<LoadInst>(value)) {
      const Value* root = getUnderlyingObject(load->getPointerOperand());
      if (!isa<AllocaInst>(root))
        setRole(*load, Role::Guess);
      else if (const auto values = stored.find(root); values != stored.end())
        sources.insert(values->second.begin(), values->second.end());
    } else if (isa<PHINode, CastInst, SelectInst>(value)) {
      const auto operands = cast<User>(value)->operand_values();
      sources.insert(operands.begin(), operands.end());
    }
  }
}

void markAccesses(Function& kernel) {
  const auto instructions = abi::allInstructionsOf(kernel);
  DenseMap<const Value*, SmallVector<Value*>> stored;
  for (Instruction* instruction : instructions) {
    if (isa<LoadInst, StoreInst>(instruction))
      setRole(*instruction, Role::Value);
    if (auto* store = dyn_cast<StoreInst>(instruction))
      stored[getUnderlyingObject(store->getPointerOperand())].push_back(store->getValueOperand());
  }

  std::optional<StructMembers> members;
  for (Instruction* instruction : instructions) {
    if (auto* swap = dyn_cast<AtomicCmpXchgInst>(instruction))
      markGuesses(*swap, stored);
    auto* copy = dyn_cast<MemTransferInst>(instruction);
    if (copy == nullptr ||
        !is_contained({abi::GlobalSpace, abi::GenericSpace}, copy->getDestAddressSpace()))
      continue;
    if (!members)
      members.emplace(*kernel.getParent());
    MarkBuilder builder(*copy->getNextNode());
    builder.SetCurrentDebugLocation(copy->getDebugLoc());
    for (const auto [offset, size] : members->in(*copy))
      builder.mark(Mark::Copied,
                   {builder.CreatePtrAdd(copy->getRawDest(), builder.getInt64(offset)),
                    builder.getInt64(size)});
  }
}

} // namespace

void wantAsWritten(llvm::Module& module) {
  module.addModuleFlag(llvm::Module::Max, asWrittenFlag, 1);
}

bool wantsAsWritten(const llvm::Module& module) {
  return module.getModuleFlag(asWrittenFlag) != nullptr;
}

std::vector<Function*> copyFunctions(std::span<Function* const> functions) {
  std::vector<Function*> copies;
  DenseMap<Value*, Function*> copyOf;
  for (Function* function : functions) {
    ValueToValueMapTy values;
    Function* copy = copies.emplace_back(CloneFunction(function, values));
    copy->setName(function->getName() + StringRef(as_written::kernelSuffix));
    copyOf[function] = copy;
  }
  for (Function* copy : copies)
    for (Instruction& instruction : instructions(*copy))
      if (auto* call = dyn_cast<CallBase>(&instruction))
        if (Function* callee = copyOf.lookup(call->getCalledOperand()))
          call->setCalledOperand(callee);
  return copies;
}

void markUserCode(Function& function) {
  if (function.getSubprogram() == nullptr)
    return;
  narrowVectorAccesses(function);
  for (Instruction* instruction : abi::allInstructionsOf(function))
    UserCodeMarker().visit(*instruction);
}

void finishAsWritten(Function& kernel, Optimizer& optimizer) {
  assert(kernel.getName().contains(as_written::kernelSuffix) && "the original must stay as it is");
  restoreNames(kernel);
  promoteScalars(kernel, optimizer);
  for (AllocaInst* variable : privateVariablesOf(kernel))
    for (Instruction* start : lifetimeStartsOf(*variable))
      MarkBuilder(*start).mark(Mark::Birth, variable);
  markAccesses(kernel);
  finalizeKernel(kernel);
  kernel.setCallingConv(CallingConv::SPIR_FUNC);
}

} // namespace mppasim::compiler
