// Passes a kernel's calls on to the runtime. kernels/builtins/primitives.h has the operands.
#include "device_sim/abi/device_runtime.h"
#include "device_sim/exec/unit.h"

#include <cstring>

namespace mppasim::exec {
namespace {

enum EnqueueRow : std::uint8_t {
  QueueRow,
  FlagsRow,
  WantsEventRow,
  WaitCountRow,
  WaitListRow,
  ChildRow = WaitListRow + 2,
  RangeRow,
  LiteralRow = RangeRow + 2,
  LiteralSizeRow = LiteralRow + 2,
  LocalCountRow,
  LocalSizesRow
};

constexpr std::uint64_t markerInsteadOfChild = 0xffff'ffff;

/// OpenCL C's `ndrange_t`.
struct DeviceRange {
  std::uint32_t dimensions;
  model::Extent offset;
  model::Extent global;
  model::Extent local;
};

class CallingItem final : public abi::Caller {
public:
  CallingItem(const LaunchPlan& plan, const UnitMemory& memory) : plan_(plan), memory_(memory) {}

  [[nodiscard]] abi::BufferArgument bufferAt(std::uint64_t address) const override {
    const FatPointer place = memory_.identify({abi::unknownRegion, address});
    abi::BufferArgument found = plan_.buffers[place.region];
    if (found.allocation == 0)
      return {.address = address};
    // The address alone doesn't tell a sub-buffer from a buffer around it, so the wider one counts.
    const Bytes at = found.origin + found.pointerOffset + place.offset;
    for (const abi::BufferArgument& other : std::span(plan_.buffers).first(plan_.firstSortedRegion))
      if (other.allocation == found.allocation && at - other.origin < other.size &&
          other.size > found.size)
        found = other;
    found.pointerOffset = static_cast<std::int64_t>(at - found.origin);
    return found;
  }

  [[nodiscard]] std::optional<abi::ImageArgument> objectOf(std::uint64_t handle) const override {
    if (handle >= plan_.kernel.regions.size() || plan_.buffers[handle].allocation == 0)
      return std::nullopt;
    return abi::ImageArgument{plan_.buffers[handle],
                              std::bit_cast<abi::ImageLayout>(plan_.regions[handle].image)};
  }

private:
  const LaunchPlan& plan_;
  const UnitMemory& memory_;
};

} // namespace

template <typename T>
std::vector<T> Unit::readOperand(const Strand& strand, unsigned lane, std::uint32_t site,
                                 unsigned row, std::uint64_t count) {
  FatPointer place = strand.placeInRows(row, lane);
  if (count == 0 || !admit(strand, lane, site, place, count * sizeof(T), false))
    return {};
  std::vector<T> values(count);
  if (memory_.infoOf(place).space == abi::Space::Private)
    movePrivate(strand, lane, place, std::as_writable_bytes(std::span(values)), false);
  else
    std::memcpy(values.data(), memory_.dataAt(place), count * sizeof(T));
  return values;
}

abi::EnqueueRequest Unit::readEnqueue(const Strand& strand, unsigned lane, std::uint32_t site) {
  const auto cell = [&](unsigned row) { return strand.cell(row, lane); };
  abi::EnqueueRequest request{cell(QueueRow), static_cast<std::uint32_t>(cell(FlagsRow)),
                              cell(WantsEventRow) != 0};
  const FatPointer list = strand.placeInRows(WaitListRow, lane);
  const bool hasList = memory_.regionOf(list).address + list.offset != 0;
  if (hasList == (cell(WaitCountRow) != 0)) {
    request.waitList =
        readOperand<std::uint64_t>(strand, lane, site, WaitListRow, cell(WaitCountRow));
    if (request.waitList->size() != cell(WaitCountRow))
      request.waitList.reset();
  }
  if (cell(ChildRow) == markerInsteadOfChild)
    return request;

  abi::ChildRequest& child = request.child.emplace();
  child.kernel = static_cast<std::uint32_t>(cell(ChildRow));
  child.range.dimensions = 0;
  for (const DeviceRange& range : readOperand<DeviceRange>(strand, lane, site, RangeRow, 1))
    child.range = {range.dimensions, range.offset, range.global, range.local};
  child.literal = readOperand<std::byte>(strand, lane, site, LiteralRow, cell(LiteralSizeRow));
  child.localSizes = readOperand<Bytes>(strand, lane, site, LocalSizesRow, cell(LocalCountRow));
  return request;
}

std::uint64_t Unit::callRuntime(const Strand& strand, std::uint32_t site, unsigned lane) {
  const abi::Site& call = plan_.kernel.sites[site];
  const unsigned pe = strand.firstPe + lane;
  const bool enqueues = call.kind == abi::SiteKind::Enqueue;
  if (enqueues) // The queues are in DDR.
    clock_.compute(plan_.device.latencies.nocRoundTrip, pe);

  CallingItem caller(plan_, memory_);
  caller.group = strand.groupId;
  caller.item = strand.firstItem + lane;
  caller.unit = chunk_.unit;
  caller.cycles = clock_.now(pe);
  caller.file = call.source.file;
  caller.line = call.source.line;
  if (enqueues)
    return plan_.runtime->enqueue(caller, readEnqueue(strand, lane, site));

  const auto question = static_cast<abi::RuntimeQuestion>(strand.cell(0, lane));
  const std::uint64_t value = strand.cell(2, lane);
  if (FatPointer times{abi::unknownRegion, value};
      question == abi::RuntimeQuestion::ProfileEvent &&
      !admit(strand, lane, site, times, 2 * sizeof(std::uint64_t), true))
    return 0;
  return plan_.runtime->ask(caller, question, strand.cell(1, lane), value);
}

void Unit::awaitChildren() {
  if (plan_.runtime == nullptr)
    return;
  const Cycles end = plan_.runtime->runChildren();
  clock_.addQuietPhases(end - std::min(end, clock_.now(0)));
}

} // namespace mppasim::exec
