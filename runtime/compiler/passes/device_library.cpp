#include "runtime/compiler/passes/device_library.h"

#include "kernels/builtins/library.h"
#include "runtime/compiler/bitcode.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <mutex>
#include <vector>

namespace mppasim::compiler {
namespace {

/// The library's modules, read no further than needed and at most once in a process. They live in
/// a context of their own, so that each build can have a fresh one and free it.
class LibraryIndex {
public:
  LibraryIndex() {
    for (const std::string_view bitcode : builtins::bitcodeModules())
      for (const llvm::BitcodeModule& part :
           llvm::cantFail(llvm::getBitcodeModuleList({bitcode, "device library"})))
        parts_.push_back({part, nullptr});
  }

  llvm::LLVMContext& context() { return context_; }

  /// The exported definition, or null.
  llvm::GlobalObject* find(llvm::StringRef name) {
    for (Part& part : parts_) {
      if (!part.module) {
        // Searching the names as text is far cheaper than reading thousands of declarations.
        if (!part.bitcode.getStrtab().contains(name))
          continue;
        part.module = llvm::cantFail(part.bitcode.getLazyModule(
            context_, /*ShouldLazyLoadMetadata=*/true, /*IsImporting=*/false));
      }
      llvm::GlobalValue* symbol = part.module->getNamedValue(name);
      if (symbol != nullptr && !symbol->isDeclaration() && !symbol->hasLocalLinkage())
        return symbol->getAliaseeObject();
    }
    return nullptr;
  }

private:
  struct Part {
    llvm::BitcodeModule bitcode;
    std::unique_ptr<llvm::Module> module;
  };

  llvm::LLVMContext context_;
  std::vector<Part> parts_;
};

/// A small module with copies of some of the library's functions and of all that they refer to.
class LibraryExcerpt final : private llvm::ValueMaterializer {
public:
  explicit LibraryExcerpt(LibraryIndex& library)
      : library_(library), module_("built-ins", library.context()) {}

  /// Exports the function, if the library has it.
  void request(llvm::StringRef name) {
    if (auto* original = llvm::dyn_cast_or_null<llvm::Function>(library_.find(name))) {
      llvm::GlobalObject* copy = startCopy(*original);
      copy->setName(name);
      copy->setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
  }

  std::string finish() {
    while (!unfinished_.empty()) {
      const auto [original, copy] = unfinished_.pop_back_val();
      if (auto* function = llvm::dyn_cast<llvm::Function>(original))
        copyBody(*function, *llvm::cast<llvm::Function>(copy));
      else
        llvm::cast<llvm::GlobalVariable>(copy)->setInitializer(
            llvm::MapValue(llvm::cast<llvm::GlobalVariable>(original)->getInitializer(), copies_,
                           llvm::RF_None, nullptr, this));
    }
    // Cloning leaves an empty list, which would pass for outdated debug information.
    module_.getOrInsertNamedMetadata("llvm.dbg.cu")->eraseFromParent();
    return writeBitcode(module_);
  }

private:
  llvm::Value* materialize(llvm::Value* value) override {
    auto* symbol = llvm::dyn_cast<llvm::GlobalValue>(value);
    if (symbol == nullptr)
      return nullptr;
    llvm::GlobalObject* original = symbol->getAliaseeObject();
    if (original->isDeclaration()) {
      const llvm::StringRef name = original->getName();
      llvm::GlobalObject* definition = isProvidedByDevice(name) ? nullptr : library_.find(name);
      if (definition != nullptr)
        original = definition;
      else if (llvm::GlobalValue* declared = module_.getNamedValue(name))
        return declared;
    }
    if (llvm::Value* copy = copies_.lookup(original))
      return copy;
    return startCopy(*original);
  }

  llvm::GlobalObject* startCopy(llvm::GlobalObject& original) {
    const auto linkage = original.isDeclaration() ? llvm::GlobalValue::ExternalLinkage
                                                  : llvm::GlobalValue::InternalLinkage;
    llvm::GlobalObject* copy = nullptr;
    if (auto* function = llvm::dyn_cast<llvm::Function>(&original)) {
      auto* header =
          llvm::Function::Create(function->getFunctionType(), linkage, original.getName(), module_);
      header->setAttributes(function->getAttributes());
      header->setCallingConv(function->getCallingConv());
      copy = header;
    } else {
      const auto& variable = llvm::cast<llvm::GlobalVariable>(original);
      copy =
          new llvm::GlobalVariable(module_, variable.getValueType(), variable.isConstant(), linkage,
                                   nullptr, original.getName(), nullptr,
                                   llvm::GlobalValue::NotThreadLocal, variable.getAddressSpace());
      copy->setAlignment(variable.getAlign());
    }
    module_.setDataLayout(original.getParent()->getDataLayout());
    copies_[&original] = copy;
    if (!original.isDeclaration())
      unfinished_.emplace_back(&original, copy);
    return copy;
  }

  void copyBody(llvm::Function& original, llvm::Function& copy) {
    llvm::cantFail(original.materialize());
    for (auto [from, to] : llvm::zip(original.args(), copy.args()))
      copies_[&from] = &to;
    llvm::SmallVector<llvm::ReturnInst*> returns;
    llvm::CloneFunctionInto(&copy, &original, copies_,
                            llvm::CloneFunctionChangeType::DifferentModule, returns, "", nullptr,
                            nullptr, this);
    copy.setVisibility(llvm::GlobalValue::DefaultVisibility);
    copy.setDSOLocal(true);
  }

  LibraryIndex& library_;
  llvm::Module module_;
  llvm::ValueToValueMapTy copies_;
  llvm::SmallVector<std::pair<llvm::GlobalObject*, llvm::GlobalObject*>> unfinished_;
};

std::string excerptFor(const llvm::Module& program) {
  struct Shared {
    std::mutex mutex;
    LibraryIndex library;
  };
  static auto* const shared = new Shared; // Never destroyed: a build may be running at exit.

  const std::lock_guard guard(shared->mutex);
  LibraryExcerpt excerpt(shared->library);
  for (const llvm::Function& function : program)
    if (function.isDeclaration() && !isProvidedByDevice(function.getName()))
      excerpt.request(function.getName());
  return excerpt.finish();
}

} // namespace

bool linkDeviceLibrary(llvm::Module& program, BuildLog& log) {
  std::unique_ptr<llvm::Module> excerpt =
      readBitcode(excerptFor(program), program.getContext(), log);
  return excerpt && !llvm::Linker::linkModules(program, std::move(excerpt));
}

} // namespace mppasim::compiler
