// Keeps a program's text in its debug information, for diagnostics and for debuggers.
#pragma once

namespace clang {
class SourceManager;
} // namespace clang
namespace llvm {
class Module;
} // namespace llvm

namespace mppasim::compiler {

/// Unlike Clang's `-gembed-source`, this follows `#line`: programs join their files with it.
void embedSourceText(llvm::Module& module, const clang::SourceManager& sources);

} // namespace mppasim::compiler
