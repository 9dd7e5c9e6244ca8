// Gives the variables of a fresh module the names that variable_names.h describes.
#pragma once

namespace clang {
class SourceManager;
} // namespace clang
namespace llvm {
class Module;
} // namespace llvm

namespace mppasim::compiler {

/// The module must have been generated with `EmitDeclMetadata`, and its syntax tree must still
/// live.
void nameVariables(llvm::Module& module, const clang::SourceManager& sources);

} // namespace mppasim::compiler
