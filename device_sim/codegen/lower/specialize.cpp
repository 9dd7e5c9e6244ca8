// The image functions test the format and the sampler at every call, and the device is charged for
// those tests. The host needn't make them. Cycles and sites have been assigned by now, so folding
// the tests away leaves each path's charges as they were.
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"
#include "device_sim/codegen/lower/passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

std::optional<std::uint64_t> knownValueOf(const CallInst& op, const Specialization& known) {
  if (!all_of(op.args(), IsaPred<ConstantInt>))
    return std::nullopt;
  if (opOf(op) == Op::Argument) {
    const auto sampler = known.samplers.find(constantOperand(op, 0));
    return sampler == known.samplers.end() ? std::nullopt : std::optional(sampler->second);
  }
  const auto image = known.images.find(constantOperand(op, 0));
  if (image == known.images.end())
    return std::nullopt;
  switch (constantOperand(op, 1) - offsetof(Region, image)) {
  case offsetof(ImageLayout, channelOrder): return image->second.channelOrder;
  case offsetof(ImageLayout, channelType): return image->second.channelType;
  default: return std::nullopt;
  }
}

} // namespace

void specialize(Function& kernel, const Specialization& known) {
  runPasses(kernel, "sccp"); // The ops' operands become constants.
  for (Instruction& instruction : instructions(kernel))
    if (opOf(instruction) == Op::Argument || opOf(instruction) == Op::RegionField)
      if (const auto value = knownValueOf(cast<CallInst>(instruction), known))
        instruction.replaceAllUsesWith(ConstantInt::get(instruction.getType(), *value));
  runPasses(kernel, "sccp,instsimplify,sccp,adce");
  EliminateUnreachableBlocks(kernel);
  for (BasicBlock& block : make_early_inc_range(kernel))
    MergeBlockIntoPredecessor(&block);
  runPasses(kernel, "loop-simplify");
}

} // namespace mppasim::codegen
