#include "device_sim/codegen/lower/access_order.h"

#include "device_sim/abi/device_ir.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>

namespace mppasim::codegen {

using namespace llvm;

AccessOrder::Memory AccessOrder::memoryOf(const Instruction& access) {
  // This looks through phis, as of the halves of a double buffer that a loop swaps.
  SmallVector<const Value*> objects;
  getUnderlyingObjects(getLoadStorePointerOperand(&access), objects, nullptr, 0);
  const Value* object = objects.size() == 1
                            ? objects.front()
                            : getUnderlyingObject(getLoadStorePointerOperand(&access));
  const auto* parameter = dyn_cast<Argument>(object);
  const bool isRestrict = parameter && parameter->getParent()->getAttributes().hasParamAttr(
                                           parameter->getArgNo(), abi::restrictAttribute);
  return {isIdentifiedObject(object) || isRestrict ? object : nullptr,
          object->getType()->getPointerAddressSpace()};
}

void AccessOrder::order(const Instruction& access, Address address, Bytes size) {
  std::vector<model::Operation>& operations = block_.operations;
  const Access added{static_cast<model::OperationId>(operations.size() - 1), isa<StoreInst>(access),
                     address, size};
  History& history = histories_[memoryOf(access)];
  std::vector<model::OperationId>& after = operations.back().after;
  if (history.olderStores)
    after.push_back(*history.olderStores);
  if (history.olderLoads && added.isStore)
    after.push_back(*history.olderLoads);
  for (const Access& earlier : history.recent) {
    const Bytes distance = static_cast<Bytes>(address.offset) - earlier.address.offset;
    const bool isApart =
        address.base == earlier.address.base && distance >= earlier.size && -distance >= size;
    if ((added.isStore || earlier.isStore) && !isApart)
      after.push_back(earlier.operation);
  }

  history.recent.push_back(added);
  if (history.recent.size() <= window_)
    return;
  const Access& oldest = history.recent.front();
  auto& older = oldest.isStore ? history.olderStores : history.olderLoads;
  operations.push_back({.after = {oldest.operation, older.value_or(oldest.operation)},
                        .origin = operations.back().origin});
  older = operations.size() - 1;
  history.recent.pop_front();
}

} // namespace mppasim::codegen
