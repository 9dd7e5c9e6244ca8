#include "device_sim/model/operations.h"

namespace mppasim::model {
namespace {

template <Slot... slots>
constexpr Slot issueAnd[] = {Slot::Issue, slots...};

} // namespace

std::span<const Slot> slotsOf(OperationKind kind) {
  switch (kind) {
  case OperationKind::Alu: return issueAnd<Slot::Alu>;
  case OperationKind::FullAlu: return issueAnd<Slot::Alu, Slot::FullAlu>;
  case OperationKind::FloatAdd: return issueAnd<Slot::Alu, Slot::FloatAdd>;
  case OperationKind::Multiply: return issueAnd<Slot::Multiply>;
  case OperationKind::MultiplyAdd: return issueAnd<Slot::Multiply, Slot::ReadPort>;
  case OperationKind::Load: return issueAnd<Slot::Memory>;
  case OperationKind::Store: return issueAnd<Slot::Memory, Slot::ReadPort>;
  default: return {};
  }
}

unsigned countOf(Slot slot, const config::IssueSlots& slots) {
  switch (slot) {
  case Slot::Issue: return slots.issue;
  case Slot::Alu: return slots.alu;
  case Slot::FullAlu: return slots.fullAlu;
  case Slot::FloatAdd: return slots.floatAdd;
  case Slot::Multiply: return slots.multiply;
  case Slot::Memory: return slots.memory;
  case Slot::ReadPort: return slots.readPort;
  }
  return 0;
}

} // namespace mppasim::model
