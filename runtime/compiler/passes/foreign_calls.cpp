// Joins code that didn't come from OpenCL C to the code that did, and to the device library.
//
// A native function takes generic pointers, where the kernel that declares it names address spaces.
// SPIR-V's translator has pointers where Clang has handles: images, samplers, events and the like.
// Such code keeps its own types inside, and converts them at each call across the border. Between
// two functions of OpenCL C, a difference stays the error that it is.
#include "runtime/compiler/passes/passes.h"

#include "runtime/compiler/adapt_call.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/AttributeMask.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

bool isOpenClC(const Function& function) {
  return isUserFunction(function) && !function.hasFnAttribute(foreignAttribute);
}

/// The type that Clang would have given a kernel's parameter.
Type* handleTypeOf(const Argument& parameter) {
  const StringRef name = abi::parameterText(parameter, "kernel_arg_base_type");
  const bool isPipe = abi::parameterText(parameter, "kernel_arg_type_qual").contains("pipe");
  const StringRef handle = isPipe                                              ? "spirv.Pipe"
                           : name.starts_with("image") && name.ends_with("_t") ? "spirv.Image"
                           : name == "sampler_t"                               ? "spirv.Sampler"
                           : name == "queue_t"                                 ? "spirv.Queue"
                                                                               : "";
  return handle.empty() || !parameter.getType()->isPointerTy()
             ? parameter.getType()
             : TargetExtType::get(parameter.getContext(), handle);
}

/// A function's type is fixed, so it gives way to a new one. Its calls keep their own types.
void changeType(Function& old, FunctionType* type) {
  if (type == old.getFunctionType())
    return;
  Function& fresh = *Function::Create(type, old.getLinkage());
  old.getParent()->getFunctionList().insert(old.getIterator(), &fresh);
  fresh.IsNewDbgInfoFormat = old.IsNewDbgInfoFormat;
  fresh.takeName(&old);
  fresh.copyAttributesFrom(&old);
  fresh.copyMetadata(&old, 0);
  fresh.removeRetAttrs(AttributeFuncs::typeIncompatible(type->getReturnType()));
  fresh.splice(fresh.end(), &old);
  for (auto [from, to] : zip(old.args(), fresh.args())) {
    to.takeName(&from);
    to.removeAttrs(AttributeFuncs::typeIncompatible(to.getType()));
    if (fresh.isDeclaration())
      continue;
    IRBuilder<> builder(&fresh.getEntryBlock(),
                        fresh.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    from.replaceAllUsesWith(adaptValue(builder, &to, from.getType()));
  }
  old.replaceAllUsesWith(&fresh);
  old.eraseFromParent();
}

FunctionType* deviceTypeOf(const Function& function) {
  LLVMContext& context = function.getContext();
  FunctionType* own = function.getFunctionType();
  if (isKernel(function))
    return FunctionType::get(own->getReturnType(), map_to_vector(function.args(), handleTypeOf),
                             own->isVarArg());
  if (abi::primitiveNamed(function.getName()) == abi::Primitive::SamplerInitializer &&
      own->getReturnType()->isPointerTy() && any_of(function.users(), [](const User* user) {
        return isa<CallInst>(user) && !isOpenClC(*cast<CallInst>(user)->getFunction());
      }))
    return FunctionType::get(TargetExtType::get(context, "spirv.Sampler"), own->params(), false);
  return own;
}

} // namespace

void adaptForeignCalls(llvm::Module& module) {
  for (Function* function : to_vector(make_pointer_range(module)))
    changeType(*function, deviceTypeOf(*function));
  for (Function* callee : to_vector(make_pointer_range(module)))
    for (User* user : SmallSetVector<User*, 8>(callee->user_begin(), callee->user_end()))
      if (auto* call = dyn_cast<CallInst>(user);
          call != nullptr && !(isOpenClC(*callee) && isOpenClC(*call->getFunction())))
        adaptCall(*call, *callee);
}

} // namespace mppasim::compiler
