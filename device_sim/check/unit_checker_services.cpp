// The checks on what a kernel does besides loads, stores and barriers.
#include "device_sim/check/unit_checker.h"

#include "device_sim/exec/dma.h"

#include <algorithm>

namespace mppasim::check {
namespace {

using abi::SiteKind;
using abi::Space;
using results::FindingKind;
namespace as_written = abi::as_written;

AtomicOrder orderFrom(as_written::AtomicForm form, std::uint64_t order, std::uint64_t scope) {
  return {form, static_cast<as_written::Order>(order), static_cast<as_written::Scope>(scope)};
}

} // namespace

void UnitChecker::mark(Wave& wave, std::uint32_t site, std::uint64_t mark, std::uint64_t first,
                       std::uint64_t second, std::uint64_t third, std::uint64_t fourth) {
  switch (static_cast<as_written::Mark>(mark)) {
  case as_written::Mark::Divisor:
    launch_.reportThat({FindingKind::DivisionByZero, "integer", site}, idOf(wave),
                       "divides an integer by zero; the device divides by 1 instead");
    break;
  case as_written::Mark::Index: {
    const std::string_view name = nameOfOrigin(static_cast<std::uint32_t>(first));
    launch_.reportThat({FindingKind::OutOfBounds, "bounds", site, name}, idOf(wave),
                       "uses index {} of an array of {} elements in {}",
                       static_cast<std::int64_t>(second), third, name);
    break;
  }
  case as_written::Mark::Copied:
    if (const FatPointer pointer = memory_.identify({static_cast<std::uint32_t>(first), second});
        third <= memory_.room(pointer) && memory_.infoOf(pointer).space == Space::Global)
      group_.requireCopiedValue(
          {wave.firstItem, site, pointer.region, pointer.offset, third, AccessKind::Write});
    break;
  case as_written::Mark::Sample:
    checkSample(wave, site, first, second, third,
                std::bit_cast<float>(static_cast<std::uint32_t>(fourth)));
    break;
  case as_written::Mark::Order:
    group_.orderNextAtomic(orderFrom(static_cast<as_written::AtomicForm>(first), second, third));
    break;
  case as_written::Mark::Fence:
    if (plan_.kernel.hasAtomics)
      group_.fence(wave.firstItem, first, orderFrom(as_written::AtomicForm::Update, second, third));
    break;
  case as_written::Mark::Decision:
  case as_written::Mark::Birth: break; // The code itself sees to these.
  }
}

void UnitChecker::checkSample(const Wave& wave, std::uint32_t site, std::uint32_t image,
                              std::uint64_t sampler, std::uint64_t axis, float coordinate) {
  if ((sampler & abi::AddressingModes) != 0 || image >= plan_.regions.size())
    return;
  const std::uint64_t size = plan_.regions[image].image[axis];
  const float end = (sampler & abi::NormalizedCoordinates) != 0 ? 1 : static_cast<float>(size);
  if (coordinate >= 0 &&
      (coordinate < end || (coordinate == end && (sampler & abi::LinearFilter) != 0)))
    return;
  const std::string& name = plan_.infoOf(image).name;
  launch_.reportThat({FindingKind::OutOfBounds, "bounds", site, name}, idOf(wave),
                     "samples outside {} with CLK_ADDRESS_NONE: {} is {}, and the image ends at {}",
                     name, "xyz"[axis], coordinate, end);
}

void UnitChecker::serve(Wave& wave, std::uint32_t site, abi::LaneMask mask) {
  switch (plan_.kernel.sites[site].kind) {
  case SiteKind::Atomic: serveAtomic(wave, site); return;
  case SiteKind::CopyIn:
  case SiteKind::CopyOut: serveCopy(wave, site); return;
  case SiteKind::WaitEvent: {
    std::uint64_t& event = wave.cell(0, 0);
    group_.waitForEvent(wave.firstItem, site, event);
    items_[wave.firstItem].isWaitingForCopies = true;
    event = event < eventTimes_.size() ? eventTimes_[event] : 0;
    break;
  }
  default: break;
  }
  unit_.serve(&wave, site, mask);
}

void UnitChecker::serveAtomic(Wave& wave, std::uint32_t site) {
  using abi::AtomicOp;
  const abi::Site& atomic = plan_.kernel.sites[site];
  const Bytes size = atomic.value.size();
  const FatPointer pointer = memory_.identify(wave.pointerInRows(0, 0));
  const std::uint64_t expected =
      atomic.atomicOp == AtomicOp::CompareExchange ? wave.cell(abi::FirstDataRow + 1, 0) : 0;
  unit_.serve(&wave, site, 1);

  abi::CheckState& item = *wave.check;
  if (size > memory_.room(pointer) || memory_.infoOf(pointer).space == Space::Private) {
    group_.orderNextAtomic({});
    item.atomicShadow = 0;
    return;
  }
  if (!atomic.isResultUsed)
    group_.dropResultOfNextAtomic();
  AtomicEffect effect = AtomicEffect::Combine;
  if (atomic.atomicOp == AtomicOp::Load ||
      (atomic.atomicOp == AtomicOp::CompareExchange && wave.cell(0, 0) != expected))
    effect = AtomicEffect::None;
  else if (atomic.atomicOp == AtomicOp::Exchange || atomic.atomicOp == AtomicOp::CompareExchange)
    effect = AtomicEffect::Replace;
  item.atomicShadow = group_.atomic({wave.firstItem, site, pointer.region, pointer.offset, size},
                                    memory_.dataAt(pointer), effect, item.atomicShadow,
                                    nameOfOrigin(item.atomicOrigin));
}

/// Two copies may end at the same time, so the kernel gets serial numbers as its events instead.
void UnitChecker::serveCopy(Wave& wave, std::uint32_t site) {
  std::vector<std::uint64_t> operands(plan_.kernel.sites[site].operandCount);
  for (unsigned row = 0; row < operands.size(); ++row)
    operands[row] = wave.cell(row, 0);
  const std::uint64_t event =
      group_.startCopy(wave.firstItem, site, operands, operands[exec::Dma::Event]);
  eventTimes_.resize(std::max(eventTimes_.size(), event + 1));
  wave.cell(exec::Dma::Event, 0) = eventTimes_[event];
  unit_.serve(&wave, site, 1);
  eventTimes_[event] = std::max(eventTimes_[event], std::exchange(wave.cell(0, 0), event));
}

void UnitChecker::copy(std::uint32_t site, FatPointer to, std::optional<FatPointer> from,
                       Bytes size) {
  const ItemAccess write{0, site, to.region, to.offset, size, AccessKind::Write};
  if (from)
    group_.copy(write, {0, site, from->region, from->offset, size, AccessKind::Read},
                {memory_.dataAt(to), memory_.dataAt(*from)});
  else
    group_.store(write, {}, std::vector<std::byte>(size).data(), "");
}

} // namespace mppasim::check
