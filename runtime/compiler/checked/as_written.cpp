#include "runtime/compiler/checked/as_written.h"

#include "device_sim/abi/as_written.h"
#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/checked/struct_members.h"
#include "runtime/compiler/checked/vector_parts.h"
#include "runtime/compiler/passes/optimizer.h"
#include "runtime/compiler/passes/safeguards.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace mppasim::compiler {
namespace {

namespace as_written = abi::as_written;
using as_written::AtomicForm;
using as_written::Mark;
using as_written::Order;
using as_written::Role;
using as_written::Scope;

constexpr llvm::StringLiteral asWrittenFlag = "mppasim.as-written";

class MarkBuilder : public llvm::IRBuilder<> {
public:
  explicit MarkBuilder(llvm::Instruction& before) : IRBuilder<>(&before) {}

  void mark(Mark what, llvm::ArrayRef<llvm::Value*> operands) {
    llvm::SmallVector<llvm::Value*> arguments{constant(what)};
    llvm::append_range(arguments, operands);
    CreateCall(GetInsertBlock()->getModule()->getOrInsertFunction(
                   "__mppa_check", llvm::FunctionType::get(getVoidTy(), true)),
               arguments)
        ->setDoesNotThrow();
  }

  llvm::ConstantInt* constant(auto enumerator) {
    return getInt32(static_cast<unsigned>(enumerator));
  }
};

std::vector<llvm::Instruction*> allInstructionsOf(llvm::Function& function) {
  const auto pointers = llvm::make_pointer_range(llvm::instructions(function));
  return {pointers.begin(), pointers.end()};
}

class OwnCodeMarker : public llvm::InstVisitor<OwnCodeMarker> {
public:
  static void visitBranchInst(llvm::BranchInst& branch) {
    if (branch.isConditional())
      markDecision(branch, branch.getCondition());
  }
  static void visitSwitchInst(llvm::SwitchInst& choice) {
    markDecision(choice, choice.getCondition());
  }
  static void visitLoadInst(llvm::LoadInst& load) { markIndices(load, load.getPointerOperand()); }
  static void visitStoreInst(llvm::StoreInst& store) {
    markIndices(store, store.getPointerOperand());
  }

  static void visitBinaryOperator(llvm::BinaryOperator& operation) {
    if (!operation.isIntDivRem())
      return;
    MarkBuilder builder(operation);
    llvm::Value* isZero = builder.CreateIsNull(operation.getOperand(1));
    llvm::Value* mask = builder.CreateBitCast(
        isZero, builder.getIntNTy(isZero->getType()->getPrimitiveSizeInBits()));
    if (const auto* known = llvm::dyn_cast<llvm::Constant>(isZero); !known || !known->isNullValue())
      builder.mark(Mark::Divisor, mask);
  }

