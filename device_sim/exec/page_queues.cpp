#include "device_sim/exec/page_queues.h"

#include <utility>

namespace mppasim::exec {

using model::PeVector;

bool PageQueues::canHold(unsigned pagesPerPe, model::Page pageCount, Cycles faultStall) {
  // The stalls of one log must fit in 32 bits.
  return faultStall < 1 << 23 && pagesPerPe <= longest &&
         pageCount <= std::numeric_limits<std::uint16_t>::max() && host::hasWideVectors();
}

template <unsigned length>
unsigned PageQueues::replayWith(std::size_t count) {
  Row rows[length];
#pragma unroll
  for (unsigned age = 0; age < length; ++age)
    rows[age] = rows_[age];
  Row dirty = dirty_;
  Row faults{};
  Row writeBacks{};
  unsigned faultedApart = 0;

  const Row bits = __builtin_convertvector(model::vectorOf(model::peBits), Row);
  for (const abi::LoggedAccess& access : std::span(log_).first(count)) {
    const auto lead = static_cast<std::uint32_t>(access.pagedAt & ((Bytes{1} << pageShift_) - 1));
    const auto base = static_cast<std::uint16_t>(access.pagedAt >> pageShift_);
    const PeVector starts = model::vectorOf(access.offsets) + lead;
    const PeVector ends = starts + (access.size - 1U);
    const Row idle = (bits & access.lanes) == 0;
    // Apart from an access that crosses a page, nothing branches on what it finds.
    bool crosses = __builtin_reduce_or(starts ^ ends) >> pageShift_ != 0;
    for (PeVector bytes = starts;; bytes = ends) {
      const Row pages = __builtin_convertvector(bytes >> pageShift_, Row) + base;
      Row stays = idle;
#pragma unroll
      for (const Row& row : rows)
        stays |= row == pages;
      if (access.isWrite != 0) {
        Row ages{};
#pragma unroll
        for (unsigned age = length; age-- != 0;)
          ages = (ages << 1) - (rows[age] == pages);
        dirty |= ages & ~idle;
      }

#pragma unroll
      for (unsigned age = length; age-- != 0;)
        rows[age] = stays != 0 ? rows[age] : age == 0 ? pages : rows[age - 1];
      faults -= ~stays;
      writeBacks += ~stays & dirty >> (length - 1) & 1;
      dirty = stays != 0 ? dirty : dirty << 1 | std::uint16_t{access.isWrite};
      faultedApart += std::min(host::countSet(~stays) & ~(access.isOnePage * abi::laneCount), 1U);
      if (!std::exchange(crosses, false)) [[likely]]
        break;
    }
  }

#pragma unroll
  for (unsigned age = 0; age < length; ++age)
    rows_[age] = rows[age];
  dirty_ = dirty;
  clock_.faultEach(__builtin_convertvector(faults, PeVector),
                   __builtin_convertvector(writeBacks, PeVector));
  return faultedApart;
}

unsigned PageQueues::replay(std::size_t count) {
  static constexpr auto byLength = []<unsigned... less>(std::integer_sequence<unsigned, less...>) {
    return std::array{&PageQueues::replayWith<less + 1>...};
  }(std::make_integer_sequence<unsigned, longest>());
  return (this->*byLength[length_ - 1])(count);
}

void PageQueues::flush() {
  for (unsigned lane = 0; lane < abi::laneCount; ++lane)
    for (std::uint32_t dirty = dirty_[lane] & ((1U << length_) - 1); dirty != 0; dirty &= dirty - 1)
      clock_.writeBack(lane);
  dirty_ = Row{};
  std::fill_n(rows_, length_, Row{});
}

} // namespace mppasim::exec
