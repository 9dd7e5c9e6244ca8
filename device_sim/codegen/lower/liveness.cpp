#include "device_sim/codegen/lower/liveness.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>

namespace mppasim::codegen {

using namespace llvm;

unsigned RegisterLayout::elementsOf(const Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

bool RegisterLayout::needsRegisters(const Value& value) {
  return isa<Argument, Instruction>(value) && !isa<AllocaInst>(value);
}

unsigned RegisterLayout::elementsInPart(const Type* type) const {
  const unsigned bits = type->getScalarSizeInBits();
  return bits == 0 ? 1 : std::max<unsigned>(vectorWidth_ * 8 / std::max(bits, 8U), 1);
}

unsigned RegisterLayout::registersFor(const Type* type, unsigned elements) const {
  if (type->isVoidTy())
    return 0;
  return std::max<unsigned>(divideCeil(type->getScalarSizeInBits() * elements, registerSize_ * 8),
                            1);
}

unsigned RegisterLayout::distinctElements(const Value& value) const {
  const unsigned all = elementsOf(value.getType());
  return all > 1 && getSplatValue(&value) ? std::min(all, elementsInPart(value.getType())) : all;
}

namespace {

struct Readers {
  SmallPtrSet<const BasicBlock*, 2> blocks;
  SmallPtrSet<const BasicBlock*, 2> phiSources; ///< A phi reads it at the ends of these.
};

/// Of the values that are read outside their own block.
DenseMap<const Value*, Readers> findReaders(const Function& kernel, const CodePlan& plan) {
  DenseMap<const Value*, Readers> readers;
  for (const Instruction& instruction : instructions(kernel)) {
    if (!plan.isComputed(instruction))
      continue;
    if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
      for (const auto [value, source] : zip(phi->incoming_values(), phi->blocks()))
        if (RegisterLayout::needsRegisters(*value))
          readers[value].phiSources.insert(source);
      continue;
    }
    for (const Value* operand : plan.operandsOf(instruction)) {
      const auto* definition = dyn_cast<Instruction>(operand);
      if (RegisterLayout::needsRegisters(*operand) &&
          (!definition || definition->getParent() != instruction.getParent()))
        readers[operand].blocks.insert(instruction.getParent());
    }
  }
  return readers;
}

} // namespace

/// Each value is followed from its readers back to its definition.
Liveness::Liveness(const Function& kernel, const CodePlan& plan, const RegisterLayout& registers) {
  for (const auto& [value, readers] : findReaders(kernel, plan)) {
    const auto* definition = dyn_cast<Instruction>(value);
    const BasicBlock* home = definition ? definition->getParent() : nullptr;
    const unsigned elements = registers.distinctElements(*value);
    const unsigned inPart = std::min(elements, registers.elementsInPart(value->getType()));
    const unsigned size =
        divideCeil(elements, inPart) * registers.registersFor(value->getType(), inPart);

    SmallPtrSet<const Loop*, 8> readingLoops{nullptr};
    SmallVector<const BasicBlock*> worklist(readers.phiSources.begin(), readers.phiSources.end());
    for (const auto* blocks : {&readers.blocks, &readers.phiSources})
      for (const BasicBlock* block : *blocks)
        for (const Loop* loop = plan.loops().getLoopFor(block); readingLoops.insert(loop).second;)
          loop = loop->getParentLoop();
    for (const BasicBlock* block : readers.blocks)
      append_range(worklist, predecessors(block));

    SmallPtrSet<const BasicBlock*, 16> seen;
    while (!worklist.empty()) {
      const BasicBlock* block = worklist.pop_back_val();
      if (!seen.insert(block).second)
        continue;
      if (block == home || readers.blocks.contains(block)) {
        liveOut_.insert({block, value});
        continue;
      }
      if (readingLoops.contains(plan.loops().getLoopFor(block)))
        bystanders_[block] += size;
      append_range(worklist, predecessors(block));
    }
  }
}

} // namespace mppasim::codegen
