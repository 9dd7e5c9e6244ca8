#include "runtime/compiler/embedded_sources.h"

#include "device_sim/abi/as_written.h"
#include "runtime/compiler/bitcode.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace mppasim::compiler {

std::vector<Header> embeddedSources(const Module& module) {
  llvm::LLVMContext context;
  BuildLog log;
  const std::unique_ptr<llvm::Module> code = readBitcode(*module.bitcode, context, log);
  if (!code)
    return {};

  std::vector<Header> sources;
  if (const llvm::NamedMDNode* list = code->getNamedMetadata(abi::as_written::sourcesMetadata)) {
    for (const llvm::MDNode* entry : list->operands()) {
      if (entry->getNumOperands() != 2)
        continue;
      const auto* file = llvm::dyn_cast_or_null<llvm::DIFile>(entry->getOperand(0));
      const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(entry->getOperand(1));
      if (file != nullptr && text != nullptr)
        sources.push_back({file->getFilename().str(), text->getString().str()});
    }
  }
  return sources;
}

SourceLine declarationOf(const Variable& variable, const Module& module) {
  for (const Header& source : embeddedSources(module)) {
    llvm::StringRef text = source.text;
    for (unsigned line = 1; line < variable.line && !text.empty(); ++line)
      text = text.split('\n').second;
    text = text.split('\n').first;
    if (const std::size_t at = text.find(variable.name);
        variable.line != 0 && at != llvm::StringRef::npos)
      return {source.name, variable.line, static_cast<unsigned>(at + 1), text.str()};
  }
  return {.line = variable.line};
}

} // namespace mppasim::compiler
