#include "runtime/compiler/checked/vector_parts.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace mppasim::compiler {
namespace {

class VectorInMemory {
public:
  explicit VectorInMemory(llvm::LoadInst& whole)
      : whole_(whole), type_(llvm::cast<llvm::FixedVectorType>(whole.getType())),
        alignment_(llvm::commonAlignment(whole.getAlign(), type_->getScalarSizeInBits() / 8)),
        builder_(&whole) {}

  void narrow() {
    if (whole_.use_empty()) {
      // Clang loads the old value even where a swizzle replaces all of it.
      auto* next = llvm::dyn_cast<llvm::ShuffleVectorInst>(whole_.getNextNode());
      if (next != nullptr && storeBackOf(*next) != nullptr)
        whole_.eraseFromParent();
      return;
    }
    if (!whole_.hasOneUse())
      return;
    llvm::Instruction& user = *whole_.user_back();
    if (user.getOperand(0) != &whole_ || user.getParent() != whole_.getParent())
      return;
    if (llvm::StoreInst* store = storeBackOf(user); store != nullptr && storeParts(user, *store))
      store->eraseFromParent();
    else if (llvm::Value* parts = loadParts(user))
      user.replaceAllUsesWith(parts);
    else
      return;
    user.eraseFromParent();
    whole_.eraseFromParent();
  }

private:
  llvm::StoreInst* storeBackOf(llvm::Instruction& changed) {
    auto* store =
        changed.hasOneUse() ? llvm::dyn_cast<llvm::StoreInst>(changed.user_back()) : nullptr;
    return store != nullptr && store->getPointerOperand() == whole_.getPointerOperand() &&
                   changed.getType() == type_
               ? store
               : nullptr;
  }

  bool storeParts(llvm::Instruction& changed, llvm::StoreInst& store) {
    builder_.SetInsertPoint(&store);
    if (llvm::isa<llvm::InsertElementInst>(changed)) {
      storeElement(changed.getOperand(2), changed.getOperand(1));
      return true;
    }
    auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&changed);
    if (shuffle == nullptr || llvm::isa<llvm::UndefValue>(shuffle->getOperand(1)))
      return false;
    const auto mask = llvm::enumerate(shuffle->getShuffleMask());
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

  llvm::Value* loadParts(llvm::Instruction& user) {
    builder_.SetInsertPoint(&user);
    if (llvm::isa<llvm::ExtractElementInst>(user))
      return user.getPrevNode() == &whole_ ? loadElement(user.getOperand(1)) : nullptr;
    auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&user);
    // A 3-vector is loaded as four elements, of which "extractVec" drops the padding.
    if (shuffle == nullptr || !llvm::isa<llvm::UndefValue>(shuffle->getOperand(1)) ||
        user.getPrevNode() != &whole_ || user.getName().starts_with("extractVec") ||
        llvm::cast<llvm::FixedVectorType>(user.getType())->getNumElements() >=
            type_->getNumElements())
      return nullptr;
    llvm::Value* parts = llvm::Constant::getNullValue(user.getType());
    for (const auto [index, from] : llvm::enumerate(shuffle->getShuffleMask()))
      if (from >= 0 && from < static_cast<int>(type_->getNumElements()))
        parts = builder_.CreateInsertElement(parts, loadElement(builder_.getInt32(from)), index);
    return parts;
  }

  llvm::Value* addressOf(llvm::Value* index) {
    return builder_.CreateGEP(type_->getElementType(), whole_.getPointerOperand(), index);
  }
  llvm::Value* loadElement(llvm::Value* index) {
    return builder_.CreateAlignedLoad(type_->getElementType(), addressOf(index), alignment_,
                                      whole_.isVolatile());
  }
  void storeElement(llvm::Value* index, llvm::Value* value) {
    builder_.CreateAlignedStore(value, addressOf(index), alignment_, whole_.isVolatile());
  }

  llvm::LoadInst& whole_;
  llvm::FixedVectorType* type_;
  llvm::Align alignment_;
  llvm::IRBuilder<> builder_;
};

} // namespace

void narrowVectorAccesses(llvm::Function& function) {
  std::vector<llvm::LoadInst*> loads;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        load != nullptr && load->getType()->isVectorTy() &&
        load->getType()->getScalarSizeInBits() >= 8 &&
        !llvm::isa<llvm::AllocaInst>(load->getPointerOperand()))
      loads.push_back(load);
  for (llvm::LoadInst* load : loads)
    VectorInMemory(*load).narrow();
}

} // namespace mppasim::compiler
