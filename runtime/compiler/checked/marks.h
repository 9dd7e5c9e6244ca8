// What the steps that mark a kernel as written share. as_written.cpp gives their order.
#pragma once

#include "device_sim/abi/device_ir.h"

#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace mppasim::compiler {

using abi::as_written::Mark;

class MarkBuilder : public llvm::IRBuilder<> {
public:
  explicit MarkBuilder(llvm::Instruction& before) : IRBuilder<>(&before) {}

  llvm::CallInst* mark(Mark what, llvm::ArrayRef<llvm::Value*> operands) {
    llvm::SmallVector<llvm::Value*> arguments{constant(what)};
    llvm::append_range(arguments, operands);
    llvm::CallInst* call = CreateCall(
        GetInsertBlock()->getModule()->getOrInsertFunction(
            abi::infoOf(abi::Primitive::Check).name, llvm::FunctionType::get(getVoidTy(), true)),
        arguments);
    call->setDoesNotThrow();
    return call;
  }

  llvm::ConstantInt* constant(auto enumerator) {
    return getInt32(static_cast<unsigned>(enumerator));
  }
};

/// A read or write through one pointer. A copy makes two.
struct PointerAccess {
  llvm::Instruction* instruction;
  llvm::Value* pointer;
  llvm::Value* count;       ///< Of elements.
  llvm::Value* elementSize; ///< In bytes.
};

/// All of an inlined kernel's: loads, stores, atomics, block copies and fills, and async copies.
std::vector<PointerAccess> pointerAccessesOf(llvm::Function& kernel);

// vector_parts.cpp
void narrowVectorAccesses(llvm::Function& function);

// inner_arrays.cpp
void anchorInnerArrays(llvm::Function& function);
void markInnerArrayBounds(llvm::Function& kernel);

// scopes.cpp
void markUsesAfterScope(llvm::Function& kernel, llvm::ArrayRef<llvm::AllocaInst*> variables);

} // namespace mppasim::compiler
