#include "runtime/compiler/dialects/k1/dialect.h"

#include "runtime/compiler/bitcode.h"
#include "runtime/compiler/compiler.h"
#include "runtime/compiler/dialects/k1/keyword_filter.h"
#include "runtime/compiler/dialects/k1/plain_pointers.h"
#include "runtime/compiler/dialects/k1/variable_warnings.h"
#include "runtime/compiler/source_files.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>

namespace mppasim::compiler::k1 {
namespace {

class DialectReader final : public Reader {
public:
  DialectReader(clang::CompilerInstance& clang, const config::Device& device)
      : clang_(clang), keywords_(clang.getPreprocessor()), warnings_(keywords_, device) {
    clang.getLangOpts().C11 = true;
    // OpenCL C makes these 128 bits wide.
    clang::TargetInfo& target = clang.getTarget();
    target.LongLongWidth = target.LongLongAlign = target.LongWidth;
    target.LongDoubleWidth = target.LongDoubleAlign = target.DoubleWidth;
    target.LongDoubleFormat = target.DoubleFormat;
    // OpenCL C 1.2 has no such keywords.
    for (const char* word : {"generic", "pipe"})
      clang.getPreprocessor().getIdentifierInfo(word)->revertTokenIDToIdentifier();
  }

  bool admit(clang::Token& token) override {
    if (!keywords_.admit(token))
      return false;
    pointers_.see(token, clang_.getSema());
    return true;
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      warnings_.inspect(*declaration);
      if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
        pointers_.finish(*function);
        for (const clang::Decl* inner : function->decls())
          warnings_.inspect(*inner);
      }
    }
    return true;
  }

private:
  clang::CompilerInstance& clang_;
  KeywordFilter keywords_;
  PlainPointers pointers_;
  VariableWarnings warnings_;
};

} // namespace

std::vector<std::string> clangArguments(const Options& options) {
  if (options.standard > "CL1.2")
    throw OptionError(fmt::format(
        "option '-cl-std={}' is not supported: the k1 dialect goes up to CL1.2", options.standard));

  std::vector<std::string> arguments{
      "-cl-std=CL3.0",
      "-cl-uniform-work-group-size",
      "-cl-ext=-all,+__cl_clang_bitfields",
      fmt::format("-include{}/prelude.h", k1HeaderFolder),
      fmt::format("-isystem{}/include", k1HeaderFolder),
  };
  for (const std::string_view extension : languageExtensions())
    arguments.push_back(fmt::format("-cl-ext=+{}", extension));
  for (const char* feature : {"3d_image_writes", "fp64", "generic_address_space", "images", "int64",
                              "program_scope_global_variables"})
    arguments.push_back(fmt::format("-cl-ext=+__opencl_c_{}", feature));
  return arguments;
}

std::unique_ptr<Reader> Reader::make(clang::CompilerInstance& clang, const config::Device& device) {
  return std::make_unique<DialectReader>(clang, device);
}

void castKernelArguments(llvm::Module& module) {
  for (llvm::Function& kernel : llvm::make_filter_range(module, isKernel)) {
    for (llvm::User* user : kernel.users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call == nullptr || call->arg_size() != kernel.arg_size())
        continue;
      for (auto [argument, parameter] : llvm::zip(call->args(), kernel.args()))
        if (argument->getType() != parameter.getType() && argument->getType()->isPointerTy() &&
            parameter.getType()->isPointerTy())
          argument.set(new llvm::AddrSpaceCastInst(argument, parameter.getType(), "", call));
      call->mutateFunctionType(kernel.getFunctionType());
    }
  }
}

} // namespace mppasim::compiler::k1
