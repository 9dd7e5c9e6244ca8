// Lets code call a function that another front end has given other types for the same things.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace mppasim::compiler {

/// Converts between pointers of different address spaces, and between a handle such as an image and
/// a pointer that stands for it. Any other value must have the type already.
llvm::Value* adaptValue(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Type* type);

/// Replaces a call of `callee` whose types differ only in such ways. Leaves any other as it is.
void adaptCall(llvm::CallInst& call, llvm::Function& callee);

} // namespace mppasim::compiler
