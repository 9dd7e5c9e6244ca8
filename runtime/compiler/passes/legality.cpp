// Finds what Clang accepts but the device can't run, and reports it at the user's line.
//
// `checkUserCode` runs before the device library is linked, which may do what programs may not. It
// refuses assembly, reserved names, indirect calls and a stack of dynamic size. `checkReferences`
// runs afterwards: all that is used must be defined, with the type that it is used with. The later
// passes can then take every call to be direct, and `orderCalleesFirst`, a depth-first search,
// rules out recursion, so that all of them can be inlined. Last, `checkInstructionSet` asks of each
// kernel what the code generator will ask, so that what builds also launches.
#include "runtime/compiler/passes/passes.h"

#include "device_sim/abi/instruction_set.h"
#include "runtime/compiler/compiler.h"

#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

std::string sourceName(const GlobalValue& symbol) {
  return demangle(GlobalValue::dropLLVMManglingEscape(symbol.getName()));
}

/// The first instruction in the program that refers to `symbol`, if any does.
const Instruction* firstReference(const GlobalValue& symbol) {
  SetVector<const User*> users(symbol.user_begin(), symbol.user_end());
  const Instruction* first = nullptr;
  for (std::size_t i = 0; i < users.size(); ++i) {
    const auto* instruction = dyn_cast<Instruction>(users[i]);
    if (instruction == nullptr)
      users.insert(users[i]->user_begin(), users[i]->user_end());
    else if (instruction->getDebugLoc() &&
             (first == nullptr ||
              instruction->getDebugLoc().getLine() < first->getDebugLoc().getLine()))
      first = instruction;
  }
  return first;
}

void reportSymbol(const GlobalValue& symbol, std::string_view message, BuildLog& log) {
  if (const Instruction* reference = firstReference(symbol))
    log.error(*reference, message);
  else
    log.error(message);
}

/// Clang's `__builtin_` functions can also reach the host's stack, clock and control flow.
bool isPortableIntrinsic(const IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::is_constant: return true;
  default:
    return call.isAssumeLikeIntrinsic() || isa<MemIntrinsic>(call) ||
           (call.getCalledFunction()->isSpeculatable() &&
            !call.getCalledFunction()->isTargetIntrinsic());
  }
}

void checkInstruction(const Instruction& instruction, BuildLog& log) {
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction)) {
    if (!variable->isStaticAlloca())
      log.error(instruction, "the stack can't be allocated at run time");
  } else if (isa<IndirectBrInst>(instruction)) {
    log.error(instruction, "the addresses of labels are not supported");
  } else if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
    if (!isPortableIntrinsic(*intrinsic))
      log.error(instruction, fmt::format("the compiler built-in behind '{}' is not supported",
                                         sourceName(*intrinsic->getCalledFunction())));
  } else if (const auto* call = dyn_cast<CallBase>(&instruction)) {
    if (call->isInlineAsm())
      log.error(instruction, "inline assembly is not supported");
    else if (!isa<Function>(call->getCalledOperand()))
      log.error(instruction, "calls through pointers are not supported");
  }
}

/// Anyone can declare the two functions that Clang itself calls, and with any type.
bool hasExpectedType(const Function& function) {
  const FunctionType& type = *function.getFunctionType();
  const abi::Primitive primitive = abi::primitiveNamed(function.getName());
  if (primitive == abi::Primitive::Printf)
    return type.isVarArg() && type.getNumParams() == 1 && type.getParamType(0)->isPointerTy() &&
           type.getReturnType()->isIntegerTy(32);
  if (primitive == abi::Primitive::SamplerInitializer)
    return type.getNumParams() == 1 && type.getParamType(0)->isIntegerTy(32) &&
           type.getReturnType()->isTargetExtTy();
  return true;
}

void checkUses(const Function& function, BuildLog& log) {
  for (const Use& use : function.uses()) {
    const auto* call = dyn_cast<CallBase>(use.getUser());
    if (call == nullptr || !call->isCallee(&use)) {
      reportSymbol(function,
                   fmt::format("addresses in function '{}' can't be taken", sourceName(function)),
                   log);
      return;
    }
    if (call->getFunctionType() != function.getFunctionType()) {
      log.error(*call, fmt::format("function '{}' is declared here with other types than those "
                                   "of its definition",
                                   sourceName(function)));
      return;
    }
  }
}

