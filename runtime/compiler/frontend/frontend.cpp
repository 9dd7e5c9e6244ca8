#include "runtime/compiler/frontend/frontend.h"

#include "runtime/compiler/checked/as_written.h"
#include "runtime/compiler/dialects/k1/dialect.h"
#include "runtime/compiler/dialects/native/native.h"
#include "runtime/compiler/dialects/native/toolchain_names.h"
#include "runtime/compiler/frontend/annotations.h"
#include "runtime/compiler/frontend/ast_repairs.h"
#include "runtime/compiler/frontend/builtin_overloads.h"
#include "runtime/compiler/frontend/event_arrays.h"
#include "runtime/compiler/frontend/has_builtin.h"
#include "runtime/compiler/frontend/nesting_guard.h"
#include "runtime/compiler/passes/passes.h"

#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace mppasim::compiler {
namespace {

/// Clang skips a byte-order mark only at the very start, but programs join several files' text.
std::string withoutByteOrderMarks(llvm::StringRef source) {
  std::string text;
  text.reserve(source.size());
  while (!source.empty()) {
    source.consume_front("\xEF\xBB\xBF");
    const llvm::StringRef line = source.take_front(std::min(source.find('\n'), source.size()) + 1);
    text += line;
    source = source.drop_front(line.size());
  }
  return text;
}

/// `dialect` is null for standard OpenCL C.
void watchTokens(clang::CompilerInstance& clang, k1::Reader* dialect) {
  clang::Preprocessor& preprocessor = clang.getPreprocessor();
  preprocessor.setPreprocessToken(true); // Also those of directives and macro arguments.
  auto queries = std::make_unique<BuiltinQueries>(preprocessor);
  preprocessor.setTokenWatcher(
      [&preprocessor, dialect, &queries = *queries, guard = NestingGuard(preprocessor),
       overloads = BuiltinOverloads(clang), events = EventArrayCasts(preprocessor),
       names = native::ToolchainNames(clang), isOpenCl = bool(clang.getLangOpts().OpenCL),
       parsed = 0U](const clang::Token& token) mutable {
        const bool forParser =
            std::exchange(parsed, preprocessor.getTokenCount()) != preprocessor.getTokenCount();
        guard.see(token, forParser);
        // It is the reader's own variable, so a token is dropped by reading the next one over it.
        auto& handedOut = const_cast<clang::Token&>(token);
        queries.see(handedOut);
        if (!forParser)
          return;
        if (dialect != nullptr && !dialect->admit(handedOut)) {
          preprocessor.Lex(handedOut);
          return;
        }
        names.see(handedOut);
        if (!isOpenCl)
          return;
        events.see(handedOut);
        overloads.see(token);
      });
  preprocessor.addPPCallbacks(std::move(queries));
}

class ClockWatcher final : public clang::PPCallbacks {
public:
  explicit ClockWatcher(Dependencies& dependencies) : dependencies_(dependencies) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    const llvm::StringRef text = name.getIdentifierInfo()->getName();
    if (text == "__DATE__" || text == "__TIME__" || text == "__TIMESTAMP__")
      dependencies_.usesClock = true;
  }

private:
  Dependencies& dependencies_;
};

/// Drives the code generator directly: Clang's own actions also set LLVM's global options.
class EmitIrAction final : public clang::ASTFrontendAction {
public:
  EmitIrAction(const TranslationUnit& unit, llvm::LLVMContext& context, Dependencies& dependencies)
      : unit_(unit), context_(context), dependencies_(dependencies) {}

