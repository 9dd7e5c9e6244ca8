#include "device_sim/exec/unit_memory.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace mppasim::exec {
namespace {

std::size_t rowsFor(Bytes size) {
  return (size + sizeof(abi::ScratchRow) - 1) / sizeof(abi::ScratchRow);
}

std::byte* bytesFrom(std::vector<abi::ScratchRow>& rows, std::size_t first = 0) {
  return reinterpret_cast<std::byte*>(rows.data() + first);
}

} // namespace

UnitMemory::UnitMemory(const LaunchPlan& plan, std::span<Wave> waves, FindingHandler report)
    : plan_(plan), report_(std::move(report)), pageShift_(std::countr_zero(plan.device.pageSize)),
      regions_(plan.regions), scratch_(plan.kernel.scratchRows),
      spills_(rowsFor(plan.spillSize) * waves.size()) {
  for (std::size_t i = 0; i < plan.kernel.regions.size(); ++i) {
    if (plan.kernel.regions[i].space != abi::Space::Local)
      continue;
    local_.resize(rowsFor(plan.localImage.size() + 2 * abi::longestSpan + 1));
    regions_[i].data = bytesFrom(local_) + abi::longestSpan + plan.localOffsets[i];
  }

  // Waves that run one after the other use the same frame.
  const std::size_t frame = rowsFor(plan.kernel.privateSize * privateLanes_);
  private_.resize(frame * (plan.wavesTakeTurns ? waves.size() : 1));
  for (std::size_t index = 0; index < waves.size(); ++index) {
    waves[index].regions = regions_.data();
    waves[index].scratch = scratch_.data();
    waves[index].privateMemory = bytesFrom(private_, plan.wavesTakeTurns ? index * frame : 0);
    waves[index].spills = bytesFrom(spills_, index * rowsFor(plan.spillSize));
  }
}

void UnitMemory::reset() {
  if (!local_.empty())
    std::ranges::copy(plan_.localImage, bytesFrom(local_) + abi::longestSpan);
  std::ranges::fill(private_, abi::ScratchRow{});
}

[[gnu::noinline]] void UnitMemory::refuse(const Wave& wave, unsigned lane, std::uint32_t site,
                                          FatPointer pointer, Bytes size, bool isWrite) const {
  report_(
      {results::FindingKind::OutOfBounds, site, wave.firstOf(1U << lane), pointer, size, isWrite});
}

void UnitMemory::moveValidPart(const Wave& wave, unsigned lane, std::uint32_t site,
                               FatPointer pointer, std::byte* value) const {
  const abi::Site& access = plan_.kernel.sites[site];
  const bool isWrite = access.kind == abi::SiteKind::Store;
  if (!isWrite)
    std::memset(value, 0, access.value.size());
  const ValidPart part = validPartOf(plan_, site, pointer);
  std::byte* own = value + part.skipped;
  if (part.size == 0)
    return;
  if (infoOf(pointer).space == abi::Space::Private)
    movePrivate(wave, lane, part.pointer, {own, part.size}, isWrite);
  else if (isWrite)
    std::memcpy(dataAt(part.pointer), own, part.size);
  else
    std::memcpy(own, dataAt(part.pointer), part.size);
}

void UnitMemory::movePrivate(const Wave& wave, unsigned lane, FatPointer pointer,
                             std::span<std::byte> bytes, bool isWrite) const {
  const abi::RegionInfo& variable = infoOf(pointer);
  std::byte* start = wave.privateMemory + variable.offset * privateLanes_;
  for (std::size_t done = 0; done < bytes.size();) {
    const Bytes slice = (pointer.offset + done) / variable.slice;
    const Bytes within = (pointer.offset + done) % variable.slice;
    const std::size_t size = std::min(bytes.size() - done, variable.slice - within);
    std::byte* kept = start + (slice * privateLanes_ + lane) * variable.slice + within;
    std::memcpy(isWrite ? kept : &bytes[done], isWrite ? &bytes[done] : kept, size);
    done += size;
  }
}

FatPointer UnitMemory::lookFurther(FatPointer pointer) const {
  if (pointer.region == abi::unknownRegion)
    return search(pointer.offset);
  const abi::BufferArgument& buffer = plan_.buffers[pointer.region];
  if (const auto whole = plan_.wholeRegions.find(pointer.region); whole != plan_.wholeRegions.end())
    return {whole->second, pointer.offset + buffer.pointerOffset};
  // Sub-buffers of SVM are parts of one address space, so a pointer may go on into another
  // argument.
  if (buffer.address != 0 && buffer.address < abi::endOfHostAddresses) {
    const FatPointer other = search(buffer.address + pointer.offset);
    if (room(other) != 0 && plan_.infoOf(other.region).parameter &&
        plan_.buffers[other.region].allocation == buffer.allocation)
      return other;
  }
  return pointer;
}

FatPointer UnitMemory::search(std::uint64_t address) const {
  FatPointer found{abi::unknownRegion, address};
  const auto holds = [&](std::size_t index) {
    const abi::Region& region = regions_[index];
    const FatPointer pointer{static_cast<std::uint32_t>(index), address - region.address};
    const std::uint64_t reach = region.address < abi::endOfHostAddresses
                                    ? abi::sharedMemoryGap / 2
                                    : std::uint64_t{1} << (abi::addressSpacingBits - 1);
    if (region.data != nullptr || region.size != 0)
      if (pointer.offset + reach < region.size + 2 * reach)
        found = pointer;
    return pointer.offset < region.size;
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
  const FatPointer pointer = search(address);
  if (room(pointer) == 0 || infoOf(pointer).space == abi::Space::Private)
    return std::nullopt;
  const std::string_view rest(reinterpret_cast<const char*>(dataAt(pointer)), room(pointer));
  return std::string(rest.substr(0, rest.find('\0')));
}

} // namespace mppasim::exec
