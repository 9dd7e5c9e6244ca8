#include "runtime/compiler/reflection.h"

#include "runtime/compiler/passes/passes.h"
#include "runtime/compiler/variable_names.h"

#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/StackLifetime.h>
#include <llvm/IR/IntrinsicInst.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

using abi::parameterText;

/// Clang resolves `float4` to `float __attribute__((ext_vector_type(4)))`.
std::string withVectorName(StringRef type) {
  const auto [element, rest] = type.split(" __attribute__((ext_vector_type(");
  const auto [width, suffix] = rest.split(")))");
  return (element + width + suffix).str();
}

ParameterKind parameterKind(const Argument& parameter) {
  const Type* type = parameter.getType();
  if (type->isTargetExtTy())
    return StringSwitch<ParameterKind>(type->getTargetExtName())
        .Case("spirv.Sampler", ParameterKind::Sampler)
        .Case("spirv.Pipe", ParameterKind::Pipe)
        .Case("spirv.Image", ParameterKind::Image)
        .Case("spirv.Queue", ParameterKind::Queue)
        .Default(ParameterKind::Value);
  if (!type->isPointerTy())
    return ParameterKind::Value;
  switch (type->getPointerAddressSpace()) {
  case abi::GlobalSpace: return ParameterKind::Global;
  case abi::ConstantSpace: return ParameterKind::Constant;
  case abi::LocalSpace: return ParameterKind::Local;
  default: return ParameterKind::Value;
  }
}

ImageAccess imageAccess(StringRef qualifier) {
  if (qualifier == "write_only")
    return ImageAccess::WriteOnly;
  return qualifier == "read_write" ? ImageAccess::ReadWrite : ImageAccess::ReadOnly;
}

Parameter describeParameter(const Argument& argument, const DataLayout& layout) {
  const StringRef qualifiers = parameterText(argument, "kernel_arg_type_qual");
  Parameter parameter{
      .name = parameterText(argument, "kernel_arg_name").str(),
      .typeName = parameterText(argument, "kernel_arg_type").str(),
      .baseTypeName = withVectorName(parameterText(argument, "kernel_arg_base_type")),
      .kind = parameterKind(argument),
      .isConst = qualifiers.contains("const"),
      .isRestrict = qualifiers.contains("restrict"),
      .isVolatile = qualifiers.contains("volatile"),
  };
  if (parameter.kind == ParameterKind::Image || parameter.kind == ParameterKind::Pipe)
    parameter.access = imageAccess(parameterText(argument, "kernel_arg_access_qual"));
  if (parameter.kind == ParameterKind::Value)
    parameter.size = layout.getTypeAllocSize(argument.hasByValAttr() ? argument.getParamByValType()
                                                                     : argument.getType());
  return parameter;
}

std::uint64_t numberIn(const MDNode& node, unsigned index) {
  return mdconst::extract<ConstantInt>(node.getOperand(index))->getZExtValue();
}

std::string hintedTypeName(const MDNode& hint) {
  const Type* type = mdconst::extract<Constant>(hint.getOperand(0))->getType();
  const bool isInteger = type->isIntOrIntVectorTy();
  std::string name = isInteger && numberIn(hint, 1) == 0 ? "u" : "";
  switch (type->getScalarSizeInBits()) {
  case 16: name += isInteger ? "short" : "half"; break;
  case 32: name += isInteger ? "int" : "float"; break;
  case 64: name += isInteger ? "long" : "double"; break;
  default: name += "char"; break;
  }
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    name += std::to_string(vector->getNumElements());
  return name;
}

std::string attributeText(const Function& kernel) {
  std::vector<std::string> attributes;
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"})
    if (const MDNode* size = kernel.getMetadata(name))
      attributes.push_back(fmt::format("{}({},{},{})", name, numberIn(*size, 0), numberIn(*size, 1),
                                       numberIn(*size, 2)));
  if (const MDNode* hint = kernel.getMetadata("vec_type_hint"))
    attributes.push_back(fmt::format("vec_type_hint({})", hintedTypeName(*hint)));
  return join(attributes, " ");
}

/// Where a variable ends if it follows `used` bytes. Absurd sizes must not wrap around.
Bytes placeAfter(Bytes used, Bytes size, Align alignment) {
  return SaturatingAdd(used, offsetToAlignment(used, alignment), size);
}

void addVariable(Footprint& footprint, StringRef irName, Bytes size, Align alignment) {
  footprint.size = placeAfter(footprint.size, size, alignment);
  footprint.variables.push_back(parseVariableName(irName));
  footprint.variables.back().size = size;
}

