#include "runtime/compiler/checked/struct_members.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace mppasim::compiler {
namespace {

using MemberSpans = std::vector<StructMembers::Span>;

/// Each span costs a call in the kernel.
constexpr std::size_t mostSpans = 64;

const llvm::DIType* withoutAliases(const llvm::DIType* type) {
  while (llvm::isa_and_nonnull<llvm::DIDerivedType>(type) &&
         type->getTag() != llvm::dwarf::DW_TAG_pointer_type)
    type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
  return type;
}

std::uint64_t elementCountOf(const llvm::DICompositeType& array) {
  std::uint64_t count = 1;
  for (const llvm::DINode* dimension : array.getElements()) {
    const auto* length = llvm::dyn_cast_if_present<llvm::ConstantInt*>(
        llvm::cast<llvm::DISubrange>(dimension)->getCount());
    count *= length == nullptr || length->isNegative() ? 0 : length->getZExtValue();
  }
  return count;
}

void addMemberSpans(const llvm::DIType* declared, Bytes offset, MemberSpans& spans) {
  const llvm::DIType* type = withoutAliases(declared);
  if (type == nullptr || type->getTag() == llvm::dwarf::DW_TAG_union_type)
    return;
  const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type);
  if (type->getTag() == llvm::dwarf::DW_TAG_structure_type) {
    for (const llvm::DINode* node : composite->getElements())
      if (const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(node))
        addMemberSpans(member, offset + member->getOffsetInBits() / 8, spans);
  } else if (type->getTag() == llvm::dwarf::DW_TAG_array_type) {
    const llvm::DIType* element = withoutAliases(composite->getBaseType());
    const std::uint64_t count = elementCountOf(*composite);
    for (std::uint64_t i = 0; i < count && spans.size() < mostSpans; ++i)
      addMemberSpans(element, offset + i * (element->getSizeInBits() / 8), spans);
  } else if (!spans.empty() && spans.back().offset + spans.back().size == offset) {
    spans.back().size += type->getSizeInBits() / 8;
  } else if (spans.size() < mostSpans) {
    spans.push_back({offset, type->getSizeInBits() / 8});
  }
}

llvm::Type* typeBehind(const llvm::Value* pointer) {
  while (const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer))
    pointer = cast->getPointerOperand();
  if (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(pointer))
    return element->getResultElementType();
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(pointer))
    return variable->getAllocatedType();
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(pointer);
  return variable != nullptr ? variable->getValueType() : nullptr;
}

} // namespace

StructMembers::StructMembers(const llvm::Module& module) {
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  for (const llvm::DIType* named : finder.types()) {
    const llvm::DIType* type = withoutAliases(named);
    if (type == nullptr || type->getTag() != llvm::dwarf::DW_TAG_structure_type ||
        (named != type && named->getTag() != llvm::dwarf::DW_TAG_typedef))
      continue;
    if (const auto [known, isNew] = types_.try_emplace(named->getName(), type);
        known->second != type)
      known->second = nullptr;
  }
}

MemberSpans StructMembers::in(const llvm::MemTransferInst& copy) const {
  MemberSpans spans;
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  for (const llvm::Value* pointer : {copy.getRawSource(), copy.getRawDest()}) {
    llvm::Type* behind = typeBehind(pointer);
    while (behind != nullptr && behind->isArrayTy())
      behind = behind->getArrayElementType();
    const auto* record = llvm::dyn_cast_or_null<llvm::StructType>(behind);
    if (length == nullptr || record == nullptr || !record->hasName())
      continue;
    // It is named "struct.NAME", perhaps with a number after that.
    const llvm::DIType* type = types_.lookup(record->getName().split('.').second.split('.').first);
    if (type != nullptr && type->getSizeInBits() == length->getZExtValue() * 8) {
      addMemberSpans(type, 0, spans);
      break;
    }
  }
  return spans;
}

} // namespace mppasim::compiler
