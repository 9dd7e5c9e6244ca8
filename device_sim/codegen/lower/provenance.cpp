// Computes a *fat pointer*, a region and an offset, beside every pointer in the kernel.
//
// Accesses use these and not the address, so a pointer that strays far from its buffer is still
// held to that buffer's bounds. Each parameter and variable starts as (its region, 0). In reverse
// post-order, a getelementptr adds to the offset, a cast passes both on, and a select or phi
// becomes one for each half; phis get their incoming values in a second round. A pointer that was
// loaded, or made from an integer, is (`unknownRegion`, its address), and the engine looks its
// region up.
#include "device_sim/codegen/lower/provenance.h"

#include "device_sim/codegen/lower/ops.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>

namespace mppasim::codegen {

using namespace llvm;

Provenance::Provenance(Function& kernel, const RegionIndex& regions, KernelLayout& layout)
    : kernel_(kernel), regions_(regions), layout_(layout) {
  IRBuilder<> builder(kernel.getContext());
  for (const auto& [root, region] : regions)
    fatPointers_[root] = {builder.getInt32(region), builder.getInt64(0)};

  std::vector<Instruction*> pointers;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel))
    for (Instruction& instruction : *block)
      if (instruction.getType()->isPointerTy())
        pointers.push_back(&instruction);
  for (Instruction* pointer : pointers)
    follow(*pointer);

  for (Instruction* pointer : pointers) {
    auto* phi = dyn_cast<PHINode>(pointer);
    if (!phi)
      continue;
    assert(fatPointers_.contains(phi));
    const FatPointerValues merged = fatPointers_[phi];
    for (BasicBlock* from : phi->blocks()) {
      const FatPointerValues incoming =
          fatPointerOf(phi->getIncomingValueForBlock(from), *from->getTerminator());
      cast<PHINode>(merged.region)->addIncoming(incoming.region, from);
      cast<PHINode>(merged.offset)->addIncoming(incoming.offset, from);
    }
  }
}

void Provenance::follow(Instruction& pointer) {
  IRBuilder<> builder(&pointer);
  FatPointerValues fat;
  if (auto* address = dyn_cast<GetElementPtrInst>(&pointer)) {
    const FatPointerValues base = fatPointerOf(address->getPointerOperand(), pointer);
    Value* step = emitGEPOffset(&builder, kernel_.getDataLayout(), address, true);
    steps_.emplace_back(address, step);
    fat = {base.region, builder.CreateAdd(step, base.offset)};
  } else if (isa<AddrSpaceCastInst, BitCastInst, FreezeInst>(pointer)) {
    fat = fatPointerOf(pointer.getOperand(0), pointer);
  } else if (auto* select = dyn_cast<SelectInst>(&pointer)) {
    const FatPointerValues yes = fatPointerOf(select->getTrueValue(), pointer);
    const FatPointerValues no = fatPointerOf(select->getFalseValue(), pointer);
    fat = {builder.CreateSelect(select->getCondition(), yes.region, no.region),
           builder.CreateSelect(select->getCondition(), yes.offset, no.offset)};
  } else if (isa<PHINode>(pointer)) {
    fat = {builder.CreatePHI(builder.getInt32Ty(), 2), builder.CreatePHI(builder.getInt64Ty(), 2)};
  } else if (primitiveOf(pointer) == Primitive::ImagePixels) {
    // An image's handle is its region.
    fat = {builder.CreateTrunc(pointer.getOperand(0), builder.getInt32Ty()), builder.getInt64(0)};
  } else {
    return;
  }
  fatPointers_[&pointer] = fat;
}

FatPointerValues Provenance::fatPointerOf(Value* pointer, Instruction& user) {
  if (const auto known = fatPointers_.find(pointer); known != fatPointers_.end())
    return known->second;
  layout_.followsPointers = true;
  IRBuilder<> builder(&user);
  return {builder.getInt32(unknownRegion), builder.CreatePtrToInt(pointer, builder.getInt64Ty())};
}

Space Provenance::spaceOfRoot(const Value& root) const {
  if (const auto* known = regions_.find(const_cast<Value*>(&root)); known != regions_.end())
    return layout_.regions[known->second].space;
  switch (root.getType()->getPointerAddressSpace()) {
  case GlobalSpace:
  case ConstantSpace: return Space::Global;
  case LocalSpace: return Space::Local;
  default: return Space::Any;
  }
}

AccessTarget Provenance::targetOf(Value* pointer, Instruction& user) {
  SmallVector<const Value*> roots;
  getUnderlyingObjects(pointer, roots, nullptr, 0);
  AccessTarget target{fatPointerOf(pointer, user), Space::Any};
  // A freeze hides the roots behind it, though the fat pointer looks through it.
  if (roots.empty() || any_of(roots, IsaPred<FreezeInst>))
    return target;

  const Space space = spaceOfRoot(*roots.front());
  if (all_of(roots, [&](const Value* root) { return spaceOfRoot(*root) == space; }))
    target.space = space;
  // With a single root, phis and selects on the way can only give its region.
  auto* root = const_cast<Value*>(roots.front());
  if (roots.size() == 1 && regions_.contains(root))
    target.pointer.region = fatPointers_[root].region;
  return target;
}

void Provenance::lowerAddresses() {
  IRBuilder<> builder(kernel_.getContext());
  Type* integer = builder.getInt64Ty();
  for (const auto& [address, step] : steps_) {
    builder.SetInsertPoint(address);
    Value* sum =
        builder.CreateAdd(builder.CreatePtrToInt(address->getPointerOperand(), integer), step);
    address->replaceAllUsesWith(builder.CreateIntToPtr(sum, address->getType()));
    address->eraseFromParent();
  }

  for (const auto& [root, region] : regions_) {
    if (!root->getType()->isPointerTy())
      continue;
    builder.SetInsertPoint(kernel_.getEntryBlock().getFirstInsertionPt());
    const std::optional<unsigned> shared = layout_.regions[region].programVariable;
    Value* address =
        builder.getInt64(shared ? programVariableAddress(*shared) : variableAddress(region));
    if (isa<Argument>(root))
      address = createOp(builder, Op::RegionField, integer,
                         {builder.getInt32(region), builder.getInt64(offsetof(Region, address))});
    root->replaceAllUsesWith(builder.CreateIntToPtr(address, root->getType()));
    if (auto* variable = dyn_cast<AllocaInst>(root))
      variable->eraseFromParent();
  }
}

} // namespace mppasim::codegen
