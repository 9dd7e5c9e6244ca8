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
  case as_written::Mark::Element:
    launch_.reportThat({FindingKind::OutOfBounds, "bounds", site}, idOf(wave),
                       "uses index {} of a vector of {} elements", static_cast<std::int64_t>(first),
                       second);
    break;
  case as_written::Mark::InScope: {
    const std::string_view name = nameOfOrigin(static_cast<std::uint32_t>(first));
    launch_.reportThat({FindingKind::OutOfBounds, "wild-pointer", site, name}, idOf(wave),
                       "uses a pointer to {}, whose scope has ended", name);
    break;
  }
  case as_written::Mark::Iteration:
    group_.requireSameValues(wave.firstItem, site, {first}, "barrier",
                             "reaches this barrier in another iteration of a loop");
    break;
  case as_written::Mark::Broadcast: checkBroadcast(wave, site, {first, second, third}); break;
  case as_written::Mark::Texel:
    checkColourType(wave, site, first, static_cast<as_written::ColourType>(second), third != 0);
    break;
  case as_written::Mark::Decision:
  case as_written::Mark::LibraryBranch:
  case as_written::Mark::Captured:
  case as_written::Mark::Birth: break; // The code itself sees to these.
  }
}

void UnitChecker::checkBroadcast(const Wave& wave, std::uint32_t site, const model::Extent& id) {
  group_.requireSameValues(wave.firstItem, site, id, "different-arguments",
                           "gives work_group_broadcast another local id");
  for (unsigned axis = 0; axis < id.size(); ++axis)
    if (id[axis] >= wave.localSize[axis])
      launch_.reportThat({FindingKind::OutOfBounds, "bounds", site}, idOf(wave),
                         "broadcasts from local id {} along {}, where its work-group's size is {}",
                         id[axis], "xyz"[axis], wave.localSize[axis]);
}

void UnitChecker::checkColourType(const Wave& wave, std::uint32_t site, std::uint32_t image,
                                  as_written::ColourType type, bool isWrite) {
  // In the order of ColourType.
  static constexpr std::string_view functions[][2] = {{"read_imagef", "write_imagef"},
                                                      {"read_imagei", "write_imagei"},
                                                      {"read_imageui", "write_imageui"}};
  static constexpr std::string_view contents[] = {"floats or normalised integers",
                                                  "signed integers", "unsigned integers"};
  if (image >= plan_.regions.size())
    return;
  const std::uint64_t channels =
      std::bit_cast<abi::ImageLayout>(plan_.regions[image].image).channelType;
  using enum as_written::ColourType;
  const auto held = channels < abi::FirstSignedType || channels > abi::LastUnsignedType ? Float
                    : channels < abi::FirstUnsignedType                                 ? Signed
                                                                                        : Unsigned;
  if (held == type)
    return;
  const auto functionFor = [&](as_written::ColourType colour) {
    return functions[static_cast<unsigned>(colour)][isWrite ? 1 : 0];
  };
  const std::string& name = plan_.infoOf(image).name;
  launch_.reportThat({FindingKind::ApiMisuse, functionFor(type), site, name}, idOf(wave),
                     "calls {} on {}, which holds {} and so needs {}", functionFor(type), name,
                     contents[static_cast<unsigned>(held)], functionFor(held));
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
  case SiteKind::AskRuntime: serveEventCall(wave, site); return;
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

void UnitChecker::serveEventCall(Wave& wave, std::uint32_t site) {
  const auto question = static_cast<abi::RuntimeQuestion>(wave.cell(0, 0));
  unit_.serve(&wave, site, 1);
  const auto reportIfRefused = [&](std::string_view function, std::string_view needed) {
    if (wave.cell(0, 0) != 0)
      launch_.reportThat({FindingKind::ApiMisuse, function, site}, idOf(wave),
                         "gives {} an event that is not {}", function, needed);
  };
  constexpr std::string_view live = "live: it was released, or never made";
  switch (question) {
  case abi::RetainEvent: return reportIfRefused("retain_event", live);
  case abi::ReleaseEvent: return reportIfRefused("release_event", live);
  case abi::ProfileEvent: return reportIfRefused("capture_event_profiling_info", live);
  case abi::SetEvent:
    return reportIfRefused("set_user_event_status", "a live user event that has yet to be set");
  default: break;
  }
}

void UnitChecker::serveAtomic(Wave& wave, std::uint32_t site) {
  using abi::AtomicOp;
  const abi::Site& atomic = plan_.kernel.sites[site];
  const Bytes size = atomic.value.size();
  const FatPointer pointer = memory_.identify(wave.pointerInRows(0, 0));
  const std::uint64_t expected =
      atomic.atomicOp == AtomicOp::CompareExchange ? wave.cell(abi::FirstDataRow + 1, 0) : 0;
  const std::uint64_t operand = wave.cell(abi::FirstDataRow, 0);
  unit_.serve(&wave, site, 1);

  abi::CheckState& item = *wave.check;
  if (size > memory_.room(pointer) || memory_.infoOf(pointer).space == Space::Private) {
    group_.orderNextAtomic({});
    item.atomicShadow = 0;
    return;
  }
  if (!atomic.isResultUsed)
    group_.dropResultOfNextAtomic();
  AtomicEffect effect{atomic.atomicOp, wave.cell(0, 0), {operand, item.atomicShadow}};
  if (effect.op == AtomicOp::CompareExchange && effect.old != expected)
    effect.op = AtomicOp::Load;
  item.atomicShadow =
      group_.atomic({wave.firstItem, site, pointer.region, pointer.offset, size},
                    memory_.dataAt(pointer), effect, nameOfOrigin(item.atomicOrigin));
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
