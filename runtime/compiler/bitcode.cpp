#include "runtime/compiler/bitcode.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/raw_ostream.h>

namespace mppasim::compiler {

bool isUserFunction(const llvm::Function& function) {
  return function.getSubprogram() != nullptr || function.hasFnAttribute(foreignAttribute);
}

bool isKernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

bool isProvidedByDevice(std::string_view name) {
  return name.starts_with("llvm.") || abi::primitiveNamed(name) != abi::Primitive::None;
}

std::string writeBitcode(const llvm::Module& module) {
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return bitcode;
}

std::unique_ptr<llvm::Module> readBitcode(std::string_view bitcode, llvm::LLVMContext& context,
                                          BuildLog& log) {
  auto module = llvm::parseBitcodeFile(llvm::MemoryBufferRef(bitcode, mainFileName), context);
  if (module)
    return std::move(*module);
  log.error("the program's code can't be read: " + llvm::toString(module.takeError()));
  return nullptr;
}

bool checkWellFormed(const llvm::Module& module, BuildLog& log) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (!llvm::verifyModule(module, &stream))
    return true;
  log.error("the program's code is malformed: " + problems);
  return false;
}

} // namespace mppasim::compiler
