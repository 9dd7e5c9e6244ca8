// Makes an access to some of a vector's elements touch only those.
//
// For `p->x = 1`, Clang loads the whole vector, inserts the element and stores it all again, and
// for `p->x` it loads all of it. A checker would see reads and writes, and so races, that the
// source doesn't have. This matches those sequences as Clang emits them, so it must run before any
// other change to them, and accesses each element alone. It leaves private variables as they are.
#include "runtime/compiler/checked/marks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace mppasim::compiler {

using namespace llvm;

namespace {

class VectorInMemory {
public:
  explicit VectorInMemory(LoadInst& whole)
      : whole_(whole), type_(cast<FixedVectorType>(whole.getType())),
        alignment_(commonAlignment(whole.getAlign(), type_->getScalarSizeInBits() / 8)),
        builder_(&whole) {}

  void narrow() {
    if (whole_.use_empty()) {
      // Clang loads the old value even where a swizzle replaces all of it.
      auto* next = dyn_cast<ShuffleVectorInst>(whole_.getNextNode());
      if (next != nullptr && storeBackOf(*next) != nullptr)
        whole_.eraseFromParent();
      return;
    }
    if (!whole_.hasOneUse())
      return;
    Instruction& user = *whole_.user_back();
    if (user.getOperand(0) != &whole_ || user.getParent() != whole_.getParent())
      return;
    if (StoreInst* store = storeBackOf(user); store != nullptr && storeParts(user, *store))
      store->eraseFromParent();
    else if (Value* parts = loadParts(user))
      user.replaceAllUsesWith(parts);
    else
      return;
    assert(user.use_empty());
    user.eraseFromParent();
    whole_.eraseFromParent();
  }

private:
  StoreInst* storeBackOf(Instruction& changed) {
    auto* store = changed.hasOneUse() ? dyn_cast<StoreInst>(changed.user_back()) : nullptr;
    return store != nullptr && store->getPointerOperand() == whole_.getPointerOperand() &&
                   changed.getType() == type_
               ? store
               : nullptr;
  }

  bool storeParts(Instruction& changed, StoreInst& store) {
    builder_.SetInsertPoint(&store);
    if (isa<InsertElementInst>(changed)) {
      storeElement(changed.getOperand(2), changed.getOperand(1));
      return true;
    }
    auto* shuffle = dyn_cast<ShuffleVectorInst>(&changed);
    if (shuffle == nullptr || isa<UndefValue>(shuffle->getOperand(1)))
      return false;
    const auto mask = enumerate(shuffle->getShuffleMask());
    const int width = static_cast<int>(type_->getNumElements());
    for (const auto [index, from] : mask)
      if (from >= 0 && from < width && from != static_cast<int>(index))
        return false;
    for (const auto [index, from] : mask)
      if (from >= width)
        storeElement(builder_.getInt32(index),
                     builder_.CreateExtractElement(shuffle->getOperand(1), from - width));
    return true;
  }

  Value* loadParts(Instruction& user) {
    builder_.SetInsertPoint(&user);
    if (isa<ExtractElementInst>(user))
      return user.getPrevNode() == &whole_ ? loadElement(user.getOperand(1)) : nullptr;
    auto* shuffle = dyn_cast<ShuffleVectorInst>(&user);
    // A 3-vector is loaded as four elements, of which "extractVec" drops the padding.
    if (shuffle == nullptr || !isa<UndefValue>(shuffle->getOperand(1)) ||
        user.getPrevNode() != &whole_ || user.getName().starts_with("extractVec") ||
        cast<FixedVectorType>(user.getType())->getNumElements() >= type_->getNumElements())
      return nullptr;
    Value* parts = Constant::getNullValue(user.getType());
    for (const auto [index, from] : enumerate(shuffle->getShuffleMask()))
      if (from >= 0 && from < static_cast<int>(type_->getNumElements()))
        parts = builder_.CreateInsertElement(parts, loadElement(builder_.getInt32(from)), index);
    return parts;
  }

  Value* addressOf(Value* index) {
    return builder_.CreateGEP(type_, whole_.getPointerOperand(), {builder_.getInt32(0), index});
  }
  Value* loadElement(Value* index) {
    return builder_.CreateAlignedLoad(type_->getElementType(), addressOf(index), alignment_,
                                      whole_.isVolatile());
  }
  void storeElement(Value* index, Value* value) {
    builder_.CreateAlignedStore(value, addressOf(index), alignment_, whole_.isVolatile());
  }

  LoadInst& whole_;
  FixedVectorType* type_;
  Align alignment_;
  IRBuilder<> builder_;
};

} // namespace

void narrowVectorAccesses(Function& function) {
  std::vector<LoadInst*> loads;
  for (Instruction& instruction : instructions(function))
    if (auto* load = dyn_cast<LoadInst>(&instruction);
        load != nullptr && load->getType()->isVectorTy() &&
        load->getType()->getScalarSizeInBits() >= 8 && !isa<AllocaInst>(load->getPointerOperand()))
      loads.push_back(load);
  for (LoadInst* load : loads)
    VectorInMemory(*load).narrow();
}

} // namespace mppasim::compiler
