// Records in a fresh module what diagnostics and debuggers need to know of its source.
#pragma once

namespace clang {
class SourceManager;
} // namespace clang
namespace llvm {
class Module;
} // namespace llvm

namespace mppasim::compiler {

/// Gives variables the names that variable_names.h describes. The module must have been generated
/// with `EmitDeclMetadata`, and its syntax tree must still live.
void nameVariables(llvm::Module& module, const clang::SourceManager& sources);

/// Unlike Clang's `-gembed-source`, this follows `#line`: programs join their files with it.
void embedSourceText(llvm::Module& module, const clang::SourceManager& sources);

} // namespace mppasim::compiler
