#include "device_sim/model/timeline.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace mppasim::model {
namespace {

/// Older gaps are given up, so that memory and search time stay flat over any number of commands.
constexpr std::size_t rememberedIntervals = 64;

/// `amount * numerator / denominator`, rounded up.
std::uint64_t scaleUp(std::uint64_t amount, std::uint64_t numerator, std::uint64_t denominator) {
  const __uint128_t product = (__uint128_t{amount} * numerator) + denominator - 1;
  // A narrow division is much quicker.
  return product >> 64 == 0 ? static_cast<std::uint64_t>(product) / denominator
                            : static_cast<std::uint64_t>(product / denominator);
}

Nanoseconds timeToMove(Bytes bytes, Bytes perSecond) {
  return scaleUp(bytes, 1'000'000'000, perSecond);
}

} // namespace

Nanoseconds Calendar::firstFit(Nanoseconds ready, Nanoseconds length) const {
  if (length == 0 || busy_.empty())
    return ready;
  if (ready + length > gapsEnd_)
    return std::max(ready, busy_.back().end);
  Nanoseconds start = ready;
  auto next =
      std::ranges::upper_bound(busy_.begin() + forgotten_, busy_.end(), ready, {}, &Interval::end);
  for (; next != busy_.end() && next->start < start + length; ++next)
    start = next->end;
  return start;
}

Interval Calendar::book(Nanoseconds ready, Nanoseconds length) {
  const Nanoseconds start = firstFit(ready, length);
  const Interval booked{start, start + length};
  if (length == 0)
    return booked;
  const Nanoseconds lastEnd = busy_.empty() ? 0 : busy_.back().end;
  if (start > lastEnd)
    gapsEnd_ = start;
  busy_.insert(start >= lastEnd ? busy_.end()
                                : std::ranges::upper_bound(busy_.begin() + forgotten_, busy_.end(),
                                                           start, {}, &Interval::start),
               booked);
  if (busy_.size() - forgotten_ > rememberedIntervals) {
    const Interval& oldest = busy_[forgotten_++];
    Interval& next = busy_[forgotten_];
    if (gapsEnd_ <= next.start)
      gapsEnd_ = oldest.start;
    next.start = oldest.start;
  }
  if (forgotten_ == rememberedIntervals)
    busy_.erase(busy_.begin(), busy_.begin() + std::exchange(forgotten_, 0));
  return booked;
}

Timeline::Timeline(config::Device device)
    : device_(std::move(device)), units_(device_.computeUnits) {}

LaunchTiming Timeline::launch(Nanoseconds ready, const LaunchCost& cost,
                              std::span<const unsigned> units, std::vector<UnitBooking>* bookings) {
  const auto timeOnUnit = [&](Cycles cycles) {
    return device_.latencies.launch + scaleUp(cycles, 1000, device_.clockMhz);
  };
  if (cost.units.empty())
    return {{ready, ready}, 0};

  std::vector<unsigned> order(units.begin(), units.end());
  std::span unused(order);
  const auto takeFreeUnit = [&](Nanoseconds length) {
    auto soonest = unused.begin();
    Nanoseconds start = units_[*soonest].firstFit(ready, length);
    for (auto other = soonest + 1; start != ready && other != unused.end(); ++other) {
      if (const Nanoseconds fit = units_[*other].firstFit(ready, length); fit < start) {
        start = fit;
        soonest = other;
      }
    }
    std::rotate(unused.begin(), soonest, soonest + 1);
    const unsigned unit = unused.front();
    unused = unused.subspan(1);
    return unit;
  };

  Interval whole{std::numeric_limits<Nanoseconds>::max(), 0};
  Nanoseconds endWithoutStalls = 0;
  Bytes traffic = cost.counters.bytesIn + cost.counters.bytesOut;
  for (const UnitCost& chunk : cost.units) {
    const Nanoseconds length = timeOnUnit(chunk.total);
    const unsigned unit = cost.takesFreeUnits ? takeFreeUnit(length) : units[chunk.unit];
    const Interval booked = units_[unit].book(ready, length);
    if (bookings != nullptr)
      bookings->push_back({unit, booked});
    whole = {std::min(whole.start, booked.start), std::max(whole.end, booked.end)};
    endWithoutStalls = std::max(endWithoutStalls, booked.start + timeOnUnit(chunk.computing));
    traffic += chunk.ddrPadding;
  }

  const Interval ddr = ddr_.book(whole.start + device_.latencies.launch,
                                 timeToMove(traffic, device_.bandwidths.ddrPerSecond));
  whole.end = std::max({whole.end, ddr.end, whole.start + timeOnUnit(cost.onBusiestWord)});
  return {whole, whole.end - endWithoutStalls};
}

Interval Timeline::transfer(Nanoseconds ready, Bytes bytes, Direction direction) {
  Calendar& link = direction == Direction::ToDevice ? toDevice_ : toHost_;
  const Interval onLink = link.book(
      ready, device_.latencies.hostLink + timeToMove(bytes, device_.bandwidths.hostLinkPerSecond));
  const Interval inDdr =
      ddr_.book(onLink.start, timeToMove(bytes, device_.bandwidths.ddrPerSecond));
  return {onLink.start, std::max(onLink.end, inDdr.end)};
}

Interval Timeline::moveInDdr(Nanoseconds ready, Bytes traffic) {
  const Nanoseconds latency = device_.latencies.hostLink;
  const Interval inDdr =
      ddr_.book(ready + latency, timeToMove(traffic, device_.bandwidths.ddrPerSecond));
  return {inDdr.start - latency, inDdr.end};
}

} // namespace mppasim::model
