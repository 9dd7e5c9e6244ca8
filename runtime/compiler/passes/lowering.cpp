#include "runtime/compiler/passes/lowering.h"

#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/checked/as_written.h"
#include "runtime/compiler/input_limits.h"
#include "runtime/compiler/passes/blocks.h"
#include "runtime/compiler/passes/device_library.h"
#include "runtime/compiler/passes/group_scratch.h"
#include "runtime/compiler/passes/legality.h"
#include "runtime/compiler/passes/optimizer.h"
#include "runtime/compiler/passes/safeguards.h"
#include "runtime/compiler/passes/scope_exits.h"

#include <fmt/core.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace mppasim::compiler {
namespace {

constexpr llvm::StringLiteral optDisableFlag = "mppasim.opt-disable";

/// Leaves only the kernels and what they reach.
void keepOnlyKernels(llvm::Module& module) {
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals()))
    if (variable.hasAppendingLinkage()) // `llvm.used` and its like
      variable.eraseFromParent();
  for (llvm::GlobalObject& symbol : module.global_objects()) {
    if (symbol.isDeclaration())
      continue;
    const auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
    symbol.setComdat(nullptr);
    symbol.setLinkage(function != nullptr && isKernel(*function)
                          ? llvm::GlobalValue::ExternalLinkage
                          : llvm::GlobalValue::InternalLinkage);
  }
  removeUnusedSymbols(module);
}

/// Clang must assume that any function may hold a barrier, and so marks them all as convergent.
void describePrimitive(llvm::Function& primitive) {
  const llvm::StringRef name = primitive.getName();
  if (name == llvm::StringRef(samplerInitializer))
    primitive.setDoesNotAccessMemory();
  if (primitive.doesNotAccessMemory() || name == "printf" || name == "__mppa_prefetch" ||
      name == "__mppa_atomic_take") {
    primitive.setNotConvergent();
    primitive.setWillReturn();
  }
  if (primitive.doesNotAccessMemory() && primitive.arg_empty())
    primitive.setSpeculatable();
  primitive.setDoesNotThrow();
}

void normalizeCalls(llvm::Function& callee) {
  if (callee.isDeclaration())
    describePrimitive(callee);
  for (llvm::User* user : callee.users()) {
    auto& call = llvm::cast<llvm::CallBase>(*user);
    // LLVM takes a call with the wrong convention for unreachable code.
    call.setCallingConv(callee.getCallingConv());
    call.removeFnAttr(llvm::Attribute::Convergent);
    // Likewise one that passes, say, the result of a division by zero to a `noundef` parameter.
    call.removeRetAttr(llvm::Attribute::NoUndef);
    for (unsigned i = 0; i < call.arg_size(); ++i)
      call.removeParamAttr(i, llvm::Attribute::NoUndef);
  }
  callee.removeRetAttr(llvm::Attribute::NoUndef);
  for (llvm::Argument& parameter : callee.args())
    parameter.removeAttr(llvm::Attribute::NoUndef);
}

/// All work-items share one copy of a kernel's arguments, so each works on a copy of its own. The
/// optimiser removes it again if nothing writes to it.
void copyStructParameters(llvm::Function& kernel) {
  const llvm::DataLayout& layout = kernel.getParent()->getDataLayout();
  llvm::BasicBlock& entry = kernel.getEntryBlock();
  for (llvm::Argument& parameter : kernel.args()) {
    llvm::Type* type = parameter.getParamByValType();
    if (type == nullptr)
      continue;
    const llvm::Align alignment = parameter.getParamAlign().valueOrOne();
    llvm::IRBuilder<> builder(&entry, entry.begin());
    llvm::AllocaInst* copy = builder.CreateAlloca(type, nullptr, parameter.getName() + ".copy");
    copy->setAlignment(alignment);
    parameter.replaceAllUsesWith(copy);
    builder.SetInsertPointPastAllocas(&kernel);
    builder.CreateMemCpy(copy, alignment, &parameter, alignment, layout.getTypeAllocSize(type));
    parameter.addAttr(llvm::Attribute::ReadOnly);
    parameter.addAttr(llvm::Attribute::NoAlias);
  }
}