using FunctionList = SetVector<Function*>;

/// Adds `function` to `finished` after its callees. `path` holds the calls that led to it.
bool visitCallees(Function& function, FunctionList& path, FunctionList& finished, BuildLog& log) {
  if (function.isDeclaration() || finished.contains(&function))
    return true;
  path.insert(&function);
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (path.contains(callee)) {
      std::string cycle;
      for (const Function* caller : make_range(find(path, callee), path.end()))
        cycle += sourceName(*caller) + " -> ";
      log.error(*call, "OpenCL C doesn't allow recursion: " + cycle + sourceName(*callee));
      return false;
    }
    if (callee != nullptr && !visitCallees(*callee, path, finished, log))
      return false;
  }
  assert(path.back() == &function);
  finished.insert(path.pop_back_val());
  return true;
}

bool canBeGivenByHost(const Argument& parameter) {
  if (!parameter.getType()->isPointerTy())
    return true;
  const unsigned space = parameter.getType()->getPointerAddressSpace();
  return parameter.hasByValAttr()
             ? space == abi::PrivateSpace
             : is_contained({abi::GlobalSpace, abi::ConstantSpace, abi::LocalSpace}, space);
}

} // namespace

bool checkUserCode(const llvm::Module& module, BuildLog& log) {
  const unsigned errorsBefore = log.errorCount();
  if (!module.getModuleInlineAsm().empty())
    log.error("inline assembly is not supported");
  for (const GlobalValue& symbol : module.global_values())
    if (const std::string name = sourceName(symbol); name.starts_with(abi::reservedPrefix))
      reportSymbol(symbol, fmt::format("the name '{}' is reserved for the device", name), log);
  for (const Function& function : module)
    for (const Instruction& instruction : instructions(function))
      checkInstruction(instruction, log);
  for (const GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() == abi::GlobalSpace && !variable.isDeclaration() &&
        module.getDataLayout().getTypeAllocSize(variable.getValueType()) > maxVariableBytes)
      reportSymbol(variable,
                   fmt::format("variable '{}' is larger than the limit of {} MiB",
                               sourceName(variable), maxVariableBytes >> 20),
                   log);
  return log.errorCount() == errorsBefore;
}

bool checkReferences(const llvm::Module& module, BuildLog& log) {
  const unsigned errorsBefore = log.errorCount();
  for (const Function& function : module) {
    if (function.isDeclaration() &&
        !(isProvidedByDevice(function.getName()) && hasExpectedType(function)))
      reportSymbol(
          function,
          fmt::format(
              "undefined function '{}'{}", sourceName(function),
              std::string_view(function.getSection()) == nativeSection
                  ? "; link its C or C++ source with `mppasim cc`, and in C++ make it extern \"C\""
                  : ""),
          log);
    else
      checkUses(function, log);
    // Clang has seen to this, but SPIR-V's translator hasn't.
    if (isKernel(function) && !all_of(function.args(), canBeGivenByHost))
      log.error(fmt::format("kernel '{}' takes a pointer that is not global, constant or local",
                            sourceName(function)));
  }
  for (const GlobalVariable& variable : module.globals())
    if (variable.isDeclaration())
      reportSymbol(variable, fmt::format("undefined variable '{}'", sourceName(variable)), log);
  return log.errorCount() == errorsBefore;
}

void checkInstructionSet(const Function& kernel, BuildLog& log) {
  StringSet<> reported;
  for (const Instruction& instruction : instructions(kernel))
    if (const std::string obstacle = abi::obstacleTo(instruction);
        !obstacle.empty() && reported.insert(obstacle).second)
      log.error(instruction, obstacle);
}

std::optional<std::vector<Function*>> orderCalleesFirst(llvm::Module& module, BuildLog& log) {
  FunctionList path;
  FunctionList finished;
  for (Function& function : module)
    if (!visitCallees(function, path, finished, log))
      return std::nullopt;
  return std::vector(finished.begin(), finished.end());
}

} // namespace mppasim::compiler
