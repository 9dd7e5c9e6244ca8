// Makes the copy of a kernel *as written*, in which the checker sees the accesses that the source
// has.
//
// The copy is inlined and its scalars are promoted to registers, but it is not optimised. What
// inlining would blur is first recorded in *marks*, which are calls of Primitive::Check (see
// source_marks.cpp). After inlining, each scalar starts as a `freeze` named NAME.unset, each
// variable in memory gets a mark where its lifetime starts, and each load and store gets its
// `Role`. The marks that need to see across calls are added then, too.
#include "runtime/compiler/checked/as_written.h"

#include "runtime/compiler/checked/marks.h"
#include "runtime/compiler/checked/struct_members.h"
#include "runtime/compiler/passes/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

namespace as_written = abi::as_written;
using as_written::Role;

constexpr StringLiteral asWrittenFlag = "mppasim.as-written";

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
/// that it points to, so this repeats. Adds to `marked` the scalars that may outlive their scope.
void promoteScalars(Function& kernel, Optimizer& optimizer, SmallPtrSetImpl<AllocaInst*>& marked) {
  const auto staysInMemory = [](const AllocaInst* variable) {
    return variable->getAllocatedType()->isAggregateType() || !isAllocaPromotable(variable);
  };
  for (bool isFirstRound = true;; isFirstRound = false) {
    optimizer.resolveGenericPointers(kernel);
    std::vector<AllocaInst*> scalars = privateVariablesOf(kernel);
    std::erase_if(scalars, staysInMemory);
    // Later rounds have the variables whose address was taken. One that keeps a mark must stay.
    if (!isFirstRound) {
      markUsesAfterScope(kernel, scalars);
      for (AllocaInst* variable : make_filter_range(scalars, staysInMemory))
        marked.insert(variable);
      std::erase_if(scalars, staysInMemory);
    }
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

/// Work-items must meet at a barrier in the same iteration of each loop around it. The mark's
/// operand is a hash of those iterations' numbers.
void markIterations(Function& kernel) {
  constexpr std::uint64_t multiplier = 0x9e37'79b9'7f4a'7c15;
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  const auto isBarrier = [](const Instruction& instruction) {
    return abi::primitiveOf(instruction) == abi::Primitive::Barrier;
  };
  DenseMap<const Loop*, Value*> hashes;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (none_of(loop->blocks(), [&](const BasicBlock* block) { return any_of(*block, isBarrier); }))
      continue;
    MarkBuilder builder(*loop->getHeader()->getFirstNonPHI());
    PHINode* done = PHINode::Create(builder.getInt64Ty(), 2, "", loop->getHeader()->begin());
    Value* iteration = builder.CreateAdd(done, builder.getInt64(1));
    for (BasicBlock* from : predecessors(loop->getHeader()))
      done->addIncoming(loop->contains(from) ? iteration : builder.getInt64(0), from);
    if (Value* outer = hashes.lookup(loop->getParentLoop()))
      iteration =
          builder.CreateAdd(builder.CreateMul(outer, builder.getInt64(multiplier)), iteration);
    hashes[loop] = iteration;
  }
  for (Instruction& barrier : make_filter_range(instructions(kernel), isBarrier))
    if (Value* hash = hashes.lookup(loops.getLoopFor(barrier.getParent())))
      MarkBuilder(barrier).mark(Mark::Iteration, hash);
}

/// Shadows don't pass from a launch to its children, so the scalars that a block takes along must
/// be set. A vector or a struct may well have unused parts.
void markCaptures(Function& kernel) {
  constexpr unsigned literalOperand = 7;
  SmallPtrSet<const Value*, 4> literals;
  for (const Instruction& call : instructions(kernel))
    if (abi::primitiveOf(call) == abi::Primitive::Enqueue)
      literals.insert(getUnderlyingObject(call.getOperand(literalOperand)));
  if (literals.empty())
    return;
  for (Instruction& instruction : instructions(kernel)) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (store == nullptr || !literals.contains(getUnderlyingObject(store->getPointerOperand())))
      continue;
    Value* captured = store->getValueOperand();
    if (captured->getType()->isIntOrPtrTy() || captured->getType()->isFloatingPointTy())
      MarkBuilder(*store).mark(Mark::Captured, captured);
  }
}

} // namespace

std::vector<PointerAccess> pointerAccessesOf(Function& kernel) {
  std::vector<PointerAccess> accesses;
  IRBuilder<> constants(kernel.getContext());
  Value* one = constants.getInt64(1);
  for (Instruction& instruction : instructions(kernel)) {
    const auto addValue = [&](Value* pointer, Type* type) {
      accesses.push_back({&instruction, pointer, one,
                          constants.getInt64(kernel.getDataLayout().getTypeStoreSize(type))});
    };
    using enum abi::Primitive;
    if (isa<LoadInst, StoreInst>(instruction)) {
      addValue(getLoadStorePointerOperand(&instruction), getLoadStoreType(&instruction));
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      addValue(instruction.getOperand(0), instruction.getOperand(1)->getType());
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      accesses.push_back({block, block->getRawDest(), block->getLength(), one});
      if (auto* copy = dyn_cast<MemTransferInst>(block))
        accesses.push_back({block, copy->getRawSource(), block->getLength(), one});
    } else if (is_contained({CopyLineIn, CopyLineOut, CopyIn, CopyOut},
                            abi::primitiveOf(instruction))) {
      // This is the least that each side covers: its first line, without any stride.
      for (const unsigned side : {0, 1})
        accesses.push_back({&instruction, instruction.getOperand(side), instruction.getOperand(3),
                            instruction.getOperand(2)});
    }
  }
  return accesses;
}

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

void finishAsWritten(Function& kernel, Optimizer& optimizer) {
  assert(kernel.getName().contains(as_written::kernelSuffix) && "the original must stay as it is");
  restoreNames(kernel);
  SmallPtrSet<AllocaInst*, 4> marked;
  promoteScalars(kernel, optimizer, marked);
  markInnerArrayBounds(kernel);
  optimizer.resolveGenericPointers(kernel); // The anchors of inner arrays were in its way.

  std::vector<AllocaInst*> variables = privateVariablesOf(kernel);
  for (AllocaInst* variable : variables)
    for (Instruction* start : lifetimeStartsOf(*variable))
      MarkBuilder(*start).mark(Mark::Birth, variable);
  std::erase_if(variables, [&](AllocaInst* variable) { return marked.contains(variable); });
  markUsesAfterScope(kernel, variables);
  markAccesses(kernel);
  markIterations(kernel);
  markCaptures(kernel);
  finalizeKernel(kernel);
  kernel.setCallingConv(CallingConv::SPIR_FUNC);
}

} // namespace mppasim::compiler
