// Takes a linked program to device IR, in which the only functions are the kernels.
//
// The program is checked and given its built-ins. Then each function, callees first, has its calls
// inlined and its variables promoted to registers, so that a callee is cleaned up once however
// often it is called. Last, the kernels are optimised. A program that is built for checking is
// copied before any of that, and keeps each kernel as written, too.
#include "runtime/compiler/pipeline.h"

#include "runtime/compiler/checked/as_written.h"
#include "runtime/compiler/input_limits.h"
#include "runtime/compiler/passes/optimizer.h"
#include "runtime/compiler/passes/passes.h"

#include <fmt/format.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral optDisableFlag = "mppasim.opt-disable";

/// Leaves only the kernels and what they reach.
void keepOnlyKernels(llvm::Module& module) {
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (GlobalVariable& variable : make_early_inc_range(module.globals()))
    if (variable.hasAppendingLinkage()) // `llvm.used` and its like
      variable.eraseFromParent();
  for (GlobalObject& symbol : module.global_objects()) {
    if (symbol.isDeclaration())
      continue;
    const auto* function = dyn_cast<Function>(&symbol);
    symbol.setComdat(nullptr);
    symbol.setLinkage(function != nullptr && isKernel(*function) ? GlobalValue::ExternalLinkage
                                                                 : GlobalValue::InternalLinkage);
  }
  removeUnusedSymbols(module);
}

/// Clang must assume that any function may hold a barrier, and so marks them all as convergent.
void describePrimitive(Function& primitive) {
  const abi::Effect effect = abi::infoOf(abi::primitiveNamed(primitive.getName())).effect;
  if (effect == abi::Effect::Pure)
    primitive.setDoesNotAccessMemory();
  if (effect != abi::Effect::Collective && effect != abi::Effect::Runtime) {
    primitive.setNotConvergent();
    primitive.setWillReturn();
  }
  if (primitive.doesNotAccessMemory() && primitive.arg_empty())
    primitive.setSpeculatable();
  primitive.setDoesNotThrow();
}

void normalizeCalls(Function& callee) {
  if (callee.isDeclaration())
    describePrimitive(callee);
  for (User* user : callee.users()) {
    auto& call = cast<CallBase>(*user);
    // LLVM takes a call with the wrong convention for unreachable code.
    call.setCallingConv(callee.getCallingConv());
    call.removeFnAttr(Attribute::Convergent);
    // Likewise one that passes, say, the result of a division by zero to a `noundef` parameter.
    call.removeRetAttr(Attribute::NoUndef);
    for (unsigned i = 0; i < call.arg_size(); ++i)
      call.removeParamAttr(i, Attribute::NoUndef);
  }
  callee.removeRetAttr(Attribute::NoUndef);
  for (Argument& parameter : callee.args())
    parameter.removeAttr(Attribute::NoUndef);
}

/// All work-items share one copy of a kernel's arguments, so each works on a copy of its own. The
/// optimiser removes it again if nothing writes to it.
void copyStructParameters(Function& kernel) {
  const DataLayout& layout = kernel.getParent()->getDataLayout();
  BasicBlock& entry = kernel.getEntryBlock();
  for (Argument& parameter : kernel.args()) {
    Type* type = parameter.getParamByValType();
    if (type == nullptr)
      continue;
    const Align alignment = parameter.getParamAlign().valueOrOne();
    IRBuilder<> builder(&entry, entry.begin());
    AllocaInst* copy = builder.CreateAlloca(type, nullptr, parameter.getName() + ".copy");
    copy->setAlignment(alignment);
    parameter.replaceAllUsesWith(copy);
    builder.SetInsertPointPastAllocas(&kernel);
    builder.CreateMemCpy(copy, alignment, &parameter, alignment, layout.getTypeAllocSize(type));
    parameter.addAttr(Attribute::ReadOnly);
    parameter.addAttr(Attribute::NoAlias);
  }
}

bool callsDefinition(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && !call->getCalledFunction()->isDeclaration();
}

