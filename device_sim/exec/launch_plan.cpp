#include "device_sim/exec/launch_plan.h"

#include "device_sim/model/dispatch.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

namespace mppasim::exec {
namespace {

using abi::Region;

/// Allocations get addresses above those of variables. Their ids wrap after this many.
constexpr std::uint64_t allocationAddresses = std::uint64_t{1} << 24;

class RegionPlanner {
public:
  RegionPlanner(LaunchPlan& plan, ProgramStorage& program) : plan_(plan), program_(program) {
    plan.localImage.resize(plan.kernel.localSize);
    plan.regions.reserve(plan.kernel.regions.size());
    plan.buffers.reserve(plan.kernel.regions.size());
    plan.localOffsets.reserve(plan.kernel.regions.size());
    for (const config::Level& level : config::outerLevels(plan.device))
      pagesInBlock_ = static_cast<model::Page>(level.blockSize / plan.device.pageSize);
  }

  void addVariable(const abi::RegionInfo& variable) {
    if (variable.programVariable)
      (*this)(program_.bufferOf(program_.data.variables[*variable.programVariable]));
    else
      add(variable.size, variable.offset);
  }

  void addUnnamedRegions(const abi::Launch& launch) {
    for (std::uint32_t region = 0; region < plan_.kernel.regions.size(); ++region) {
      if (abi::BufferArgument whole = plan_.buffers[region];
          std::exchange(whole.pointerOffset, 0)) {
        plan_.wholeRegions[region] = static_cast<std::uint32_t>(plan_.regions.size());
        addUnnamed(plan_.kernel.regions[region].name, whole);
      }
    }
    plan_.firstSortedRegion = plan_.regions.size();
    if (!plan_.kernel.followsPointers)
      return;
    for (const auto& [name, buffer] : launch.inherited)
      addUnnamed(name, buffer);
    plan_.firstSortedRegion = plan_.regions.size();
    for (const auto& [name, buffer] : launch.sharedMemory)
      addUnnamed(name, buffer);
    for (const codegen::ProgramVariable& variable : program_.data.variables)
      addUnnamed(variable.name, program_.bufferOf(variable));
  }

  /// After all regions are there.
  void placeLocalMemory() {
    // The cache's own prefetches may run past the last buffer.
    plan_.pageCount += plan_.device.cache.prefetch;
    const Bytes pagedAt = plan_.pageCount * plan_.device.pageSize;
    Bytes needed = 0;
    for (std::size_t index = 0; index < plan_.kernel.regions.size(); ++index) {
      const abi::RegionInfo& info = plan_.kernel.regions[index];
      if (info.space != abi::Space::Local)
        continue;
      needed += info.isByValue ? 0 : plan_.regions[index].size;
      if (plan_.kernel.pagesLocalMemory)
        plan_.regions[index].pagedAt = pagedAt + plan_.localOffsets[index];
    }
    plan_.onUnit.groupsAtOnce = model::groupsAtOnce(plan_.device, needed);
    plan_.onUnit.localMemory = plan_.localImage.size();
    if (plan_.kernel.pagesLocalMemory) {
      plan_.onUnit.firstLocalPage = plan_.pageCount;
      // A span's idle lanes may lie on the page after the last.
      plan_.pageCount +=
          static_cast<model::Page>(plan_.localImage.size() / plan_.device.pageSize + 2);
    }
  }

  void operator()(const abi::BufferArgument& buffer) {
    Region& region = add(0, 0);
    plan_.buffers.back() = buffer;
    region.address = buffer.address;
    if (buffer.allocation == 0)
      return;
    const auto [allocation, isNew] = allocationsAt_.try_emplace(buffer.allocation);
    if (isNew)
      allocation->second = reservePages(buffer.allocationSize);
    if (buffer.address == 0) {
      const std::uint64_t slot = allocationAddresses + buffer.allocation % allocationAddresses;
      region.address = (slot << abi::addressSpacingBits) + buffer.origin;
    }
    region.address += buffer.pointerOffset;
    const Bytes skipped = std::min<Bytes>(buffer.pointerOffset, buffer.size);
    region.size = buffer.size - skipped;
    region.data = buffer.allocationData + buffer.origin + skipped;
    region.pagedAt = allocation->second + buffer.origin + skipped;
  }

