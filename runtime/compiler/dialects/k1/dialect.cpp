#include "runtime/compiler/dialects/k1/dialect.h"

#include "runtime/compiler/adapt_call.h"
#include "runtime/compiler/bitcode.h"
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

std::vector<std::string> clangArguments(const config::OpenClOffer& offer) {
  std::vector<std::string> arguments{
      "-cl-std=CL3.0",
      "-cl-uniform-work-group-size",
      "-cl-ext=-all,+__cl_clang_bitfields",
      fmt::format("-include{}/prelude.h", k1HeaderFolder),
      fmt::format("-isystem{}/include", k1HeaderFolder),
  };
  for (const std::string_view extension : offer.extensions())
    arguments.push_back(fmt::format("-cl-ext=+{}", extension));
  const auto needed = {"3d_image_writes", "fp64",  "generic_address_space",
                       "images",          "int64", "program_scope_global_variables"};
  for (const std::string_view feature : offer.features())
    if (llvm::any_of(needed, [&](const char* name) {
          return feature == fmt::format("__opencl_c_{}", name);
        }))
      arguments.push_back(fmt::format("-cl-ext=+{}", feature));
  return arguments;
}

std::unique_ptr<Reader> Reader::make(clang::CompilerInstance& clang, const config::Device& device) {
  return std::make_unique<DialectReader>(clang, device);
}

void castKernelArguments(llvm::Module& module) {
  for (llvm::Function& kernel : llvm::make_filter_range(module, isKernel)) {
    for (llvm::User* user : llvm::to_vector(kernel.users()))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user))
        adaptCall(*call, kernel);
  }
}

} // namespace mppasim::compiler::k1
