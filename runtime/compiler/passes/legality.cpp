#include "runtime/compiler/passes/legality.h"

#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/compiler.h"

#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace mppasim::compiler {
namespace {

std::string sourceName(const llvm::GlobalValue& symbol) {
  return llvm::demangle(llvm::GlobalValue::dropLLVMManglingEscape(symbol.getName()));
}

/// The first instruction in the program that refers to `symbol`, if any does.
const llvm::Instruction* firstReference(const llvm::GlobalValue& symbol) {
  llvm::SetVector<const llvm::User*> users(symbol.user_begin(), symbol.user_end());
  const llvm::Instruction* first = nullptr;
  for (std::size_t i = 0; i < users.size(); ++i) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(users[i]);
    if (instruction == nullptr)
      users.insert(users[i]->user_begin(), users[i]->user_end());
    else if (instruction->getDebugLoc() &&
             (first == nullptr ||
              instruction->getDebugLoc().getLine() < first->getDebugLoc().getLine()))
      first = instruction;
  }
  return first;
}

void reportSymbol(const llvm::GlobalValue& symbol, std::string_view message, BuildLog& log) {
  if (const llvm::Instruction* reference = firstReference(symbol))
    log.error(*reference, message);
  else
    log.error(message);
}

/// Clang's `__builtin_` functions can also reach the host's stack, clock and control flow.
bool isPortableIntrinsic(const llvm::IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
  case llvm::Intrinsic::expect:
  case llvm::Intrinsic::expect_with_probability:
  case llvm::Intrinsic::is_constant: return true;
  default:
    return call.isAssumeLikeIntrinsic() || llvm::isa<llvm::MemIntrinsic>(call) ||
           (call.getCalledFunction()->isSpeculatable() &&
            !call.getCalledFunction()->isTargetIntrinsic());
  }
}

void checkInstruction(const llvm::Instruction& instruction, BuildLog& log) {
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    if (!variable->isStaticAlloca())
      log.error(instruction, "the stack can't be allocated at run time");
  } else if (llvm::isa<llvm::IndirectBrInst>(instruction)) {
    log.error(instruction, "the addresses of labels are not supported");
  } else if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    if (!isPortableIntrinsic(*intrinsic))
      log.error(instruction, fmt::format("the compiler built-in behind '{}' is not supported",
                                         sourceName(*intrinsic->getCalledFunction())));
  } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    if (call->isInlineAsm())
      log.error(instruction, "inline assembly is not supported");
    else if (!llvm::isa<llvm::Function>(call->getCalledOperand()))
      log.error(instruction, "calls through pointers are not supported");
  }
}

/// Anyone can declare the two functions that Clang itself calls, and with any type.
bool hasExpectedType(const llvm::Function& function) {
  const llvm::FunctionType& type = *function.getFunctionType();
  if (function.getName() == "printf")
    return type.isVarArg() && type.getNumParams() == 1 && type.getParamType(0)->isPointerTy() &&
           type.getReturnType()->isIntegerTy(32);
  if (function.getName() == llvm::StringRef(samplerInitializer))
    return type.getNumParams() == 1 && type.getParamType(0)->isIntegerTy(32) &&
           type.getReturnType()->isTargetExtTy();
  return true;
}

void checkUses(const llvm::Function& function, BuildLog& log) {
  for (const llvm::Use& use : function.uses()) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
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

class CallOrder {
public:
  explicit CallOrder(BuildLog& log) : log_(log) {}

  bool visit(llvm::Function& function) {
    if (finished_.contains(&function))
      return true;
    path_.insert(&function);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee == nullptr || callee->isDeclaration())
        continue;
      if (path_.contains(callee)) {
        reportCycle(*call, *callee);
        return false;
      }
      if (!visit(*callee))
        return false;
    }
    path_.pop_back();
    finished_.insert(&function);
    return true;
  }

  [[nodiscard]] std::vector<llvm::Function*> functions() const {
    return {finished_.begin(), finished_.end()};
  }

private:
  void reportCycle(const llvm::CallBase& call, const llvm::Function& callee) {
    std::string cycle;
    for (const llvm::Function* caller : llvm::make_range(llvm::find(path_, &callee), path_.end()))
      cycle += sourceName(*caller) + " -> ";
    log_.error(call, "OpenCL C doesn't allow recursion: " + cycle + sourceName(callee));
  }

  BuildLog& log_;
  llvm::SetVector<llvm::Function*> path_;
  llvm::SetVector<llvm::Function*> finished_;
};

} // namespace

bool checkUserCode(const llvm::Module& module, BuildLog& log) {
  const unsigned errorsBefore = log.errorCount();
  if (!module.getModuleInlineAsm().empty())
    log.error("inline assembly is not supported");
  for (const llvm::GlobalValue& symbol : module.global_values())
    if (const std::string name = sourceName(symbol); name.starts_with(primitivePrefix))
      reportSymbol(symbol, fmt::format("the name '{}' is reserved for the device", name), log);
  for (const llvm::Function& function : module)
    for (const llvm::Instruction& instruction : llvm::instructions(function))
      checkInstruction(instruction, log);
  for (const llvm::GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() == globalAddressSpace && !variable.isDeclaration() &&
        module.getDataLayout().getTypeAllocSize(variable.getValueType()) > maxVariableBytes)
      reportSymbol(variable,
                   fmt::format("variable '{}' is larger than the limit of {} MiB",
                               sourceName(variable), maxVariableBytes >> 20),
                   log);
  return log.errorCount() == errorsBefore;
}

bool checkReferences(const llvm::Module& module, BuildLog& log) {
  const unsigned errorsBefore = log.errorCount();
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() &&
        !(isProvidedByDevice(function.getName()) && hasExpectedType(function)))
      reportSymbol(function, fmt::format("undefined function '{}'", sourceName(function)), log);
    else
      checkUses(function, log);
  }
  for (const llvm::GlobalVariable& variable : module.globals())
    if (variable.isDeclaration())
      reportSymbol(variable, fmt::format("undefined variable '{}'", sourceName(variable)), log);
  return log.errorCount() == errorsBefore;
}

std::optional<std::vector<llvm::Function*>> orderCalleesFirst(llvm::Module& module, BuildLog& log) {
  CallOrder order(log);
  for (llvm::Function& function : module)
    if (!function.isDeclaration() && !order.visit(function))
      return std::nullopt;
  return order.functions();
}

} // namespace mppasim::compiler