  std::unique_ptr<llvm::Module> takeModule() { return std::move(module_); }

protected:
  bool BeginInvocation(clang::CompilerInstance& clang) override {
    if (unit_.isNative())
      native::makePointersGeneric(clang);
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang,
                                                        llvm::StringRef file) override {
    std::unique_ptr<k1::Reader> dialect =
        unit_.isK1() ? k1::Reader::make(clang, unit_.device) : nullptr;
    watchTokens(clang, dialect.get());
    clang.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatcher>(dependencies_));
    generator_ = clang::CreateLLVMCodeGen(
        clang.getDiagnostics(), file, &clang.getVirtualFileSystem(), clang.getHeaderSearchOpts(),
        clang.getPreprocessorOpts(), clang.getCodeGenOpts(), context_);
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    if (dialect)
      consumers.push_back(std::move(dialect));
    consumers.push_back(std::make_unique<DefinitionKeeper>(kernels_));
    consumers.push_back(std::make_unique<SilentErrorReporter>(clang.getDiagnostics()));
    consumers.push_back(std::make_unique<UndefinedConstantKeeper>());
    consumers.emplace_back(generator_);
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    const clang::CompilerInstance& clang = getCompilerInstance();
    if (generator_ == nullptr || clang.getDiagnostics().hasErrorOccurred())
      return;
    module_.reset(generator_->ReleaseModule());
    nameVariables(*module_, clang.getSourceManager());
    if (unit_.isK1())
      k1::castKernelArguments(*module_);
    if (unit_.isNative())
      native::finishModule(*module_);
    // C99 lets a call use an inline definition, and here no other may exist.
    for (llvm::Function& function : *module_)
      if (function.hasAvailableExternallyLinkage())
        function.setLinkage(llvm::GlobalValue::InternalLinkage);
    // Clang orders functions by their first use.
    auto& functions = module_->getFunctionList();
    for (const std::string& name : kernels_)
      if (llvm::Function* kernel = module_->getFunction(name))
        functions.splice(functions.end(), functions, kernel->getIterator());
  }

private:
  const TranslationUnit& unit_;
  llvm::LLVMContext& context_;
  Dependencies& dependencies_;
  clang::CodeGenerator* generator_ = nullptr; ///< Owned by the compiler instance.
  std::vector<std::string> kernels_;
  std::unique_ptr<llvm::Module> module_;
};

} // namespace

std::unique_ptr<llvm::Module> runFrontend(const TranslationUnit& unit, llvm::LLVMContext& context,
                                          Dependencies& dependencies, BuildLog& log) {
  if (unit.source.starts_with("\xFF\xFE") || unit.source.starts_with("\xFE\xFF")) {
    log.error("the source is UTF-16; save it as UTF-8");
    return nullptr;
  }
  // On a last line with no end, Clang finds each column by scanning, which is quadratic.
  std::string source = withoutByteOrderMarks(unit.source);
  if (!source.ends_with('\n'))
    source += '\n';
  const std::vector<std::string> arguments = clangArguments(unit);
  std::vector<const char*> argv;
  argv.reserve(arguments.size());
  for (const std::string& argument : arguments)
    argv.push_back(argument.c_str());

  std::string messages;
  llvm::raw_string_ostream stream(messages);
  clang::CompilerInstance clang;
  clang.setVerboseOutputStream(stream);
  const auto startDiagnostics = [&] {
    clang.createDiagnostics(new clang::TextDiagnosticPrinter(stream, &clang.getDiagnosticOpts()));
  };
  startDiagnostics();
  EmitIrAction action(unit, context, dependencies);
  if (clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), argv,
                                                clang.getDiagnostics())) {
    startDiagnostics(); // Again, now with the options on warnings.
    clang.getCodeGenOpts().EmitDeclMetadata = true;
    clang.getFrontendOpts().Inputs = {clang::FrontendInputFile(
        llvm::MemoryBufferRef(source, unit.fileName), clang.getFrontendOpts().DashX)};
    clang.createFileManager(makeSourceFiles(unit.headers, dependencies));
    clang.ExecuteAction(action);
  }
  log.append(messages);
  if (messages.find("-Wsource-uses-openmp") != std::string::npos)
    log.error("mppasim doesn't support OpenMP on the clusters; spread the work over work-items, "
              "or leave out -fopenmp to have one PE do it all");
  std::unique_ptr<llvm::Module> module = action.takeModule();
  if (module) {
    repairHandleComparisons(*module);
    embedSourceText(*module, clang.getSourceManager());
  }
  if (module && unit.isForChecks)
    wantAsWritten(*module);
  return module;
}

} // namespace mppasim::compiler
