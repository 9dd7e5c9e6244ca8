#include "device_sim/exec/device_enqueue.h"

#include "device_sim/abi/device_runtime.h"

#include <cstring>

namespace mppasim::exec {
namespace {

/// The operands of the primitive that enqueues.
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

/// A work-item at one of its calls, with the operands in its lane of the scratch rows.
class CallingItem final : public abi::Caller {
public:
  CallingItem(const LaunchPlan& plan, const UnitMemory& memory, const Wave& wave, unsigned lane,
              std::uint32_t site)
      : plan_(plan), memory_(memory), wave_(wave), lane_(lane), site_(site) {
    group = wave.groupId;
    item = wave.firstItem + lane;
    file = plan.kernel.sites[site].source.file;
    line = plan.kernel.sites[site].source.line;
  }

  [[nodiscard]] abi::EnqueueRequest readEnqueue() const;
  [[nodiscard]] std::uint64_t askRuntime() const;

  [[nodiscard]] abi::BufferArgument bufferAt(std::uint64_t address) const override {
    const FatPointer pointer = memory_.identify({abi::unknownRegion, address});
    abi::BufferArgument found = plan_.buffers[pointer.region];
    if (found.allocation == 0)
      return {.address = address};
    // The address alone doesn't tell a sub-buffer from a buffer around it, so the wider one counts.
    const Bytes at = found.origin + found.pointerOffset + pointer.offset;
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
  [[nodiscard]] std::uint64_t cell(unsigned row) const { return wave_.cell(row, lane_); }

  /// Reads through the pointer in `row`. Gives nothing if that is out of bounds.
  template <typename T>
  [[nodiscard]] std::vector<T> read(unsigned row, std::uint64_t count) const {
    FatPointer pointer = wave_.pointerInRows(row, lane_);
    if (count == 0 || !memory_.admit(wave_, lane_, site_, pointer, count * sizeof(T), false))
      return {};
    std::vector<T> values(count);
    if (memory_.infoOf(pointer).space == abi::Space::Private)
      memory_.movePrivate(wave_, lane_, pointer, std::as_writable_bytes(std::span(values)), false);
    else
      std::memcpy(values.data(), memory_.dataAt(pointer), count * sizeof(T));
    return values;
  }

  const LaunchPlan& plan_;
  const UnitMemory& memory_;
  const Wave& wave_;
  unsigned lane_;
  std::uint32_t site_;
};

abi::EnqueueRequest CallingItem::readEnqueue() const {
  abi::EnqueueRequest request{cell(QueueRow), static_cast<std::uint32_t>(cell(FlagsRow)),
                              cell(WantsEventRow) != 0};
  const FatPointer list = wave_.pointerInRows(WaitListRow, lane_);
  const bool hasList = memory_.regionOf(list).address + list.offset != 0;
  if (hasList == (cell(WaitCountRow) != 0)) {
    request.waitList = read<std::uint64_t>(WaitListRow, cell(WaitCountRow));
    if (request.waitList->size() != cell(WaitCountRow))
      request.waitList.reset();
  }
  if (cell(ChildRow) == abi::MarkerInsteadOfChild)
    return request;

  abi::ChildRequest& child = request.child.emplace();
  child.kernel = static_cast<std::uint32_t>(cell(ChildRow));
  child.range.dimensions = 0;
  for (const abi::DeviceRange& range : read<abi::DeviceRange>(RangeRow, 1))
    child.range = {range.dimensions, std::to_array(range.offset), std::to_array(range.globalSize),
                   std::to_array(range.localSize)};
  child.literal = read<std::byte>(LiteralRow, cell(LiteralSizeRow));
  child.localSizes = read<Bytes>(LocalSizesRow, cell(LocalCountRow));
  return request;
}

std::uint64_t CallingItem::askRuntime() const {
  const auto question = static_cast<abi::RuntimeQuestion>(cell(0));
  if (FatPointer times{abi::unknownRegion, cell(2)};
      question == abi::RuntimeQuestion::ProfileEvent &&
      !memory_.admit(wave_, lane_, site_, times, 2 * sizeof(std::uint64_t), true))
    return 0;
  return plan_.runtime->ask(*this, question, cell(1), cell(2));
}

} // namespace

void DeviceEnqueue::serve(const Wave& wave, std::uint32_t site, abi::LaneMask mask, unsigned unit) {
  const bool enqueues = plan_.kernel.sites[site].kind == abi::SiteKind::Enqueue;
  for (; mask != 0; mask &= mask - 1) {
    const unsigned lane = std::countr_zero(mask);
    if (enqueues) // The queues are in DDR.
      clock_.compute(plan_.device.latencies.nocRoundTrip, wave.firstPe + lane);
    CallingItem caller(plan_, memory_, wave, lane, site);
    caller.unit = unit;
    caller.cycles = clock_.now(wave.firstPe + lane);
    wave.cell(0, lane) =
        enqueues ? plan_.runtime->enqueue(caller, caller.readEnqueue()) : caller.askRuntime();
  }
}

void DeviceEnqueue::awaitChildren() {
  if (plan_.runtime == nullptr)
    return;
  const Cycles end = plan_.runtime->runChildren();
  clock_.addQuietPhases(end - std::min(end, clock_.now(0)));
}

} // namespace mppasim::exec