bool inlineCallees(llvm::Function& function, BuildLog& log) {
  std::vector<llvm::CallBase*> calls;
  llvm::DenseMap<const llvm::Function*, std::size_t> calleeSizes;
  std::size_t size = 0;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    ++size;
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || call->getCalledFunction()->isDeclaration())
      continue;
    std::size_t& calleeSize = calleeSizes[call->getCalledFunction()];
    if (calleeSize == 0)
      calleeSize = call->getCalledFunction()->getInstructionCount();
    size += calleeSize;
    if (size > maxInstructions) {
      log.error(*call, fmt::format("with its calls inlined, '{}' has more than {} instructions",
                                   function.getName().str(), maxInstructions));
      return false;
    }
    calls.push_back(call);
  }
  // Inlining moves the rest of the call's block, so going backwards keeps the work linear.
  for (llvm::CallBase* call : llvm::reverse(calls)) {
    llvm::InlineFunctionInfo info;
    if (const llvm::InlineResult result = llvm::InlineFunction(*call, info); !result.isSuccess()) {
      log.error(*call, fmt::format("this call can't be inlined: {}", result.getFailureReason()));
      return false;
    }
  }
  return true;
}

bool synchronizes(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return instruction.isAtomic() || (call != nullptr && call->isConvergent());
  });
}

/// To LLVM, `restrict` also says that no other work-item writes there, and it would move accesses
/// across barriers. So it stays only on a kernel that is never inlined and never synchronises.
void limitRestrict(llvm::Function& function) {
  if (isKernel(function) && function.use_empty() && !synchronizes(function))
    return;
  for (llvm::Argument& parameter : function.args())
    if (!parameter.hasByValAttr())
      parameter.removeAttr(llvm::Attribute::NoAlias);
}

void prepareFunction(llvm::Function& function) {
  function.removeFnAttr(llvm::Attribute::OptimizeNone);
  function.removeFnAttr(llvm::Attribute::NoInline);
  function.addFnAttr(llvm::Attribute::NullPointerIsValid);
  straightenScopeExits(function);
  returnInsteadOfUnreachable(function);
  if (isKernel(function))
    copyStructParameters(function);
}

/// A program that is too large in this form still builds. The checker then says what it lacks.
void addKernelsAsWritten(std::span<llvm::Function* const> functions, Optimizer& optimizer) {
  const std::vector<llvm::Function*> copies = copyFunctions(functions);
  BuildLog unread;
  const bool fits = llvm::all_of(copies, [&](llvm::Function* copy) {
    prepareFunction(*copy);
    markOwnCode(*copy);
    return inlineCallees(*copy, unread);
  });
  for (llvm::Function* copy : copies) {
    if (fits && isKernel(*copy))
      finishAsWritten(*copy, optimizer);
    else
      copy->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

} // namespace

void disableOptimization(llvm::Module& module) {
  if (module.getModuleFlag(optDisableFlag) == nullptr)
    module.addModuleFlag(llvm::Module::Max, optDisableFlag, 1);
}

bool lowerToDeviceIr(llvm::Module& module, BuildLog& log, codegen::IrStages& stages) {
  keepOnlyKernels(module);
  if (!checkUserCode(module, log) || !checkWellFormed(module, log))
    return false;
  stages.after("frontend", module);
  lowerBlocks(module);
  stages.after("blocks", module);
  if (!linkDeviceLibrary(module, log))
    return false;
  keepOnlyKernels(module);
  if (!checkReferences(module, log))
    return false;
  const auto functions = orderCalleesFirst(module, log);
  if (!functions)
    return false;

  for (llvm::Function& function : module)
    if (!function.isIntrinsic())
      normalizeCalls(function);
  Optimizer optimizer;
  if (wantsAsWritten(module))
    addKernelsAsWritten(*functions, optimizer);
  for (llvm::Function* function : *functions) {
    prepareFunction(*function);
    if (!inlineCallees(*function, log))
      return false;
    limitRestrict(*function);
    optimizer.promoteVariables(*function);
  }
  removeUnusedSymbols(module);
  allocateGroupScratch(module);
  stages.after("inline", module);

  const bool optimize = module.getModuleFlag(optDisableFlag) == nullptr;
  for (llvm::Function& kernel : module) {
    if (!isKernel(kernel))
      continue;
    if (optimize)
      optimizer.optimize(kernel);
    sealKernel(kernel);
  }
  removeUnusedSymbols(module);
  stages.after("optimize", module);
  return checkWellFormed(module, log);
}

} // namespace mppasim::compiler
