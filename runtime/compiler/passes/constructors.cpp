// Runs the constructors of C++'s program-scope objects while the program is built, since the device
// has no step before the first kernel in which it could.
#include "runtime/compiler/passes/passes.h"

#include "runtime/compiler/input_limits.h"
#include "runtime/compiler/passes/optimizer.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Evaluator.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

/// LLVM's evaluator follows no generic pointer through memory, and no loop. In one optimised
/// function most of both are gone.
void flatten(Function& constructor) {
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(constructor))
    if (auto* call = dyn_cast<CallBase>(&instruction))
      calls.push_back(call);
  // A constructor may be recursive.
  for (std::size_t size = 0; !calls.empty() && size < maxInstructions;) {
    CallBase& call = *calls.pop_back_val();
    const Function* callee = call.getCalledFunction();
    InlineFunctionInfo info;
    if (callee == nullptr || !InlineFunction(call, info).isSuccess())
      continue;
    size += callee->getInstructionCount();
    append_range(calls, info.InlinedCallSites);
  }
  constructor.removeFnAttr(Attribute::OptimizeNone);
  Optimizer optimizer;
  optimizer.promoteVariables(constructor);
  optimizer.optimize(constructor);
}

} // namespace

bool runConstructors(llvm::Module& module, BuildLog& log) {
  const GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  if (list == nullptr || !list->hasInitializer())
    return true;
  // The program is whole, so no other definition can take the place of an inline variable's.
  for (GlobalVariable& variable : module.globals())
    if (variable.isWeakForLinker())
      variable.setLinkage(GlobalValue::ExternalLinkage);
  // A program never exits, so no destructor runs.
  if (Function* atExit = module.getFunction("__cxa_atexit"))
    for (User* user : make_early_inc_range(atExit->users()))
      if (auto* call = dyn_cast<CallInst>(user); call != nullptr && call->use_empty())
        call->eraseFromParent();

  TargetLibraryInfoImpl functions{Triple(StringRef(deviceTriple))};
  functions.disableAllFunctions();
  const TargetLibraryInfo library(functions);
  for (const Use& entry : list->getInitializer()->operands()) {
    auto* constructor =
        dyn_cast<Function>(cast<Constant>(entry)->getAggregateElement(1)->stripPointerCasts());
    if (constructor != nullptr && !constructor->isDeclaration())
      flatten(*constructor);
    Evaluator evaluator(module.getDataLayout(), &library);
    Constant* result = nullptr;
    if (constructor == nullptr || constructor->isDeclaration() ||
        !evaluator.EvaluateFunction(constructor, result, SmallVector<Constant*, 0>())) {
      log.error(
          "the constructor of a program-scope object must run as the program is built, so it "
          "can have no long loop and call no built-in; make it constexpr, or call it in a kernel");
      return false;
    }
    for (const auto& [variable, value] : evaluator.getMutatedInitializers())
      variable->setInitializer(value);
    // Clang makes a kernel of it, for runtimes that would launch one.
    constructor->setCallingConv(CallingConv::SPIR_FUNC);
  }
  return true;
}

} // namespace mppasim::compiler
