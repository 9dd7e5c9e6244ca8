#include "runtime/compiler/embedded_sources.h"

#include "runtime/compiler/bitcode.h"

namespace mppasim::compiler {

std::vector<Header> embeddedSources(const Module& module) {
  llvm::LLVMContext context;
  BuildLog log;
  const std::unique_ptr<llvm::Module> code = readBitcode(*module.bitcode, context, log);
  if (!code)
    return {};

  std::vector<Header> sources;
  for (const auto& [file, text] : abi::sourceTextsOf(*code))
    sources.push_back({file->getFilename().str(), text.str()});
  return sources;
}

SourceLine declarationOf(const Variable& variable, const Module& module) {
  for (const Header& source : embeddedSources(module)) {
    const llvm::StringRef text = abi::lineOfText(source.text, variable.line);
    if (const std::size_t at = text.find(variable.name);
        variable.line != 0 && at != llvm::StringRef::npos)
      return {source.name, variable.line, static_cast<unsigned>(at + 1), text.str()};
  }
  return {.line = variable.line};
}

} // namespace mppasim::compiler
