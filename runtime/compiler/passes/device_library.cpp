// Defines each built-in function that a program calls. Any thread may do so.
//
// The library has thousands of overloads, and linking it whole would cost more than the rest of a
// build. So its modules are read lazily, at most once in a process, into a context of their own.
// The functions that a program declares, and all that they reach, are cloned from there into a
// small *excerpt*. That passes as bitcode into the build's own context, where it is linked.
#include "runtime/compiler/passes/passes.h"

#include "kernels/builtins/library.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <mutex>
#include <vector>

namespace mppasim::compiler {

using namespace llvm;

namespace {

class LibraryIndex {
public:
  LibraryIndex() {
    for (const std::string_view bitcode : builtins::bitcodeModules())
      for (const BitcodeModule& part : cantFail(getBitcodeModuleList({bitcode, "device library"})))
        parts_.push_back({part, nullptr});
  }

  LLVMContext& context() { return context_; }

  /// The exported definition, or null.
  GlobalObject* find(StringRef name) {
    for (Part& part : parts_) {
      if (!part.module) {
        // Searching the names as text is far cheaper than reading thousands of declarations.
        if (!part.bitcode.getStrtab().contains(name))
          continue;
        part.module = cantFail(part.bitcode.getLazyModule(context_, /*ShouldLazyLoadMetadata=*/true,
                                                          /*IsImporting=*/false));
        part.module->setTargetTriple(deviceTriple);
      }
      GlobalValue* symbol = part.module->getNamedValue(name);
      if (symbol != nullptr && !symbol->isDeclaration() && !symbol->hasLocalLinkage())
        return symbol->getAliaseeObject();
    }
    return nullptr;
  }

private:
  struct Part {
    BitcodeModule bitcode;
    std::unique_ptr<llvm::Module> module;
  };

  LLVMContext context_;
  std::vector<Part> parts_;
};

class LibraryExcerpt final : private ValueMaterializer {
public:
  explicit LibraryExcerpt(LibraryIndex& library)
      : library_(library), module_("built-ins", library.context()) {}

  /// Exports the function, if the library has it.
  void request(StringRef name) {
    if (auto* original = dyn_cast_or_null<Function>(library_.find(name))) {
      GlobalObject* copy = startCopy(*original);
      copy->setName(name);
      copy->setLinkage(GlobalValue::ExternalLinkage);
    }
  }

  std::string finish() {
    while (!unfinished_.empty()) {
      const auto [original, copy] = unfinished_.pop_back_val();
      if (auto* function = dyn_cast<Function>(original))
        copyBody(*function, *cast<Function>(copy));
      else
        cast<GlobalVariable>(copy)->setInitializer(MapValue(
            cast<GlobalVariable>(original)->getInitializer(), copies_, RF_None, nullptr, this));
    }
    // Cloning leaves an empty list, which would pass for outdated debug information.
    module_.getOrInsertNamedMetadata("llvm.dbg.cu")->eraseFromParent();
    return writeBitcode(module_);
  }

private:
  Value* materialize(Value* value) override {
    auto* symbol = dyn_cast<GlobalValue>(value);
    if (symbol == nullptr)
      return nullptr;
    GlobalObject* original = symbol->getAliaseeObject();
    if (original->isDeclaration()) {
      const StringRef name = original->getName();
      GlobalObject* definition = isProvidedByDevice(name) ? nullptr : library_.find(name);
      if (definition != nullptr)
        original = definition;
      else if (GlobalValue* declared = module_.getNamedValue(name))
        return declared;
    }
    if (Value* copy = copies_.lookup(original))
      return copy;
    return startCopy(*original);
  }

  GlobalObject* startCopy(GlobalObject& original) {
    const auto linkage =
        original.isDeclaration() ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage;
    GlobalObject* copy = nullptr;
    if (auto* function = dyn_cast<Function>(&original)) {
      auto* header =
          Function::Create(function->getFunctionType(), linkage, original.getName(), module_);
      header->setAttributes(function->getAttributes());
      header->setCallingConv(function->getCallingConv());
      copy = header;
    } else {
      const auto& variable = cast<GlobalVariable>(original);
      copy = new GlobalVariable(module_, variable.getValueType(), variable.isConstant(), linkage,
                                nullptr, original.getName(), nullptr, GlobalValue::NotThreadLocal,
                                variable.getAddressSpace());
      copy->setAlignment(variable.getAlign());
    }
    module_.setDataLayout(original.getParent()->getDataLayout());
    copies_[&original] = copy;
    if (!original.isDeclaration())
      unfinished_.emplace_back(&original, copy);
    return copy;
  }

  void copyBody(Function& original, Function& copy) {
    assert(copy.empty() && "each function is copied once");
    cantFail(original.materialize());
    for (auto [from, to] : zip(original.args(), copy.args()))
      copies_[&from] = &to;
    SmallVector<ReturnInst*> returns;
    CloneFunctionInto(&copy, &original, copies_, CloneFunctionChangeType::DifferentModule, returns,
                      "", nullptr, nullptr, this);
    copy.setVisibility(GlobalValue::DefaultVisibility);
    copy.setDSOLocal(true);
  }

  LibraryIndex& library_;
  llvm::Module module_;
  ValueToValueMapTy copies_;
  SmallVector<std::pair<GlobalObject*, GlobalObject*>> unfinished_;
};

std::string excerptFor(const llvm::Module& program) {
  struct Shared {
    std::mutex mutex;
    LibraryIndex library;
  };
  static auto* const shared = new Shared; // Never destroyed: a build may be running at exit.

  const std::lock_guard guard(shared->mutex);
  LibraryExcerpt excerpt(shared->library);
  for (const Function& function : program)
    if (function.isDeclaration() && !isProvidedByDevice(function.getName()))
      excerpt.request(function.getName());
  return excerpt.finish();
}

} // namespace

bool linkDeviceLibrary(llvm::Module& program, BuildLog& log) {
  std::unique_ptr<llvm::Module> excerpt =
      readBitcode(excerptFor(program), program.getContext(), log);
  return excerpt && !Linker::linkModules(program, std::move(excerpt));
}

} // namespace mppasim::compiler