bool inlineCallees(Function& function, BuildLog& log) {
  std::vector<CallBase*> calls;
  DenseMap<const Function*, std::size_t> calleeSizes;
  std::size_t size = 0;
  for (Instruction& instruction : instructions(function)) {
    ++size;
    if (!callsDefinition(instruction))
      continue;
    auto* call = cast<CallBase>(&instruction);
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
  for (CallBase* call : reverse(calls)) {
    InlineFunctionInfo info;
    if (const InlineResult result = InlineFunction(*call, info); !result.isSuccess()) {
      log.error(*call, fmt::format("this call can't be inlined: {}", result.getFailureReason()));
      return false;
    }
  }
  assert(none_of(instructions(function), callsDefinition));
  return true;
}

bool synchronizes(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return instruction.isAtomic() || (call != nullptr && call->isConvergent());
  });
}

/// To LLVM, `restrict` also says that no other work-item writes there, and it would move accesses
/// across barriers. So it stays only on a kernel that is never inlined and never synchronises.
void limitRestrict(Function& function) {
  const bool isOutermost = isKernel(function) && function.use_empty();
  if (isOutermost && !synchronizes(function))
    return;
  for (Argument& parameter : function.args()) {
    if (parameter.hasByValAttr() || !parameter.hasNoAliasAttr())
      continue;
    parameter.removeAttr(Attribute::NoAlias);
    if (isOutermost)
      parameter.addAttr(Attribute::get(function.getContext(), abi::restrictAttribute));
  }
}

void prepareFunction(Function& function) {
  function.removeFnAttr(Attribute::OptimizeNone);
  function.removeFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::NullPointerIsValid);
  straightenScopeExits(function);
  returnInsteadOfUnreachable(function);
  if (isKernel(function))
    copyStructParameters(function);
}

/// A program that is too large in this form still builds. The checker then says what it lacks.
void addKernelsAsWritten(std::span<Function* const> functions, Optimizer& optimizer) {
  const std::vector<Function*> copies = copyFunctions(functions);
  BuildLog unread;
  const bool fits = all_of(copies, [&](Function* copy) {
    prepareFunction(*copy);
    markBeforeInlining(*copy);
    addGuards(*copy); // The inliner simplifies what it copies.
    return inlineCallees(*copy, unread);
  });
  for (Function* copy : copies) {
    if (fits && isKernel(*copy))
      finishAsWritten(*copy, optimizer);
    else
      copy->setLinkage(GlobalValue::InternalLinkage);
  }
}

} // namespace

void disableOptimization(llvm::Module& module) {
  if (module.getModuleFlag(optDisableFlag) == nullptr)
    module.addModuleFlag(llvm::Module::Max, optDisableFlag, 1);
}

bool makeDeviceIr(llvm::Module& module, const config::CompilerTraits& traits, BuildLog& log,
                  codegen::IrStages& stages) {
  if (!runConstructors(module, log))
    return false;
  lowerClangBuiltins(module);
  keepOnlyKernels(module);
  if (!checkUserCode(module, log) || !checkWellFormed(module, log))
    return false;
  stages.after("frontend", module);
  lowerBlocks(module);
  stages.after("blocks", module);
  if (!linkDeviceLibrary(module, log))
    return false;
  keepOnlyKernels(module);
  adaptForeignCalls(module);
  if (!checkReferences(module, log))
    return false;
  const auto functions = orderCalleesFirst(module, log);
  if (!functions)
    return false;

  for (Function& function : module)
    if (!function.isIntrinsic())
      normalizeCalls(function);
  sealTables(module, true);
  Optimizer optimizer;
  if (wantsAsWritten(module))
    addKernelsAsWritten(*functions, optimizer);
  for (Function* function : *functions) {
    prepareFunction(*function);
    if (!inlineCallees(*function, log))
      return false;
    limitRestrict(*function);
    optimizer.promoteVariables(*function);
    if (!function->use_empty())
      addGuards(*function);
  }
  removeUnusedSymbols(module);
  allocateGroupScratch(module);
  stages.after("inline", module);

  const bool optimize = module.getModuleFlag(optDisableFlag) == nullptr;
  for (Function& kernel : module) {
    if (!isKernel(kernel))
      continue;
    if (traits.splitsVloads)
      pinVloads(kernel);
    if (optimize)
      optimizer.optimize(kernel);
    if (log.errorCount() != 0)
      return false;
    unpinVloads(kernel);
    finalizeKernel(kernel);
    checkInstructionSet(kernel, log);
  }
  sealTables(module, false);
  removeUnusedSymbols(module);
  stages.after("optimize", module);
  return log.errorCount() == 0 && checkWellFormed(module, log);
}

} // namespace mppasim::compiler
