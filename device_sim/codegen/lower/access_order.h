// Which loads and stores of a block must keep their order.
#pragma once

#include "device_sim/codegen/lower/code_plan.h"
#include "device_sim/model/operations.h"

#include <deque>

namespace mppasim::codegen {

/// A store keeps its place among the accesses that may be to the same memory. Address spaces,
/// variables and `restrict` pointers are told apart, and so are recent accesses with the same base.
class AccessOrder {
public:
  /// `window` is how many accesses are recent.
  AccessOrder(model::Block& block, std::size_t window) : block_(block), window_(window) {}

  static bool mayShareMemory(const llvm::Instruction& first, const llvm::Instruction& second) {
    return memoryOf(first) == memoryOf(second);
  }

  /// For the block's last operation, which moves `size` bytes of `access`.
  void order(const llvm::Instruction& access, Address address, Bytes size);

private:
  using Memory = std::pair<const llvm::Value*, unsigned>;

  struct Access {
    model::OperationId operation;
    bool isStore;
    Address address;
    Bytes size;
  };

  struct History {
    std::deque<Access> recent;
    /// Each starts with the last of the older accesses of its kind.
    std::optional<model::OperationId> olderLoads;
    std::optional<model::OperationId> olderStores;
  };

  static Memory memoryOf(const llvm::Instruction& access);

  model::Block& block_;
  std::size_t window_;
  std::map<Memory, History> histories_;
};

} // namespace mppasim::codegen