  /// The library gives every atomic and fence the strongest order, so only the call can tell.
  static void visitCallInst(llvm::CallInst& call) {
    const llvm::Function* callee = call.getCalledFunction();
    if (callee == nullptr || callee->getSubprogram() != nullptr)
      return;
    const std::string signature = llvm::demangle(callee->getName());
    const auto [name, parameters] = llvm::StringRef(signature).split('(');
    MarkBuilder builder(call);
    const bool hasScope = parameters.contains("memory_scope");
    llvm::Value* scope =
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
  static AtomicForm formOf(llvm::StringRef name) {
    if (name.starts_with("atomic_load"))
      return AtomicForm::Load;
    return name.starts_with("atomic_store") || name.starts_with("atomic_flag_clear")
               ? AtomicForm::Store
               : AtomicForm::Update;
  }

  /// The library clamps where a sampler promises that no clamping is needed.
  static void markSample(llvm::CallInst& read, unsigned dimensions) {
    MarkBuilder builder(read);
    const llvm::FunctionCallee bitsOf = read.getModule()->getOrInsertFunction(
        "__mppa_handle_bits", llvm::FunctionType::get(builder.getInt64Ty(), true));
    llvm::Value* image = builder.CreateCall(bitsOf, read.getArgOperand(0));
    llvm::Value* sampler = builder.CreateCall(bitsOf, read.getArgOperand(1));
    for (unsigned axis = 0; axis < dimensions; ++axis) {
      llvm::Value* coordinate = read.getArgOperand(2);
      if (coordinate->getType()->isVectorTy())
        coordinate = builder.CreateExtractElement(coordinate, axis);
      if (coordinate->getType()->isIntegerTy())
        coordinate = builder.CreateSIToFP(coordinate, builder.getFloatTy());
      builder.mark(Mark::Sample, {image, sampler, builder.getInt32(axis), coordinate});
    }
  }

  static void markDecision(llvm::Instruction& branch, llvm::Value* condition) {
    MarkBuilder builder(branch);
    // Clang puts a branch at its statement's keyword, or at the start of the whole condition.
    if (auto* computed = llvm::dyn_cast<llvm::Instruction>(condition);
        computed != nullptr && computed->getDebugLoc() && computed->getDebugLoc().getLine() != 0)
      builder.SetCurrentDebugLocation(computed->getDebugLoc());
    builder.mark(Mark::Decision, condition);
  }

  /// A variable's own bounds don't keep an index inside a member or a row.
  static void markIndices(llvm::Instruction& access, llvm::Value* pointer) {
    MarkBuilder builder(access);
    for (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer);
         step != nullptr && step->getNumIndices() == 2 &&
         step->getOperand(1) ==
             builder.getIntN(step->getOperand(1)->getType()->getIntegerBitWidth(), 0);
         step = llvm::dyn_cast<llvm::GetElementPtrInst>(step->getPointerOperand())) {
      const auto* array = llvm::dyn_cast<llvm::ArrayType>(step->getSourceElementType());
      // An array of one is the old way to end a struct with data of any length.
      if (array == nullptr || array->getNumElements() <= 1 || isWholeVariable(*step))
        continue;
      const auto* known = llvm::dyn_cast<llvm::ConstantInt>(step->getOperand(2));
      if (known == nullptr || known->getZExtValue() >= array->getNumElements())
        builder.mark(Mark::Index,
                     {pointer, step->getOperand(2), builder.getInt64(array->getNumElements())});
    }
  }

  static bool isWholeVariable(const llvm::GetElementPtrInst& element) {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(element.getPointerOperand());
    return llvm::isa<llvm::AllocaInst>(element.getPointerOperand()) ||
           (variable != nullptr && variable->getValueType() == element.getSourceElementType());
  }
};

/// The places after which the variable has no value: the kernel's start, or those of its lifetime.
std::vector<llvm::Instruction*> birthsOf(llvm::AllocaInst& variable) {
  std::vector<llvm::Instruction*> births{
      &*variable.getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca()};
  for (llvm::User* user : variable.users())
    if (auto* marker = llvm::dyn_cast<llvm::IntrinsicInst>(user);
        marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
      births.push_back(marker->getNextNode());
  return births;
}

std::vector<llvm::AllocaInst*> privateVariablesOf(llvm::Function& kernel) {
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : kernel.getEntryBlock())
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      variables.push_back(variable);
  return variables;
}

/// Clang and the inliner add numbers to a name that is taken. What follows a dot is ignored.
void restoreNames(llvm::Function& kernel) {
  for (llvm::AllocaInst* variable : privateVariablesOf(kernel)) {
    const auto declarations = llvm::findDVRDeclares(variable);
    variable->setName(declarations.empty() ? ""
                                           : declarations.front()->getVariable()->getName() + ".");
  }
}

void storeUnset(llvm::AllocaInst& variable) {
  llvm::Type* type = variable.getAllocatedType();
  if (type->isTargetExtTy())
    return;
  for (llvm::Instruction* birth : birthsOf(variable)) {
    llvm::IRBuilder<> builder(birth);
    llvm::Value* unset = builder.CreateFreeze(
        llvm::PoisonValue::get(type->isPointerTy() ? builder.getInt64Ty() : type),
        variable.getName() + llvm::StringRef(as_written::unsetSuffix));
    builder.CreateStore(builder.CreateBitOrPointerCast(unset, type), &variable);
  }
}

/// Pointers must be in registers for their origins to be known. Promoting one can free the variable
/// that it points to, so this repeats.
void promoteScalars(llvm::Function& kernel, Optimizer& optimizer) {
  for (;;) {
    optimizer.resolveGenericPointers(kernel);
    std::vector<llvm::AllocaInst*> scalars = privateVariablesOf(kernel);
    std::erase_if(scalars, [](const llvm::AllocaInst* variable) {
      return variable->getAllocatedType()->isAggregateType() || !llvm::isAllocaPromotable(variable);
    });
    if (scalars.empty())
      return;
    for (llvm::AllocaInst* variable : scalars)
      storeUnset(*variable);
    llvm::DominatorTree dominators(kernel);
    llvm::PromoteMemToReg(scalars, dominators);
  }
}

void setRole(llvm::Instruction& access, Role role) {
  llvm::Metadata* number = llvm::ConstantAsMetadata::get(MarkBuilder(access).constant(role));
  access.setMetadata(as_written::roleMetadata, llvm::MDNode::get(access.getContext(), number));
}

/// The usual loop reads a word plainly, and then has a compare-and-swap verify that value. The
/// value may pass through private variables, such as a union.
void markGuesses(
    llvm::AtomicCmpXchgInst& swap,
    const llvm::DenseMap<const llvm::Value*, llvm::SmallVector<llvm::Value*>>& stored) {
  llvm::SmallSetVector<llvm::Value*, 16> sources;
  sources.insert(swap.getCompareOperand());
  for (std::size_t next = 0; next < sources.size();) {
    llvm::Value* value = sources[next++];
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(value)) {
      const llvm::Value* root = llvm::getUnderlyingObject(load->getPointerOperand());
      if (!llvm::isa<llvm::AllocaInst>(root))
        setRole(*load, Role::Guess);
      else if (const auto values = stored.find(root); values != stored.end())
        sources.insert(values->second.begin(), values->second.end());
    } else if (llvm::isa<llvm::PHINode, llvm::CastInst, llvm::SelectInst>(value)) {
      const auto operands = llvm::cast<llvm::User>(value)->operand_values();
      sources.insert(operands.begin(), operands.end());
    }
  }
}

