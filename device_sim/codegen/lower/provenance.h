// Follows each pointer back to the region that it came from.
#pragma once

#include "device_sim/codegen/lower/regions.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

namespace mppasim::codegen {

struct FatPointerValues {
  llvm::Value* region = nullptr; ///< i32
  llvm::Value* offset = nullptr; ///< i64
};

struct AccessTarget {
  FatPointerValues pointer;
  Space space = Space::Any;
};

class Provenance {
public:
  Provenance(llvm::Function& kernel, const RegionIndex& regions, KernelLayout& layout);

  /// May add instructions before `user`.
  AccessTarget targetOf(llvm::Value* pointer, llvm::Instruction& user);

  /// Turns the pointers that are still used as values into plain arithmetic on addresses.
  void lowerAddresses();

private:
  FatPointerValues fatPointerOf(llvm::Value* pointer, llvm::Instruction& user);
  void follow(llvm::Instruction& pointer);
  [[nodiscard]] Space spaceOfRoot(const llvm::Value& root) const;

  llvm::Function& kernel_;
  const RegionIndex& regions_;
  KernelLayout& layout_;
  llvm::DenseMap<llvm::Value*, FatPointerValues> fatPointers_;
  std::vector<std::pair<llvm::GetElementPtrInst*, llvm::Value*>> steps_;
};

} // namespace mppasim::codegen
