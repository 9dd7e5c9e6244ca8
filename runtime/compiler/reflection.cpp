#include "runtime/compiler/reflection.h"

#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/passes/blocks.h"
#include "runtime/compiler/variable_names.h"

#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/StackLifetime.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace mppasim::compiler {
namespace {

/// The parameter's entry in one of Clang's `kernel_arg_` lists.
llvm::StringRef parameterText(const llvm::Argument& parameter, llvm::StringRef list) {
  const llvm::MDNode* entries = parameter.getParent()->getMetadata(list);
  if (entries == nullptr || parameter.getArgNo() >= entries->getNumOperands())
    return {};
  const auto* text = llvm::dyn_cast<llvm::MDString>(entries->getOperand(parameter.getArgNo()));
  return text != nullptr ? text->getString() : "";
}

/// Clang resolves `float4` to `float __attribute__((ext_vector_type(4)))`.
std::string withVectorName(llvm::StringRef type) {
  const auto [element, rest] = type.split(" __attribute__((ext_vector_type(");
  const auto [width, suffix] = rest.split(")))");
  return (element + width + suffix).str();
}

ParameterKind parameterKind(const llvm::Argument& parameter) {
  const llvm::Type* type = parameter.getType();
  if (type->isTargetExtTy())
    return llvm::StringSwitch<ParameterKind>(type->getTargetExtName())
        .Case("spirv.Sampler", ParameterKind::Sampler)
        .Case("spirv.Pipe", ParameterKind::Pipe)
        .Case("spirv.Image", ParameterKind::Image)
        .Case("spirv.Queue", ParameterKind::Queue)
        .Default(ParameterKind::Value);
  if (!type->isPointerTy())
    return ParameterKind::Value;
  switch (type->getPointerAddressSpace()) {
  case globalAddressSpace: return ParameterKind::Global;
  case constantAddressSpace: return ParameterKind::Constant;
  case localAddressSpace: return ParameterKind::Local;
  default: return ParameterKind::Value;
  }
}

ImageAccess imageAccess(llvm::StringRef qualifier) {
  if (qualifier == "write_only")
    return ImageAccess::WriteOnly;
  return qualifier == "read_write" ? ImageAccess::ReadWrite : ImageAccess::ReadOnly;
}

Parameter describeParameter(const llvm::Argument& argument, const llvm::DataLayout& layout) {
  const llvm::StringRef qualifiers = parameterText(argument, "kernel_arg_type_qual");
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

std::uint64_t numberIn(const llvm::MDNode& node, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
}

std::string hintedTypeName(const llvm::MDNode& hint) {
  const llvm::Type* type = llvm::mdconst::extract<llvm::Constant>(hint.getOperand(0))->getType();
  const bool isInteger = type->isIntOrIntVectorTy();
  std::string name = isInteger && numberIn(hint, 1) == 0 ? "u" : "";
  switch (type->getScalarSizeInBits()) {
  case 16: name += isInteger ? "short" : "half"; break;
  case 32: name += isInteger ? "int" : "float"; break;
  case 64: name += isInteger ? "long" : "double"; break;
  default: name += "char"; break;
  }
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    name += std::to_string(vector->getNumElements());
  return name;
}

std::string attributeText(const llvm::Function& kernel) {
  std::vector<std::string> attributes;
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"})
    if (const llvm::MDNode* size = kernel.getMetadata(name))
      attributes.push_back(fmt::format("{}({},{},{})", name, numberIn(*size, 0), numberIn(*size, 1),
                                       numberIn(*size, 2)));
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint"))
    attributes.push_back(fmt::format("vec_type_hint({})", hintedTypeName(*hint)));
  return llvm::join(attributes, " ");
}

/// Where a variable ends if it follows `used` bytes. Absurd sizes must not wrap around.
Bytes placeAfter(Bytes used, Bytes size, llvm::Align alignment) {
  return llvm::SaturatingAdd(used, llvm::offsetToAlignment(used, alignment), size);
}

void addVariable(Footprint& footprint, llvm::StringRef irName, Bytes size, llvm::Align alignment) {
  footprint.size = placeAfter(footprint.size, size, alignment);
  footprint.variables.push_back(parseVariableName(irName));
  footprint.variables.back().size = size;
}

Footprint largestFirst(Footprint footprint) {
  llvm::sort(footprint.variables, [](const Variable& a, const Variable& b) {
    return std::tie(b.size, a.line, a.name) < std::tie(a.size, b.line, b.name);
  });
  return footprint;
}

Footprint measureStack(const llvm::Function& kernel, const llvm::DataLayout& layout) {
  std::vector<const llvm::AllocaInst*> variables;
  for (const llvm::Instruction& instruction : kernel.getEntryBlock())
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      variables.push_back(variable);
  if (variables.empty())
    return {};
  // The order that needs the least padding.
  llvm::sort(variables, [](const llvm::AllocaInst* a, const llvm::AllocaInst* b) {
    return a->getAlign() != b->getAlign() ? a->getAlign() > b->getAlign() : a->comesBefore(b);
  });
  llvm::StackLifetime lifetimes(kernel, variables, llvm::StackLifetime::LivenessType::May);
  lifetimes.run();

  Footprint peak;
  const auto measureAfter = [&](const llvm::Instruction* point) {
    Footprint live;
    for (const llvm::AllocaInst* variable : variables)
      if (lifetimes.isAliveAfter(variable, point))
        addVariable(live, variable->getName(),
                    variable->getAllocationSize(layout).value_or(llvm::TypeSize::getZero()),
                    variable->getAlign());
    if (live.size > peak.size)
      peak = std::move(live);
  };
  // The stack grows only on entry and where a lifetime starts.
  measureAfter(&kernel.getEntryBlock().front());
  for (const llvm::IntrinsicInst* marker : lifetimes.getMarkers())
    if (marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
      measureAfter(marker);
  return largestFirst(std::move(peak));
}

Footprint measureLocalMemory(const llvm::Function& kernel, const llvm::DataLayout& layout) {
  llvm::SetVector<const llvm::Constant*> used;
  const auto addOperands = [&used](const llvm::User& user) {
    for (const llvm::Value* operand : user.operand_values())
      if (llvm::isa<llvm::GlobalVariable, llvm::ConstantExpr, llvm::ConstantAggregate>(operand))
        used.insert(llvm::cast<llvm::Constant>(operand));
  };
  llvm::for_each(llvm::instructions(kernel), addOperands);
  for (std::size_t next = 0; next < used.size();) // The list grows meanwhile.
    addOperands(*used[next++]);

  Footprint footprint;
  for (const llvm::GlobalVariable& variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == localAddressSpace && used.contains(&variable))
      addVariable(footprint, variable.getName().split('.').second,
                  layout.getTypeAllocSize(variable.getValueType()),
                  layout.getValueOrABITypeAlignment(variable.getAlign(), variable.getValueType()));
  return largestFirst(std::move(footprint));
}

bool callsRuntime(const llvm::Function& kernel) {
  return llvm::any_of(std::array{"__mppa_enqueue", "__mppa_ask_runtime"}, [&](const char* name) {
    const llvm::Function* primitive = kernel.getParent()->getFunction(name);
    return primitive != nullptr && llvm::any_of(primitive->users(), [&](const llvm::User* call) {
             return llvm::cast<llvm::Instruction>(call)->getFunction() == &kernel;
           });
  });
}

KernelInfo describeKernel(const llvm::Function& kernel, const llvm::DataLayout& layout) {
  KernelInfo info{
      .name = kernel.getName().str(),
      .needsUniformGroups =
          kernel.getFnAttribute(uniformGroupsAttribute).getValueAsString() != "false",
      .callsRuntime = callsRuntime(kernel),
      .attributes = attributeText(kernel),
      .stack = measureStack(kernel, layout),
      .local = measureLocalMemory(kernel, layout),
  };
  for (const llvm::Argument& argument : kernel.args())
    info.parameters.push_back(describeParameter(argument, layout));
  if (const llvm::MDNode* size = kernel.getMetadata("reqd_work_group_size"))
    info.requiredGroupSize =
        model::Extent{numberIn(*size, 0), numberIn(*size, 1), numberIn(*size, 2)};
  return info;
}

} // namespace

void describeExecutable(const llvm::Module& deviceIr, Module& executable) {
  const llvm::DataLayout& layout = deviceIr.getDataLayout();
  for (const llvm::Function& function : deviceIr)
    if (isKernel(function))
      (isChildKernel(function) ? executable.children : executable.kernels)
          .push_back(describeKernel(function, layout));
  for (const llvm::GlobalVariable& variable : deviceIr.globals())
    if (variable.getAddressSpace() == globalAddressSpace)
      executable.variableBytes += layout.getTypeAllocSize(variable.getValueType());
}

} // namespace mppasim::compiler
