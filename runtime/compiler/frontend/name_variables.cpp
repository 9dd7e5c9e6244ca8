#include "runtime/compiler/frontend/annotations.h"

#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/variable_names.h"

#include <clang/AST/Decl.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/Constants.h>

namespace mppasim::compiler {
namespace {

/// With `EmitDeclMetadata`, Clang leaves the address of each variable's declaration in the IR.
const clang::NamedDecl& declarationAt(const llvm::MDOperand& address) {
  const std::uintptr_t bits = llvm::mdconst::extract<llvm::ConstantInt>(address)->getZExtValue();
  return *llvm::cast<clang::NamedDecl>(reinterpret_cast<const clang::Decl*>(bits));
}

} // namespace

void nameVariables(llvm::Module& module, const clang::SourceManager& sources) {
  const auto lineOf = [&sources](const clang::NamedDecl& declaration) {
    return sources.getPresumedLineNumber(declaration.getLocation());
  };
  const unsigned addressKind = module.getMDKindID("clang.decl.ptr");
  for (llvm::Function& function : module) {
    if (function.isDeclaration())
      continue;
    for (llvm::BasicBlock& block : function) {
      for (llvm::Instruction& instruction : block) {
        const llvm::MDNode* address = instruction.getMetadata(addressKind);
        if (address == nullptr)
          continue;
        const clang::NamedDecl& declaration = declarationAt(address->getOperand(0));
        if (llvm::cast<llvm::AllocaInst>(instruction).getAllocatedType()->isAggregateType())
          instruction.setName(tagWithLine(declaration.getNameAsString(), lineOf(declaration)));
        instruction.setMetadata(addressKind, nullptr);
      }
    }
  }
  llvm::NamedMDNode* globals = module.getOrInsertNamedMetadata("clang.global.decl.ptrs");
  for (const llvm::MDNode* entry : globals->operands()) {
    auto* variable = llvm::mdconst::dyn_extract_or_null<llvm::GlobalVariable>(entry->getOperand(0));
    if (variable == nullptr || variable->getAddressSpace() != abi::LocalSpace)
      continue;
    const clang::NamedDecl& declaration = declarationAt(entry->getOperand(1));
    const std::string kernel = variable->getName().split('.').first.str();
    variable->setName(
        tagWithLine(kernel + '.' + declaration.getNameAsString(), lineOf(declaration)));
  }
  globals->eraseFromParent();
}

} // namespace mppasim::compiler
