#include "runtime/compiler/passes/group_scratch.h"

#include "runtime/compiler/bitcode.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace mppasim::compiler {

void allocateGroupScratch(llvm::Module& module) {
  llvm::Function* primitive = module.getFunction("__mppa_group_scratch");
  if (primitive == nullptr)
    return;
  llvm::MapVector<llvm::Function*, llvm::SmallVector<llvm::CallInst*>> requests;
  for (llvm::User* user : primitive->users()) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    requests[call->getFunction()].push_back(call);
  }

  for (const auto& [kernel, calls] : requests) {
    std::uint64_t size = 0;
    for (const llvm::CallInst* call : calls)
      size = std::max(size, llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue());
    llvm::Type* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), size);
    auto* scratch = new llvm::GlobalVariable(
        module, type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
        llvm::UndefValue::get(type), kernel->getName() + "." + primitive->getName(), nullptr,
        llvm::GlobalValue::NotThreadLocal, localAddressSpace);
    scratch->setAlignment(llvm::Align(sizeof(std::uint64_t)));
    for (llvm::CallInst* call : calls) {
      call->replaceAllUsesWith(scratch);
      call->eraseFromParent();
    }
  }
}

} // namespace mppasim::compiler
