// Numbers a kernel's regions and lays out its memory.
//
// Region 0 is `unknownRegion`. Then come the parameters that refer to memory, and then the
// variables in the order of their first use. Private variables get an offset in the work-item's
// frame, and `__local` ones in the group's. Scalar parameters get no region but an offset in the
// argument block.
#include "device_sim/codegen/lower/regions.h"

#include "device_sim/codegen/lower/ops.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

bool isPipe(const Argument& parameter) {
  return parameterText(parameter, "kernel_arg_type_qual").contains("pipe");
}

/// As the source names it, with typedefs resolved.
StringRef baseTypeOf(const Argument& parameter) {
  return parameterText(parameter, "kernel_arg_base_type");
}

bool pointsToStructs(const Argument& parameter) {
  const StringRef name =
      baseTypeOf(parameter).take_until([](char letter) { return letter == ' ' || letter == '*'; });
  return !is_contained({"void", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
                        "half", "float", "double"},
                       name.rtrim("0123456789"));
}

bool holdsStructs(const Type* type) {
  return type->isArrayTy() ? holdsStructs(type->getArrayElementType()) : type->isStructTy();
}

class RegionBuilder {
public:
  RegionBuilder(Module& module, KernelLayout& layout)
      : dataLayout_(module.getDataLayout()), programVariables_(indexProgramVariables(module)),
        layout_(layout) {
    assert(layout.regions.size() == unknownRegion);
    layout.regions.emplace_back();
  }

  void addParameter(Argument& parameter) {
    Type* type = parameter.getType();
    if (!type->isPointerTy() && !baseTypeOf(parameter).starts_with("image") && !isPipe(parameter)) {
      layout_.argumentOffsets.emplace_back(
          allocate(layout_.argumentSize, dataLayout_.getTypeAllocSize(type), Align(8)));
      if (baseTypeOf(parameter) == "sampler_t")
        layout_.samplers.emplace_back(parameter.getArgNo(), *layout_.argumentOffsets.back());
      return;
    }
    const bool isLocal = parameter.hasByValAttr() ||
                         (type->isPointerTy() && type->getPointerAddressSpace() == LocalSpace);
    layout_.argumentOffsets.emplace_back();
    add(parameter, {.space = isLocal ? Space::Local : Space::Global,
                    .parameter = parameter.getArgNo(),
                    .isByValue = parameter.hasByValAttr(),
                    .isInternal = isPipe(parameter),
                    .holdsStructs = isLocal && pointsToStructs(parameter)});
  }

  void addPrivate(AllocaInst& variable) {
    const std::optional<TypeSize> size = variable.getAllocationSize(dataLayout_);
    if (!size)
      throw CodegenError("the size of " + sourceName(variable) + " isn't a constant");
    const Bytes slice = alignTo(std::max<Bytes>(*size, 1), 8);
    add(variable, {.space = Space::Private,
                   .size = *size,
                   .offset = allocate(layout_.privateSize, slice, Align(8)),
                   .slice = slice});
  }

  void addStatic(GlobalVariable& variable) {
    if (index_.contains(&variable))
      return;
    const Bytes size = dataLayout_.getTypeAllocSize(variable.getValueType());
    const auto isFor = [&](Primitive scratch) {
      return variable.getName().contains(infoOf(scratch).name);
    };
    if (variable.getAddressSpace() == LocalSpace)
      add(variable,
          {.space = Space::Local,
           .size = size,
           .offset = allocate(layout_.localSize, size, Align(64)),
           .isInternal = isFor(Primitive::GroupScratch) || isFor(Primitive::SubGroupScratch),
           .startsUnset = isFor(Primitive::SubGroupScratch),
           .holdsStructs = holdsStructs(variable.getValueType())});
    else
      add(variable, {.space = Space::Global,
                     .programVariable = programVariables_.lookup(&variable),
                     .size = size});
  }

  RegionIndex take() { return std::move(index_); }

private:
  static Bytes allocate(Bytes& end, Bytes size, Align align) {
    const Bytes offset = alignTo(end, align);
    end = offset + size;
    return offset;
  }

  void add(Value& value, RegionInfo region) {
    region.name = region.startsUnset ? "a work-item that takes no part in a sub-group function"
                                     : sourceName(value);
    index_[&value] = layout_.regions.size();
    layout_.regions.push_back(std::move(region));
  }

  const DataLayout& dataLayout_;
  VariableIndex programVariables_;
  KernelLayout& layout_;
  RegionIndex index_;
};

} // namespace

/// Optimisation adds suffixes to a private variable's name; Clang prefixes a static one's.
std::string sourceName(const Value& variable) {
  StringRef name = variable.getName();
  if (isa<GlobalVariable>(variable)) {
    name.consume_front("__const.");
    if (name.starts_with("."))
      return "a string literal";
    if (const StringRef rest = name.split('.').second; !rest.empty() && !isDigit(rest.front()))
      name = rest;
  }
  name = name.split('.').first;
  return name.empty() ? "a temporary" : ("'" + name + "'").str();
}

VariableIndex indexProgramVariables(Module& module) {
  VariableIndex index;
  for (GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() != LocalSpace)
      index.insert({&variable, index.size()});
  return index;
}

RegionIndex assignRegions(Function& kernel, KernelLayout& layout) {
  RegionBuilder builder(*kernel.getParent(), layout);
  for (Argument& parameter : kernel.args())
    builder.addParameter(parameter);
  for (Instruction& instruction : instructions(kernel)) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction))
      builder.addPrivate(*variable);
    for (Value* operand : instruction.operands())
      if (auto* variable = dyn_cast<GlobalVariable>(operand))
        builder.addStatic(*variable);
  }
  return builder.take();
}

} // namespace mppasim::codegen
