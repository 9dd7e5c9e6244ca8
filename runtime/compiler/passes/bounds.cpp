#include "runtime/compiler/passes/bounds.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace mppasim::compiler {

using namespace llvm;

SmallVector<Access, 2> accessesOf(Instruction& instruction) {
  if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return {{&instruction.getOperandUse(isa<StoreInst>(instruction) ? 1 : 0),
             MemoryLocation::get(&instruction).Size.getValue()}};
  auto* block = dyn_cast<MemIntrinsic>(&instruction);
  if (block == nullptr)
    return {};
  const auto* length = dyn_cast<ConstantInt>(block->getLength());
  const auto size = length != nullptr ? std::optional(length->getZExtValue()) : std::nullopt;
  SmallVector<Access, 2> accesses{{&block->getRawDestUse(), size}};
  if (auto* copy = dyn_cast<MemTransferInst>(block))
    accesses.push_back({&copy->getRawSourceUse(), size});
  return accesses;
}

SmallVector<Value*> variablesBehind(const Value& pointer) {
  SmallVector<const Value*> roots;
  getUnderlyingObjects(&pointer, roots, nullptr, 0);
  SmallVector<Value*> variables;
  for (const Value* root : make_filter_range(roots, IsaPred<AllocaInst, GlobalVariable>))
    variables.push_back(const_cast<Value*>(root));
  return variables;
}

std::optional<std::uint64_t> sizeOfVariable(const Value& value) {
  if (const auto* variable = dyn_cast<AllocaInst>(&value))
    return variable->getAllocationSize(variable->getDataLayout());
  if (const auto* variable = dyn_cast<GlobalVariable>(&value))
    return variable->getDataLayout().getTypeAllocSize(variable->getValueType());
  return std::nullopt;
}

bool isPlainlyOutside(const Value& pointer, std::uint64_t size, const DataLayout& layout,
                      APInt offset) {
  const auto room = sizeOfVariable(
      *pointer.stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true));
  return room && (size > *room || offset.ugt(*room - size));
}

bool staysInside(const Access& access, Value& variable, ScalarEvolution& evolution) {
  const std::uint64_t room = sizeOfVariable(variable).value_or(0);
  const SCEV* address = evolution.getSCEV(*access.address);
  if (!access.size || *access.size > room ||
      evolution.getPointerBase(address) != evolution.getSCEV(&variable))
    return false;
  const SCEV* offset = evolution.removePointerBase(address);
  return evolution.getUnsignedRange(offset)
      .intersectWith(evolution.getSignedRange(offset))
      .getUnsignedMax()
      .ule(room - *access.size);
}

} // namespace mppasim::compiler
