// For a device whose `vloadn` and `vstoren` move one element at a time.
//
// Its compiler doesn't know that those accesses come from a `restrict` pointer, so a sum that a
// loop keeps in global memory through them is loaded and stored in every iteration. To keep the
// accesses where they were written, they are volatile for as long as the optimiser runs. They are
// known by their alignment, which is only that of an element.
#include "device_sim/abi/device_ir.h"
#include "runtime/compiler/passes/passes.h"

#include <llvm/IR/InstIterator.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral pinnedMetadata = "mppa.pinned";

bool isGlobalVload(Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && !instruction.isVolatile() &&
         getLoadStoreAddressSpace(&instruction) == abi::GlobalSpace &&
         getLoadStoreType(&instruction)->isVectorTy() &&
         getLoadStoreAlignment(&instruction).value() * 8 <=
             getLoadStoreType(&instruction)->getScalarSizeInBits();
}

void setPinned(Instruction& access, bool isPinned) {
  access.setMetadata(pinnedMetadata, isPinned ? MDNode::get(access.getContext(), {}) : nullptr);
  if (auto* load = dyn_cast<LoadInst>(&access))
    load->setVolatile(isPinned);
  else
    cast<StoreInst>(access).setVolatile(isPinned);
}

} // namespace

void pinVloads(Function& kernel) {
  bool hasAny = false;
  for (Instruction& instruction : instructions(kernel)) {
    if (isGlobalVload(instruction)) {
      setPinned(instruction, true);
      hasAny = true;
    }
  }
  for (Argument& parameter : kernel.args()) {
    if (hasAny && !parameter.hasByValAttr()) {
      parameter.removeAttr(Attribute::NoAlias);
      kernel.removeParamAttr(parameter.getArgNo(), abi::restrictAttribute);
    }
  }
}

void unpinVloads(Function& kernel) {
  for (Instruction& instruction : instructions(kernel))
    if (instruction.hasMetadata(pinnedMetadata))
      setPinned(instruction, false);
}

} // namespace mppasim::compiler
