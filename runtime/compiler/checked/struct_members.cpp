// Tells a struct's members from its padding, which a copy may leave unset without being at fault.
//
// LLVM's types can't say, since Clang writes some padding as bytes. So a copied type is looked up
// by its name in the debug information, and its members there are flattened into spans of bytes.
#include "runtime/compiler/checked/struct_members.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

using MemberSpans = std::vector<StructMembers::Span>;

/// Each span costs a call in the kernel.
constexpr std::size_t maxSpans = 64;

const DIType* withoutAliases(const DIType* type) {
  while (isa_and_nonnull<DIDerivedType>(type) && type->getTag() != dwarf::DW_TAG_pointer_type)
    type = cast<DIDerivedType>(type)->getBaseType();
  return type;
}

std::uint64_t elementCountOf(const DICompositeType& array) {
  std::uint64_t count = 1;
  for (const DINode* dimension : array.getElements()) {
    const auto* length = dyn_cast_if_present<ConstantInt*>(cast<DISubrange>(dimension)->getCount());
    count *= length == nullptr || length->isNegative() ? 0 : length->getZExtValue();
  }
  return count;
}

void addMemberSpans(const DIType* declared, Bytes offset, MemberSpans& spans) {
  const DIType* type = withoutAliases(declared);
  if (type == nullptr || type->getTag() == dwarf::DW_TAG_union_type)
    return;
  const auto* composite = dyn_cast<DICompositeType>(type);
  if (type->getTag() == dwarf::DW_TAG_structure_type) {
    for (const DINode* node : composite->getElements())
      if (const auto* member = dyn_cast<DIDerivedType>(node))
        addMemberSpans(member, offset + member->getOffsetInBits() / 8, spans);
  } else if (type->getTag() == dwarf::DW_TAG_array_type) {
    const DIType* element = withoutAliases(composite->getBaseType());
    const std::uint64_t count = elementCountOf(*composite);
    for (std::uint64_t i = 0; i < count && spans.size() < maxSpans; ++i)
      addMemberSpans(element, offset + i * (element->getSizeInBits() / 8), spans);
  } else if (!spans.empty() && spans.back().offset + spans.back().size == offset) {
    spans.back().size += type->getSizeInBits() / 8;
  } else if (spans.size() < maxSpans) {
    spans.push_back({offset, type->getSizeInBits() / 8});
  }
}

Type* typeBehind(const Value* pointer) {
  while (const auto* cast = dyn_cast<AddrSpaceCastOperator>(pointer))
    pointer = cast->getPointerOperand();
  if (const auto* element = dyn_cast<GEPOperator>(pointer))
    return element->getResultElementType();
  if (const auto* variable = dyn_cast<AllocaInst>(pointer))
    return variable->getAllocatedType();
  const auto* variable = dyn_cast<GlobalVariable>(pointer);
  return variable != nullptr ? variable->getValueType() : nullptr;
}

} // namespace

StructMembers::StructMembers(const llvm::Module& module) {
  DebugInfoFinder finder;
  finder.processModule(module);
  for (const DIType* named : finder.types()) {
    const DIType* type = withoutAliases(named);
    if (type == nullptr || type->getTag() != dwarf::DW_TAG_structure_type ||
        (named != type && named->getTag() != dwarf::DW_TAG_typedef))
      continue;
    if (const auto [known, isNew] = types_.try_emplace(named->getName(), type);
        known->second != type)
      known->second = nullptr;
  }
}

MemberSpans StructMembers::in(const MemTransferInst& copy) const {
  MemberSpans spans;
  const auto* length = dyn_cast<ConstantInt>(copy.getLength());
  for (const Value* pointer : {copy.getRawSource(), copy.getRawDest()}) {
    Type* behind = typeBehind(pointer);
    while (behind != nullptr && behind->isArrayTy())
      behind = behind->getArrayElementType();
    const auto* record = dyn_cast_or_null<StructType>(behind);
    if (length == nullptr || record == nullptr || !record->hasName())
      continue;
    // It is named "struct.NAME", perhaps with a number after that.
    const DIType* type = types_.lookup(record->getName().split('.').second.split('.').first);
    if (type != nullptr && type->getSizeInBits() == length->getZExtValue() * 8) {
      addMemberSpans(type, 0, spans);
      assert(spans.size() <= maxSpans);
      break;
    }
  }
  return spans;
}

} // namespace mppasim::compiler