  void operator()(const abi::ImageArgument& image) {
    (*this)(image.pixels);
    plan_.regions.back().image = std::bit_cast<decltype(Region::image)>(image.layout);
  }

  void operator()(const abi::LocalArgument& local) { add(local.size, reserveLocal(local.size)); }

  void operator()(const abi::ValueArgument& value) {
    const Bytes offset = reserveLocal(value.size());
    std::ranges::copy(value, plan_.localImage.data() + offset);
    add(value.size(), offset);
  }

private:
  void addUnnamed(const std::string& name, const abi::BufferArgument& buffer) {
    plan_.unnamedRegions.push_back({.name = name, .space = abi::Space::Global});
    (*this)(buffer);
  }

  Region& add(Bytes size, Bytes localOffset) {
    plan_.buffers.emplace_back();
    plan_.localOffsets.push_back(localOffset);
    const std::uint64_t address = abi::variableAddress(plan_.regions.size());
    return plan_.regions.emplace_back(Region{.address = address, .size = size});
  }

  Bytes reserveLocal(Bytes size) {
    const Bytes offset = (plan_.localImage.size() + 63) / 64 * 64;
    plan_.localImage.resize(offset + size);
    return offset;
  }

  /// Gives where the first byte lies among the pages.
  Bytes reservePages(Bytes size) {
    const Bytes pageSize = plan_.device.pageSize;
    plan_.pageCount = (plan_.pageCount + pagesInBlock_ - 1) / pagesInBlock_ * pagesInBlock_;
    const Bytes start = plan_.pageCount * pageSize;
    // The gap keeps buffers of round sizes out of each other's slots in PageHints. Among lines it
    // would keep them out of each other's sets, which a real allocator doesn't.
    const model::Page gap = plan_.device.memorySystem == config::MemorySystem::Pages ? 23 : 0;
    plan_.pageCount += static_cast<model::Page>((size + pageSize - 1) / pageSize) + gap;
    return start;
  }

  LaunchPlan& plan_;
  ProgramStorage& program_;
  std::map<std::uint64_t, Bytes> allocationsAt_;
  model::Page pagesInBlock_ = 1; ///< No two buffers share a block of any level.
};

} // namespace

ProgramStorage::ProgramStorage(codegen::ProgramData data) : data(std::move(data)) {
  static std::atomic<std::uint64_t> next = std::uint64_t{1} << 62;
  allocation = next++;
}

abi::BufferArgument ProgramStorage::bufferOf(const codegen::ProgramVariable& variable) {
  return {.allocation = allocation,
          .allocationData = data.bytes.data(),
          .allocationSize = data.bytes.size(),
          .origin = variable.offset,
          .size = variable.size,
          .address = variable.address,
          .mayBeWritten = !variable.isConstant};
}

LaunchPlan::LaunchPlan(const config::Device& device, const abi::KernelLayout& kernel,
                       abi::KernelEntry entry, const abi::Launch& launch, bool isLockstep,
                       ProgramStorage& program)
    : device(device), kernel(kernel), entry(entry), smallGroupEntry(entry), runtime(launch.runtime),
      range(launch.range),
      pes(std::min<std::uint64_t>(model::volume(range.sizeOfGroup({})), device.pesPerGroup())),
      isLockstep(isLockstep), arguments(kernel.argumentSize) {
  RegionPlanner planner(*this, program);
  for (const abi::RegionInfo& region : kernel.regions) {
    if (region.parameter)
      std::visit(planner, launch.arguments.at(*region.parameter));
    else
      planner.addVariable(region);
  }
  regions[abi::unknownRegion].address = 0;
  planner.addUnnamedRegions(launch);
  planner.placeLocalMemory();

  for (std::size_t i = 0; i < kernel.argumentOffsets.size(); ++i) {
    if (const std::optional<Bytes> offset = kernel.argumentOffsets[i]) {
      const auto& value = std::get<abi::ValueArgument>(launch.arguments.at(i));
      std::memcpy(&arguments[*offset], value.data(),
                  std::min(value.size(), arguments.size() - *offset));
    }
  }
}

} // namespace mppasim::exec
