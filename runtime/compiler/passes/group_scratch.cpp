// Allocates the local memory through which work-group and sub-group functions pass their values.
//
// A built-in can't declare a `__local` variable, so it calls Primitive::GroupScratch. Once all
// calls are inlined, each kernel's requests are replaced with one variable, as large as the
// largest. It counts towards the kernel's local memory like any other.
#include "runtime/compiler/passes/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Constants.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

void allocateScratch(llvm::Module& module, abi::Primitive kind) {
  Function* primitive = module.getFunction(abi::infoOf(kind).name);
  if (primitive == nullptr)
    return;
  MapVector<Function*, SmallVector<CallInst*>> requests;
  for (User* user : primitive->users()) {
    auto* call = cast<CallInst>(user);
    requests[call->getFunction()].push_back(call);
  }

  for (const auto& [kernel, calls] : requests) {
    assert(kernel->use_empty() && "all calls have been inlined");
    std::uint64_t size = 0;
    for (const CallInst* call : calls)
      size = std::max(size, cast<ConstantInt>(call->getArgOperand(0))->getZExtValue());
    Type* type = ArrayType::get(Type::getInt8Ty(module.getContext()), size);
    auto* scratch =
        new GlobalVariable(module, type, /*isConstant=*/false, GlobalValue::InternalLinkage,
                           UndefValue::get(type), kernel->getName() + "." + primitive->getName(),
                           nullptr, GlobalValue::NotThreadLocal, abi::LocalSpace);
    scratch->setAlignment(Align(sizeof(std::uint64_t)));
    for (CallInst* call : calls) {
      call->replaceAllUsesWith(scratch);
      call->eraseFromParent();
    }
  }
}

} // namespace

void allocateGroupScratch(llvm::Module& module) {
  allocateScratch(module, abi::Primitive::GroupScratch);
  allocateScratch(module, abi::Primitive::SubGroupScratch);
}

} // namespace mppasim::compiler
