// Gives an access through a generic pointer a fast path for each region that it may go to.
//
// An access whose address space isn't known goes through the engine, which is slow. Usually phis
// and selects choose its region among a few constants. For each that is global or local, the access
// is copied under a test, and the original stays for the rest:
//
//     load(site, %r, %offset)   =>   %r == 1 ? load(site', 1, %offset) : load(site, %r, %offset)
#include "device_sim/codegen/lower/lower.h"
#include "device_sim/codegen/lower/ops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace mppasim::codegen {

using namespace llvm;

namespace {

constexpr std::size_t maxRegionsToSplit = 4;

/// The shared regions among those that phis and selects bring to `region`.
SmallVector<ConstantInt*> sharedRegionsBehind(Value* region, const KernelLayout& layout) {
  SmallVector<ConstantInt*> found;
  SmallSetVector<Value*, 8> sources;
  sources.insert(region);
  for (std::size_t next = 0; next < sources.size();) { // The list grows meanwhile.
    Value* source = sources[next++];
    if (auto* phi = dyn_cast<PHINode>(source))
      sources.insert(phi->value_op_begin(), phi->value_op_end());
    else if (auto* select = dyn_cast<SelectInst>(source))
      sources.insert(std::next(select->value_op_begin()), select->value_op_end());
    else if (auto* index = dyn_cast<ConstantInt>(source);
             index && is_contained({Space::Global, Space::Local},
                                   layout.regions[index->getZExtValue()].space))
      found.push_back(index);
  }
  return found;
}

/// Leaves `access` for the other regions.
void splitOff(CallInst& access, ConstantInt& region, KernelLayout& layout) {
  IRBuilder<> builder(&access);
  Instruction* here = nullptr;
  Instruction* elsewhere = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateICmpEQ(access.getArgOperand(1), &region), &access,
                                &here, &elsewhere);
  BasicBlock* after = access.getParent();

  Site site = layout.sites[constantOperand(access, 0)];
  assert(site.space == Space::Any);
  site.space = layout.regions[region.getZExtValue()].space;
  layout.sites.push_back(std::move(site));
  auto* known = cast<CallInst>(access.clone());
  known->setArgOperand(0, builder.getInt32(layout.sites.size() - 1));
  known->setArgOperand(1, &region);
  known->insertBefore(here);
  access.moveBefore(elsewhere);

  if (access.use_empty())
    return;
  PHINode* value = PHINode::Create(access.getType(), 2, "", after->begin());
  access.replaceAllUsesWith(value);
  value->addIncoming(known, known->getParent());
  value->addIncoming(&access, access.getParent());
}

} // namespace

void splitByRegion(Function& kernel, KernelLayout& layout) {
  for (Instruction* instruction : allInstructionsOf(kernel)) {
    if (const std::optional<Op> op = opOf(*instruction); op != Op::Load && op != Op::Store)
      continue;
    auto& access = cast<CallInst>(*instruction);
    if (layout.sites[constantOperand(access, 0)].space != Space::Any)
      continue;
    const SmallVector<ConstantInt*> regions = sharedRegionsBehind(access.getArgOperand(1), layout);
    if (regions.size() <= maxRegionsToSplit)
      for (ConstantInt* region : regions)
        splitOff(access, *region, layout);
  }
}

} // namespace mppasim::codegen
