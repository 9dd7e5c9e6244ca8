// Reads device IR, for the compiler that makes it and the code generator that takes it.
#pragma once

#include "device_sim/abi/as_written.h"
#include "device_sim/abi/primitives.h"
#include "device_sim/abi/shared_layouts.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace mppasim::abi {

/// Marks a `restrict` parameter whose `noalias` had to go. It holds between barriers.
constexpr llvm::StringLiteral restrictAttribute = "mppa.restrict";

/// Empty if the value is not a call.
inline llvm::StringRef calleeNameOf(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call ? call->getCalledOperand()->getName() : "";
}

inline Primitive primitiveOf(const llvm::Value& value) {
  return llvm::isa<llvm::CallInst>(value) ? primitiveNamed(calleeNameOf(value)) : Primitive::None;
}

inline Effect effectOf(const llvm::Value& value) { return infoOf(primitiveOf(value)).effect; }

/// Whether PEs wait for each other there, which costs `latencies.barrier`.
inline bool isRendezvous(const llvm::Value& value) {
  return llvm::is_contained({Primitive::Barrier, Primitive::Meet}, primitiveOf(value));
}

/// Which of a family of primitives is called: the rest of its name.
inline llvm::StringRef familyMemberOf(const llvm::CallInst& call) {
  return calleeNameOf(call).drop_front(infoOf(primitiveOf(call)).name.size());
}

/// A snapshot, so that a pass may add and remove instructions as it goes.
inline llvm::SmallVector<llvm::Instruction*> allInstructionsOf(llvm::Function& function) {
  return llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)));
}

inline bool hasLine(const llvm::Instruction& instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

/// The parameter's entry in one of Clang's `kernel_arg_` lists, or nothing.
inline llvm::StringRef parameterText(const llvm::Argument& parameter, llvm::StringRef list) {
  const llvm::MDNode* entries = parameter.getParent()->getMetadata(list);
  if (entries == nullptr || parameter.getArgNo() >= entries->getNumOperands())
    return {};
  const auto* text = llvm::dyn_cast<llvm::MDString>(entries->getOperand(parameter.getArgNo()));
  return text != nullptr ? text->getString() : "";
}

/// The source files whose text the module carries. An old binary has none.
inline auto sourceTextsOf(const llvm::Module& module) {
  llvm::SmallVector<std::pair<llvm::DIFile*, llvm::StringRef>> texts;
  if (const llvm::NamedMDNode* list = module.getNamedMetadata(as_written::sourcesMetadata))
    for (const llvm::MDNode* entry : list->operands())
      if (entry->getNumOperands() == 2)
        if (auto* file = llvm::dyn_cast_or_null<llvm::DIFile>(entry->getOperand(0)))
          if (const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(entry->getOperand(1)))
            texts.emplace_back(file, text->getString());
  return texts;
}

/// Lines count from 1.
inline llvm::StringRef lineOfText(llvm::StringRef text, unsigned number) {
  for (unsigned line = 1; line < number && !text.empty(); ++line)
    text = text.split('\n').second;
  return text.split('\n').first;
}

} // namespace mppasim::abi
