// The checks on what a kernel does besides loads, stores and barriers.
#include "device_sim/exec/unit_checks.h"

#include <fmt/core.h>

#include <algorithm>

namespace mppasim::exec {
namespace {

using abi::SiteKind;
using abi::Space;
using check::AccessKind;
using results::Finding;
using results::FindingKind;
namespace as_written = abi::as_written;

/// The operand of a copy, as `abi::SiteKind` lists them.
constexpr unsigned copyEventRow = 7;

check::AtomicOrder orderFrom(as_written::AtomicForm form, std::uint64_t order,
                             std::uint64_t scope) {
  return {form, static_cast<as_written::Order>(order), static_cast<as_written::Scope>(scope)};
}

} // namespace

void UnitChecks::mark(Strand& strand, std::uint32_t site, std::uint64_t mark, std::uint64_t first,
                      std::uint64_t second, std::uint64_t third, std::uint64_t fourth) {
  switch (static_cast<as_written::Mark>(mark)) {
  case as_written::Mark::Divisor:
    launch_.report(
        {FindingKind::DivisionByZero, "integer", site}, idOf(strand), [&](Finding& finding) {
          finding.message =
              fmt::format("{} divides an integer by zero; the device divides by 1 instead",
                          launch_.nameOf(idOf(strand)));
        });
    break;
  case as_written::Mark::Index: {
    const std::string_view name = nameOfOrigin(static_cast<std::uint32_t>(first));
    launch_.report(
        {FindingKind::OutOfBounds, "bounds", site, name}, idOf(strand), [&](Finding& finding) {
          finding.message = fmt::format("{} uses index {} of an array of {} elements in {}",
                                        launch_.nameOf(idOf(strand)),
                                        static_cast<std::int64_t>(second), third, name);
        });
    break;
  }
  case as_written::Mark::Copied:
    if (const FatPointer place = memory_.identify({static_cast<std::uint32_t>(first), second});
        third <= memory_.room(place) && memory_.infoOf(place).space == Space::Global)
      group_.requireCopiedValue(
          {strand.firstItem, site, place.region, place.offset, third, AccessKind::Write});
    break;
  case as_written::Mark::Sample:
    checkSample(strand, site, first, second, third,
                std::bit_cast<float>(static_cast<std::uint32_t>(fourth)));
    break;
  case as_written::Mark::Order:
    group_.orderNextAtomic(orderFrom(static_cast<as_written::AtomicForm>(first), second, third));
    break;
  case as_written::Mark::Fence:
    if (plan_.kernel.hasAtomics)
      group_.fence(strand.firstItem, first,
                   orderFrom(as_written::AtomicForm::Update, second, third));
    break;
  case as_written::Mark::Decision:
  case as_written::Mark::Birth: break; // The code itself sees to these.
  }
}

void UnitChecks::checkSample(const Strand& strand, std::uint32_t site, std::uint32_t image,
                             std::uint64_t sampler, std::uint64_t axis, float coordinate) {
  enum SamplerBits : std::uint8_t { Normalized = 0x1, Addressing = 0xe, Linear = 0x20 };
  if ((sampler & Addressing) != 0 || image >= plan_.regions.size())
    return;
  const std::uint64_t size = plan_.regions[image].image[axis];
  const float end = (sampler & Normalized) != 0 ? 1 : static_cast<float>(size);
  if (coordinate >= 0 && (coordinate < end || (coordinate == end && (sampler & Linear) != 0)))
    return;
  const std::string& name = plan_.infoOf(image).name;
  launch_.report(
      {FindingKind::OutOfBounds, "bounds", site, name}, idOf(strand), [&](Finding& finding) {
        finding.message = fmt::format(
            "{} samples outside {} with CLK_ADDRESS_NONE: {} is {}, and the image ends at {}",
            launch_.nameOf(idOf(strand)), name, "xyz"[axis], coordinate, end);
      });
}

void UnitChecks::serve(Strand& strand, std::uint32_t site, abi::LaneMask mask) {
  switch (plan_.kernel.sites[site].kind) {
  case SiteKind::Atomic: serveAtomic(strand, site); return;
  case SiteKind::CopyIn:
  case SiteKind::CopyOut: serveCopy(strand, site); return;
  case SiteKind::WaitEvent: {
    std::uint64_t& event = strand.cell(0, 0);
    group_.waitForEvent(strand.firstItem, site, event);
    items_[strand.firstItem].isWaitingForCopies = true;
    event = event < eventTimes_.size() ? eventTimes_[event] : 0;
    break;
  }
  default: break;
  }
  unit_.serve(&strand, site, mask);
}

void UnitChecks::serveAtomic(Strand& strand, std::uint32_t site) {
  using abi::AtomicOp;
  using check::AtomicEffect;
  const abi::Site& atomic = plan_.kernel.sites[site];
  const Bytes size = atomic.value.size();
  const FatPointer place = memory_.identify(strand.placeInRows(0, 0));
  const std::uint64_t expected =
      atomic.atomicOp == AtomicOp::CompareExchange ? strand.cell(abi::FirstDataRow + 1, 0) : 0;
  unit_.serve(&strand, site, 1);

  abi::CheckState& item = *strand.check;
  if (size > memory_.room(place) || memory_.infoOf(place).space == Space::Private) {
    group_.orderNextAtomic({});
    item.atomicShadow = 0;
    return;
  }
  if (!atomic.isResultUsed)
    group_.dropResultOfNextAtomic();
  AtomicEffect effect = AtomicEffect::Combine;
  if (atomic.atomicOp == AtomicOp::Load ||
      (atomic.atomicOp == AtomicOp::CompareExchange && strand.cell(0, 0) != expected))
    effect = AtomicEffect::None;
  else if (atomic.atomicOp == AtomicOp::Exchange || atomic.atomicOp == AtomicOp::CompareExchange)
    effect = AtomicEffect::Replace;
  item.atomicShadow = group_.atomic({strand.firstItem, site, place.region, place.offset, size},
                                    memory_.dataAt(place), effect, item.atomicShadow,
                                    nameOfOrigin(item.atomicOrigin));
}

/// The kernel gets events that are numbers, which it can't confuse.
void UnitChecks::serveCopy(Strand& strand, std::uint32_t site) {
  std::vector<std::uint64_t> operands(plan_.kernel.sites[site].operandCount);
  for (unsigned row = 0; row < operands.size(); ++row)
    operands[row] = strand.cell(row, 0);
  const std::uint64_t event =
      group_.startCopy(strand.firstItem, site, operands, operands[copyEventRow]);
  eventTimes_.resize(std::max(eventTimes_.size(), event + 1));
  strand.cell(copyEventRow, 0) = eventTimes_[event];
  unit_.serve(&strand, site, 1);
  eventTimes_[event] = std::max(eventTimes_[event], std::exchange(strand.cell(0, 0), event));
}

void UnitChecks::copy(std::uint32_t site, FatPointer to, std::optional<FatPointer> from,
                      Bytes size) {
  const check::Access write{0, site, to.region, to.offset, size, AccessKind::Write};
  if (from)
    group_.copy(write, {0, site, from->region, from->offset, size, AccessKind::Read},
                {memory_.dataAt(to), memory_.dataAt(*from)});
  else
    group_.store(write, {}, std::vector<std::byte>(size).data(), "");
}

} // namespace mppasim::exec
