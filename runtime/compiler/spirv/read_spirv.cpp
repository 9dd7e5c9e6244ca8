#include "runtime/compiler/spirv/read_spirv.h"

#include "runtime/compiler/spirv/translator.h"
#include "runtime/compiler/variable_names.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

/// Clang's for the device, which another LLVM may spell in another way.
constexpr StringLiteral deviceLayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-"
                                       "v256:256-v512:512-v1024:1024-G1";

/// Reports show the text of the files that the module names, if it holds them or they are at hand.
void embedNamedSources(llvm::Module& module, Dependencies& dependencies) {
  DebugInfoFinder finder;
  finder.processModule(module);
  SmallSetVector<DIFile*, 8> files;
  for (const DISubprogram* function : finder.subprograms())
    files.insert(function->getFile());
  files.remove(nullptr);

  const auto disk = makeSourceFiles({}, dependencies);
  LLVMContext& context = module.getContext();
  for (DIFile* file : files) {
    std::string text = file->getSource().value_or("").str();
    SmallString<128> path = file->getFilename();
    sys::fs::make_absolute(file->getDirectory(), path);
    if (text.empty())
      if (const auto contents = disk->getBufferForFile(path))
        text = (*contents)->getBuffer();
    if (!text.empty())
      module.getOrInsertNamedMetadata(abi::as_written::sourcesMetadata)
          ->addOperand(MDNode::get(context, {file, MDString::get(context, text)}));
  }
}

/// Findings name variables. A module needn't, but its debugging information may.
void nameVariables(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      const DILocalVariable& variable = *record.getVariable();
      if (auto* slot = dyn_cast_or_null<AllocaInst>(record.getVariableLocationOp(0));
          slot != nullptr && record.isDbgDeclare() && slot->getAllocatedType()->isAggregateType())
        slot->setName(tagWithLine(variable.getName(), variable.getLine()));
      if (isKernel(function) && variable.getScope() == function.getSubprogram() &&
          variable.getArg() - 1 < function.arg_size())
        function.getArg(variable.getArg() - 1)->setName(variable.getName());
    }
  }
  for (Argument& parameter : function.args())
    if (!parameter.hasName())
      parameter.setName("arg" + Twine(parameter.getArgNo()));
}

} // namespace

std::unique_ptr<llvm::Module> readSpirv(std::string_view spirv, const Options& options,
                                        LLVMContext& context, Dependencies& dependencies,
                                        BuildLog& log) {
  std::unique_ptr<llvm::Module> module = readBitcode(runTranslator(spirv), context, log);
  if (!module || !checkWellFormed(*module, log))
    return nullptr;
  module->setTargetTriple(deviceTriple);
  module->setDataLayout(deviceLayout);
  const bool isUniform = is_contained(options.frontendFlags, "-cl-uniform-work-group-size");
  for (Function& function : *module) {
    if (!function.isDeclaration()) {
      function.addFnAttr(foreignAttribute);
      nameVariables(function);
    }
    if (isKernel(function))
      function.addFnAttr(uniformGroupsAttribute, isUniform ? "true" : "false");
    // Any function may hold a barrier.
    if (!function.isIntrinsic())
      function.setConvergent();
  }
  // The linker would drop such a definition before it has seen the object that needs it.
  for (GlobalValue& symbol : module->global_values())
    if (symbol.hasLinkOnceLinkage())
      symbol.setLinkage(GlobalValue::WeakODRLinkage);
  embedNamedSources(*module, dependencies);
  return module;
}

} // namespace mppasim::compiler
