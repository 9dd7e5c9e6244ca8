#include "runtime/compiler/dialects/native/native.h"

#include "device_sim/support/text.h"
#include "runtime/compiler/adapt_call.h"
#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/source_files.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <fmt/format.h>

namespace mppasim::compiler::native {
namespace {

void moveToDeviceSpace(llvm::GlobalVariable& variable) {
  // Another object may declare a constant without knowing that it is one.
  const bool isConstant = variable.isConstant() && variable.hasLocalLinkage();
  auto* moved = new llvm::GlobalVariable(
      *variable.getParent(), variable.getValueType(), variable.isConstant(), variable.getLinkage(),
      variable.isDeclaration() ? nullptr : variable.getInitializer(), "", &variable,
      llvm::GlobalValue::NotThreadLocal, isConstant ? abi::ConstantSpace : abi::GlobalSpace);
  moved->copyAttributesFrom(&variable);
  moved->copyMetadata(&variable, 0);
  moved->takeName(&variable);
  variable.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(moved, variable.getType()));
  variable.eraseFromParent();
}

} // namespace

std::vector<std::string> kernelArguments() {
  return {fmt::format("-Dmppa_native=section(\"{}\")", nativeSection),
          fmt::format("-include{}/include/papi.h", nativeHeaderFolder)};
}

std::vector<std::string> clangArguments(Language language, const Options& options) {
  const bool isCxx = language == Language::Cxx;
  std::vector<std::string> arguments{
      isCxx ? "-xc++" : "-xc",
      "-fgnuc-version=4.2.1",
      "-fno-knr-functions", // The target can't call a function that has no prototype.
      fmt::format("-include{}/prelude.h", nativeHeaderFolder),
      "-internal-isystem",
      fmt::format("{}/include", nativeHeaderFolder),
  };
  // One list of flags often serves both languages.
  if (!options.standard.empty() && (options.standard.find("++") != std::string::npos) == isCxx)
    arguments.push_back("-std=" + options.standard);
  if (isCxx)
    for (const std::string& folder : splitWords(MPPASIM_CXX_HEADERS, ":"))
      arguments.insert(arguments.end(), {"-internal-isystem", folder});
  return arguments;
}

void makePointersGeneric(clang::CompilerInstance& clang) {
  // The target does so for SYCL, of which the language gets nothing else.
  clang::LangOptions asSycl = clang.getLangOpts();
  asSycl.SYCLIsDevice = true;
  clang.getTarget().adjust(clang.getDiagnostics(), asSycl);
}

void finishModule(llvm::Module& module) {
  for (llvm::GlobalVariable* variable : llvm::to_vector(llvm::make_pointer_range(module.globals())))
    if (variable->getAddressSpace() == abi::GenericSpace && !variable->hasAppendingLinkage())
      moveToDeviceSpace(*variable);
  for (llvm::Function& function : module)
    if (function.getSubprogram() != nullptr && !function.isDeclaration())
      function.addFnAttr(foreignAttribute);
}

} // namespace mppasim::compiler::native