void markAccesses(llvm::Function& kernel) {
  const std::vector<llvm::Instruction*> instructions = allInstructionsOf(kernel);
  llvm::DenseMap<const llvm::Value*, llvm::SmallVector<llvm::Value*>> stored;
  for (llvm::Instruction* instruction : instructions) {
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction))
      setRole(*instruction, Role::Value);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction))
      stored[llvm::getUnderlyingObject(store->getPointerOperand())].push_back(
          store->getValueOperand());
  }

  std::optional<StructMembers> members;
  for (llvm::Instruction* instruction : instructions) {
    if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(instruction))
      markGuesses(*swap, stored);
    auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(instruction);
    if (copy == nullptr ||
        !llvm::is_contained({globalAddressSpace, genericAddressSpace}, copy->getDestAddressSpace()))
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

std::vector<llvm::Function*> copyFunctions(std::span<llvm::Function* const> functions) {
  std::vector<llvm::Function*> copies;
  llvm::DenseMap<llvm::Value*, llvm::Function*> copyOf;
  for (llvm::Function* function : functions) {
    llvm::ValueToValueMapTy values;
    llvm::Function* copy = copies.emplace_back(llvm::CloneFunction(function, values));
    copy->setName(function->getName() + llvm::StringRef(as_written::kernelSuffix));
    copyOf[function] = copy;
  }
  for (llvm::Function* copy : copies)
    for (llvm::Instruction& instruction : llvm::instructions(*copy))
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (llvm::Function* callee = copyOf.lookup(call->getCalledOperand()))
          call->setCalledOperand(callee);
  return copies;
}

void markOwnCode(llvm::Function& function) {
  if (function.getSubprogram() == nullptr)
    return;
  narrowVectorAccesses(function);
  for (llvm::Instruction* instruction : allInstructionsOf(function))
    OwnCodeMarker().visit(*instruction);
  // The inliner folds a load from a constant, wherever it points.
  hideWildOffsets(function);
}

void finishAsWritten(llvm::Function& kernel, Optimizer& optimizer) {
  restoreNames(kernel);
  promoteScalars(kernel, optimizer);
  for (llvm::AllocaInst* variable : privateVariablesOf(kernel))
    for (llvm::Instruction* birth : birthsOf(*variable))
      MarkBuilder(*birth).mark(Mark::Birth, variable);
  markAccesses(kernel);
  sealKernel(kernel);
  kernel.setCallingConv(llvm::CallingConv::SPIR_FUNC);
}

} // namespace mppasim::compiler
