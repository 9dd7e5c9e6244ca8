#include "device_sim/exec/unit_memory.h"

#include <algorithm>
#include <bit>

namespace mppasim::exec {
namespace {

std::byte* localStart(std::vector<abi::ScratchRow>& rows) {
  return reinterpret_cast<std::byte*>(rows.data()) + abi::longestSpan;
}

} // namespace

UnitMemory::UnitMemory(const LaunchPlan& plan)
    : plan_(plan), pageShift_(std::countr_zero(plan.device.pageSize)), regions_(plan.regions) {
  for (std::size_t i = 0; i < plan.kernel.regions.size(); ++i) {
    if (plan.kernel.regions[i].space != abi::Space::Local)
      continue;
    local_.resize((plan.localImage.size() + 2 * abi::longestSpan) / sizeof(local_[0]) + 1);
    regions_[i].data = localStart(local_) + plan.localOffsets[i];
  }
}

void UnitMemory::resetLocal() {
  if (!local_.empty())
    std::ranges::copy(plan_.localImage, localStart(local_));
}

FatPointer UnitMemory::lookFurther(FatPointer place) const {
  if (place.region == abi::unknownRegion)
    return search(place.offset);
  const abi::BufferArgument& buffer = plan_.buffers[place.region];
  if (const auto whole = plan_.wholeRegions.find(place.region); whole != plan_.wholeRegions.end())
    return {whole->second, place.offset + buffer.pointerOffset};
  // Sub-buffers of SVM are parts of one address space, so a pointer may go on into another
  // argument.
  if (buffer.address != 0 && buffer.address < abi::endOfHostAddresses) {
    const FatPointer other = search(buffer.address + place.offset);
    if (room(other) != 0 && plan_.infoOf(other.region).parameter &&
        plan_.buffers[other.region].allocation == buffer.allocation)
      return other;
  }
  return place;
}

FatPointer UnitMemory::search(std::uint64_t address) const {
  FatPointer found{abi::unknownRegion, address};
  const auto holds = [&](std::size_t index) {
    const abi::Region& region = regions_[index];
    const FatPointer place{static_cast<std::uint32_t>(index), address - region.address};
    const std::uint64_t reach = region.address < abi::endOfHostAddresses
                                    ? abi::sharedMemoryGap / 2
                                    : std::uint64_t{1} << (abi::addressSpacingBits - 1);
    if (region.data != nullptr || region.size != 0)
      if (place.offset + reach < region.size + 2 * reach)
        found = place;
    return place.offset < region.size;
  };
  for (std::size_t index = 0; index < plan_.firstSortedRegion; ++index)
    if (holds(index))
      return found;

  const std::span sorted = std::span(regions_).subspan(plan_.firstSortedRegion);
  const std::size_t next =
      plan_.firstSortedRegion +
      (std::ranges::upper_bound(sorted, address, {}, &abi::Region::address) - sorted.begin());
  if ((next == plan_.firstSortedRegion || !holds(next - 1)) && next != regions_.size())
    holds(next);
  return found;
}

std::optional<std::string> UnitMemory::stringAt(std::uint64_t address) const {
  const FatPointer place = search(address);
  if (room(place) == 0 || infoOf(place).space == abi::Space::Private)
    return std::nullopt;
  const std::string_view rest(reinterpret_cast<const char*>(dataAt(place)), room(place));
  return std::string(rest.substr(0, rest.find('\0')));
}

} // namespace mppasim::exec
