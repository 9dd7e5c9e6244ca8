#include "device_sim/exec/page_queues.h"

#include "device_sim/exec/wave.h"

#include <cstring>
#include <ranges>

namespace mppasim::exec {
namespace {

using Words [[gnu::vector_size(sizeof(abi::Lanes<std::uint32_t>))]] = std::uint32_t;

} // namespace

bool PageQueues::canHold(unsigned pagesPerPe, model::Page pageCount) {
  return pagesPerPe <= longest && pageCount <= std::numeric_limits<std::uint16_t>::max() &&
         host::hasWideVectors();
}

/// Has no branch on what it finds, since the host can't predict that.
inline unsigned PageQueues::touchRow(abi::LaneMask lanes, Row pages, bool isWrite) {
  const std::span<Row> rows(rows_, length_);
  const Row idle = (__builtin_convertvector(__builtin_bit_cast(Words, laneBits), Row) &
                    static_cast<std::uint16_t>(lanes)) == 0;
  Row stays = idle;
  if (isWrite) {
    Row ages{};
    for (const Row& row : std::views::reverse(rows))
      ages = (ages << 1) - (row == pages);
    stays |= ages != 0;
    dirty_ |= ages & ~idle;
  } else {
    for (const Row& row : rows)
      stays |= row == pages;
  }

  Row moving = pages;
  for (Row& row : rows) {
    const Row older = row;
    row = stays != 0 ? older : moving;
    moving = older;
  }

  const Row writesBack = ~stays & ((dirty_ >> static_cast<std::uint16_t>(length_ - 1) & 1) != 0);
  dirty_ = stays != 0 ? dirty_ : dirty_ << 1 | std::uint16_t{isWrite};
  using Flags = model::UnitClock::PeFlags;
  const unsigned faults = host::countSet(~stays);
  clock_.faultWhere(__builtin_bit_cast(Flags, ~stays), faults);
  if (const unsigned writeBacks = host::countSet(writesBack))
    clock_.writeBackWhere(__builtin_bit_cast(Flags, writesBack), writeBacks);
  return faults;
}

unsigned PageQueues::touch(abi::LaneMask lanes, model::Page page, bool isWrite) {
  return touchRow(lanes, Row{} + static_cast<std::uint16_t>(page), isWrite);
}

unsigned PageQueues::touch(abi::LaneMask lanes, const abi::ScratchRow& offsets,
                           const abi::Region& region, unsigned pageShift, Bytes size,
                           bool isWrite) {
  Words starts;
  std::memcpy(&starts, &offsets, sizeof starts);
  starts += static_cast<std::uint32_t>(region.pagedAt & ((1U << pageShift) - 1));
  const auto base = static_cast<std::uint16_t>(region.pagedAt >> pageShift);
  const Words first = starts >> pageShift;
  const Words last = (starts + static_cast<std::uint32_t>(size - 1)) >> pageShift;
  unsigned faults = touchRow(lanes, __builtin_convertvector(first, Row) + base, isWrite);
  if (__builtin_reduce_or(first ^ last) != 0) [[unlikely]]
    faults += touchRow(lanes, __builtin_convertvector(last, Row) + base, isWrite);
  return faults;
}

void PageQueues::flush() {
  for (unsigned lane = 0; lane < abi::laneCount; ++lane)
    for (std::uint32_t dirty = dirty_[lane] & ((1U << length_) - 1); dirty != 0; dirty &= dirty - 1)
      clock_.writeBack(lane);
  dirty_ = Row{};
  std::fill_n(rows_, length_, Row{});
}

} // namespace mppasim::exec