Footprint largestFirst(Footprint footprint) {
  sort(footprint.variables, [](const Variable& a, const Variable& b) {
    return std::tie(b.size, a.line, a.name) < std::tie(a.size, b.line, b.name);
  });
  return footprint;
}

Footprint measureStack(const Function& kernel, const DataLayout& layout) {
  std::vector<const AllocaInst*> variables;
  for (const Instruction& instruction : kernel.getEntryBlock())
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
      variables.push_back(variable);
  if (variables.empty())
    return {};
  // The order that needs the least padding.
  sort(variables, [](const AllocaInst* a, const AllocaInst* b) {
    return a->getAlign() != b->getAlign() ? a->getAlign() > b->getAlign() : a->comesBefore(b);
  });
  StackLifetime lifetimes(kernel, variables, StackLifetime::LivenessType::May);
  lifetimes.run();

  Footprint peak;
  const auto measureAfter = [&](const Instruction* point) {
    Footprint live;
    for (const AllocaInst* variable : variables)
      if (lifetimes.isAliveAfter(variable, point))
        addVariable(live, variable->getName(),
                    variable->getAllocationSize(layout).value_or(TypeSize::getZero()),
                    variable->getAlign());
    if (live.size > peak.size)
      peak = std::move(live);
  };
  // The stack grows only on entry and where a lifetime starts.
  measureAfter(&kernel.getEntryBlock().front());
  for (const IntrinsicInst* marker : lifetimes.getMarkers())
    if (marker->getIntrinsicID() == Intrinsic::lifetime_start)
      measureAfter(marker);
  return largestFirst(std::move(peak));
}

Footprint measureLocalMemory(const Function& kernel, const DataLayout& layout) {
  SetVector<const Constant*> used;
  const auto addOperands = [&used](const User& user) {
    for (const Value* operand : user.operand_values())
      if (isa<GlobalVariable, ConstantExpr, ConstantAggregate>(operand))
        used.insert(cast<Constant>(operand));
  };
  for_each(instructions(kernel), addOperands);
  for (std::size_t next = 0; next < used.size();) // The list grows meanwhile.
    addOperands(*used[next++]);

  Footprint footprint;
  for (const GlobalVariable& variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == abi::LocalSpace && used.contains(&variable))
      addVariable(footprint, variable.getName().split('.').second,
                  layout.getTypeAllocSize(variable.getValueType()),
                  layout.getValueOrABITypeAlignment(variable.getAlign(), variable.getValueType()));
  return largestFirst(std::move(footprint));
}

bool callsRuntime(const Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& instruction) {
    return abi::effectOf(instruction) == abi::Effect::Runtime;
  });
}

KernelInfo describeKernel(const Function& kernel, const DataLayout& layout) {
  KernelInfo info{
      .name = kernel.getName().str(),
      .needsUniformGroups =
          kernel.getFnAttribute(uniformGroupsAttribute).getValueAsString() != "false",
      .callsRuntime = callsRuntime(kernel),
      .attributes = attributeText(kernel),
      .stack = measureStack(kernel, layout),
      .local = measureLocalMemory(kernel, layout),
  };
  for (const Argument& argument : kernel.args())
    info.parameters.push_back(describeParameter(argument, layout));
  if (const MDNode* size = kernel.getMetadata("reqd_work_group_size"))
    info.requiredGroupSize =
        model::Extent{numberIn(*size, 0), numberIn(*size, 1), numberIn(*size, 2)};
  return info;
}

} // namespace

void describeExecutable(const llvm::Module& deviceIr, Module& executable) {
  const DataLayout& layout = deviceIr.getDataLayout();
  for (const Function& function : deviceIr)
    if (isKernel(function))
      (isChildKernel(function) ? executable.children : executable.kernels)
          .push_back(describeKernel(function, layout));
  Footprint data;
  for (const GlobalVariable& variable : deviceIr.globals()) {
    const Bytes size = layout.getTypeAllocSize(variable.getValueType());
    if (variable.getAddressSpace() == abi::GlobalSpace)
      executable.variableBytes += size;
    // A constant in a function is named `FUNCTION.NAME`.
    const auto [first, rest] = variable.getName().split('.');
    if (variable.getAddressSpace() != abi::LocalSpace)
      addVariable(data, rest.empty() || isDigit(rest.front()) ? first : rest, size,
                  layout.getPreferredAlign(&variable));
  }
  executable.data = largestFirst(std::move(data));
}

} // namespace mppasim::compiler
