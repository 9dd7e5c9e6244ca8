// Gives generic pointers their real address space back, wherever it is known before the run. A
// kernel then costs what it would with named address spaces.
//
// LLVM's InferAddressSpaces does most of it, but leaves out volatile accesses, which all atomics
// are, and pointers that may be null. For those, if all the objects that the pointer may come from
// lie in one space, the pointer is cast to it. Primitive::SpaceOf, which is behind `to_global` and
// its like, becomes a constant in the same way.
#include "runtime/compiler/passes/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

bool isGenericPointer(const Value* value) {
  return value->getType()->isPointerTy() &&
         value->getType()->getPointerAddressSpace() == abi::GenericSpace;
}

/// The one address space of all that `pointer` may point to. Null belongs to any.
std::optional<unsigned> spaceBehind(const Value& pointer) {
  SmallVector<const Value*> roots;
  getUnderlyingObjects(&pointer, roots, nullptr, 0);
  erase_if(roots, IsaPred<ConstantPointerNull>);
  const auto spaces =
      map_range(roots, [](const Value* root) { return root->getType()->getPointerAddressSpace(); });
  if (roots.empty() || !all_equal(spaces) || *spaces.begin() == abi::GenericSpace)
    return std::nullopt;
  return *spaces.begin();
}

bool asksForSpace(const Instruction& instruction) {
  return abi::primitiveOf(instruction) == abi::Primitive::SpaceOf;
}

/// The pointer that the instruction accesses memory through, or asks about.
Use* addressOf(Instruction& instruction) {
  if (isa<StoreInst>(instruction))
    return &instruction.getOperandUse(StoreInst::getPointerOperandIndex());
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) || asksForSpace(instruction))
    return &instruction.getOperandUse(0);
  return nullptr;
}

void resolveRemainder(Instruction& instruction) {
  Use* address = addressOf(instruction);
  if (address == nullptr || !isGenericPointer(*address))
    return;
  const std::optional<unsigned> space = spaceBehind(**address);
  if (!space)
    return;
  assert(*space != abi::GenericSpace);
  IRBuilder<> builder(&instruction);
  if (asksForSpace(instruction)) {
    instruction.replaceAllUsesWith(builder.getInt32(*space));
    instruction.eraseFromParent();
    return;
  }
  auto* widened = dyn_cast<AddrSpaceCastOperator>(address->get());
  address->set(builder.CreateAddrSpaceCast(widened ? widened->getPointerOperand() : address->get(),
                                           builder.getPtrTy(*space)));
}

} // namespace

PreservedAnalyses resolveGenericPointers(Function& function, FunctionAnalysisManager& analyses) {
  if (none_of(instructions(function), [](const Instruction& instruction) {
        return any_of(instruction.operand_values(), isGenericPointer);
      }))
    return PreservedAnalyses::all();

  InferAddressSpacesPass(abi::GenericSpace).run(function, analyses);
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    resolveRemainder(instruction);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace mppasim::compiler
