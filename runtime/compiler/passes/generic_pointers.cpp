#include "runtime/compiler/passes/generic_pointers.h"

#include "runtime/compiler/bitcode.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

namespace mppasim::compiler {
namespace {

bool isGenericPointer(const llvm::Value* value) {
  return value->getType()->isPointerTy() &&
         value->getType()->getPointerAddressSpace() == genericAddressSpace;
}

/// The one address space of all that `pointer` may point to. Null belongs to any.
std::optional<unsigned> spaceBehind(const llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*> roots;
  llvm::getUnderlyingObjects(&pointer, roots, nullptr, 0);
  llvm::erase_if(roots, llvm::IsaPred<llvm::ConstantPointerNull>);
  const auto spaces = llvm::map_range(
      roots, [](const llvm::Value* root) { return root->getType()->getPointerAddressSpace(); });
  if (roots.empty() || !llvm::all_equal(spaces) || *spaces.begin() == genericAddressSpace)
    return std::nullopt;
  return *spaces.begin();
}

bool asksForSpace(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName() == "__mppa_space_of";
}

/// The pointer that the instruction accesses memory through, or asks about.
llvm::Use* addressOf(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::StoreInst>(instruction))
    return &instruction.getOperandUse(llvm::StoreInst::getPointerOperandIndex());
  if (llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) ||
      asksForSpace(instruction))
    return &instruction.getOperandUse(0);
  return nullptr;
}

/// LLVM's inference leaves out volatile accesses, which all atomics are, and pointers that may be
/// null.
void resolveRemainder(llvm::Instruction& instruction) {
  llvm::Use* address = addressOf(instruction);
  if (address == nullptr || !isGenericPointer(*address))
    return;
  const std::optional<unsigned> space = spaceBehind(**address);
  if (!space)
    return;
  llvm::IRBuilder<> builder(&instruction);
  if (asksForSpace(instruction)) {
    instruction.replaceAllUsesWith(builder.getInt32(*space));
    instruction.eraseFromParent();
    return;
  }
  auto* widened = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(address->get());
  address->set(builder.CreateAddrSpaceCast(widened ? widened->getPointerOperand() : address->get(),
                                           builder.getPtrTy(*space)));
}

} // namespace

llvm::PreservedAnalyses ResolveGenericPointers::run(llvm::Function& function,
                                                    llvm::FunctionAnalysisManager& analyses) {
  if (llvm::none_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
        return llvm::any_of(instruction.operand_values(), isGenericPointer);
      }))
    return llvm::PreservedAnalyses::all();

  llvm::InferAddressSpacesPass(genericAddressSpace).run(function, analyses);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
    resolveRemainder(instruction);
  return llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
}

} // namespace mppasim::compiler
