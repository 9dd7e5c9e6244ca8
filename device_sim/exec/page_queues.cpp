#include "device_sim/exec/page_queues.h"

#include <utility>

namespace mppasim::exec {

using model::PeVector;

bool PageQueues::canHold(unsigned pagesPerPe, model::Page pageCount, Cycles faultStall) {
  // The stalls of one log must fit in 32 bits.
  return faultStall < 1 << 23 && pagesPerPe <= longest &&
         pageCount <= std::numeric_limits<std::uint16_t>::max() && host::hasWideVectors();
}

std::span<const PageQueues::Touch> PageQueues::decode(std::size_t count) {
  const Row bits = __builtin_convertvector(model::vectorOf(model::peBits), Row);
  Touch* end = touches_.data();
  for (const abi::LoggedAccess& access : std::span(log_).first(count)) {
    const auto base = static_cast<std::uint16_t>(access.pagedAt >> pageShift_);
    const Row idle = (bits & access.lanes) == 0;
    const std::uint16_t isWrite = access.isWrite;
    // When all lanes of a span fault, the table would do just as well.
    const std::uint16_t counted = access.isSpan != 0 ? abi::laneCount - 1 : 0xff;
    const auto lead = static_cast<std::uint32_t>(access.pagedAt & ((Bytes{1} << pageShift_) - 1));
    const PeVector starts = model::vectorOf(access.offsets) + lead;
    const PeVector first = starts >> pageShift_;
    const PeVector last = (starts + (access.size - 1)) >> pageShift_;
    *end++ = {__builtin_convertvector(first, Row) + base, idle, isWrite, counted};
    if (model::maskOf(first != last) != 0) [[unlikely]]
      *end++ = {__builtin_convertvector(last, Row) + base, idle, isWrite, counted};
  }
  return {touches_.data(), end};
}

/// Has no branch on what it finds, since the host can't predict that.
template <unsigned length>
unsigned PageQueues::replayWith(std::size_t count) {
  const std::span<const Touch> touches = decode(count);
  Row rows[length];
#pragma unroll
  for (unsigned age = 0; age < length; ++age)
    rows[age] = rows_[age];
  Row faults{};
  Row writeBacks{};
  unsigned faultedApart = 0;

  for (const Touch& touch : touches) {
    Row stays = touch.idle;
#pragma unroll
    for (const Row& row : rows)
      stays |= row == touch.pages;
    if (touch.isWrite != 0) {
      Row ages{};
#pragma unroll
      for (unsigned age = length; age-- != 0;)
        ages = (ages << 1) - (rows[age] == touch.pages);
      dirty_ |= ages & ~touch.idle;
    }
#pragma unroll
    for (unsigned age = length; age-- != 0;)
      rows[age] = stays != 0 ? rows[age] : age == 0 ? touch.pages : rows[age - 1];
    faults -= ~stays;
    writeBacks += ~stays & dirty_ >> (length - 1) & 1;
    dirty_ = stays != 0 ? dirty_ : dirty_ << 1 | touch.isWrite;
    faultedApart += std::min((abi::laneCount - host::countSet(stays)) & touch.countedFaults, 1U);
  }

#pragma unroll
  for (unsigned age = 0; age < length; ++age)
    rows_[age] = rows[age];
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
