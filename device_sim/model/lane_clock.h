// A unit's clock as the lanes of a wave see it.
#pragma once

#include "device_sim/model/unit_clock.h"

namespace mppasim::model {

/// Charges a `UnitClock` for 16 PEs at once, with the same result as for one after the other. It
/// keeps their times as vectors of 32 bits, which makes an event a few instructions. The unit's
/// clock knows of them only after `close`, and nothing else may use it between `open` and that.
///
/// In that span, a PE may compute for 2^31 cycles in a phase, and pay 2^12 fares.
class LaneClock {
public:
  explicit LaneClock(UnitClock& clock)
      : clock_(clock), waves_(clock.waves_ ? &*clock.waves_ : nullptr) {}

  [[gnu::always_inline]] void open() {
    setOrigin(waves_ != nullptr && !waves_->isEmpty() ? waves_->origin : clock_.phaseStart_);
    const Cycles common =
        clock_.phaseStart_ - origin_ + clock_.common_.computed + clock_.common_.stalled;
    PeCycles times = PeCycles{} + common;
    if (clock_.uneven_)
      times += cyclesAt(clock_.ownComputed_.data()) + cyclesAt(clock_.ownStalled_.data());
    longestStall_ = __builtin_reduce_or(times) < WaveRequests::longestPhase ? 1 << 16 : 0;
    start(longestStall_ == 0 ? PeVector{} : __builtin_convertvector(times, PeVector));
  }
  [[gnu::always_inline]] void close() {
    const PeVector passed = vectorOf(times_) - vectorOf(opened_);
    if (__builtin_reduce_or(passed) == 0)
      return;
    clock_.computeEach(computed_);
    addEach(clock_.ownStalled_.data(), widened(passed - vectorOf(computed_)));
    start(vectorOf(times_));
  }

  [[gnu::always_inline]] void compute(PeVector cycles) {
    computed_ = wordsOf(vectorOf(computed_) + cycles);
    times_ = wordsOf(vectorOf(times_) + cycles);
  }

  /// For PEs that all go to one address.
  [[gnu::always_inline]] void pay(PeMask pes, const Fare& fare, Bytes address) {
    if (fare.stall >= longestStall_) [[unlikely]]
      return payOneByOne(pes, fare, address, {});
    const PeVector arrivals = stall(pes, fare);
    if (!fare.request)
      return;
    const std::uint32_t place = clock_.placeOf(fare, address);
    if (takesWave())
      addWave(pes, fare, place, arrivals);
    else
      addToQueues(pes, fare, wordsOf(PeVector{} + place), wordsOf(arrivals));
  }
  /// For PEs that go to `start` plus their own offsets, which are at most `spread`, and below 2^31.
  [[gnu::always_inline]] void pay(PeMask pes, const Fare& fare, Bytes start, PeVector offsets,
                                  std::uint32_t spread) {
    if (fare.stall >= longestStall_) [[unlikely]]
      return payOneByOne(pes, fare, start, wordsOf(offsets));
    const std::uint32_t lowest = clock_.placeOf(fare, start);
    if (!fare.request || (lowest ^ clock_.placeOf(fare, start + spread)) >> fare.bitsInStripe == 0)
      return pay(pes, fare, start);

    const auto lead = static_cast<std::uint32_t>(start & ((Bytes{1} << fare.bitsInPlace) - 1));
    const PeVector places = ((offsets + lead) >> fare.bitsInPlace) + lowest;
    const PeWords stripes = wordsOf(places >> fare.bitsInStripe);
    const PeVector arrivals = stall(pes, fare);
    if (!takesWave() || seemScattered(pes, stripes))
      return addToQueues(pes, fare, wordsOf(places), wordsOf(arrivals));
    forEachAlike(pes, stripes, [&](PeMask alike, std::uint32_t stripe) {
      addWave(alike, fare, stripe << fare.bitsInStripe, arrivals);
    });
  }

  [[gnu::always_inline]] void endPhase() {
    if (waves_ != nullptr && !waves_->isEmpty() && waves_->serve()) {
      times_ = wordsOf(vectorOf(times_) + waves_->takeWaits());
      clock_.carryForOuter(clock_.outer_->takeTrafficOfBlocks());
    }
    if (clock_.uneven_ || clock_.faults_ + clock_.writeBacks_ != 0 || clock_.layout_.sumsStalls ||
        clock_.mustServeQueues()) {
      close();
      clock_.endPhase();
    } else {
      clock_.closePhase(__builtin_reduce_max(vectorOf(computed_)),
                        __builtin_reduce_max(vectorOf(times_) - vectorOf(opened_)), 0);
    }
    setOrigin(clock_.phaseStart_);
    longestStall_ = 1 << 16;
    start(PeVector{});
  }

private:
  void setOrigin(Cycles origin) {
    origin_ = origin;
    if (waves_ != nullptr)
      waves_->origin = origin;
  }
  [[gnu::always_inline]] void start(PeVector times) {
    opened_ = times_ = wordsOf(times);
    computed_ = {};
  }

  /// Gives when the requests of `pes` get to their banks, and the times of the other PEs.
  [[gnu::always_inline]] PeVector stall(PeMask pes, const Fare& fare) {
    const PeVector before = vectorOf(times_);
    const PeVector after = before + (flagsOf(pes) & static_cast<std::uint32_t>(fare.stall));
    times_ = wordsOf(after);
    clock_.count(fare, std::popcount(pes));
    return fare.stallsFirst ? after : before;
  }

  [[nodiscard]] bool takesWave() const { return waves_ != nullptr && waves_->takesMore(); }
  [[gnu::always_inline]] void addWave(PeMask pes, const Fare& fare, std::uint32_t place,
                                      PeVector arrivals) {
    waves_->add(pes, *fare.request, fare.traits, place, arrivals);
  }
  void addToQueues(PeMask pes, const Fare& fare, const PeWords& places, const PeWords& arrivals);
  void payOneByOne(PeMask pes, const Fare& fare, Bytes start, const PeWords& offsets);

  // Times count from `origin_`.
  alignas(PeVector) PeWords times_{};
  PeWords opened_{};   ///< What the unit's clock knows of them.
  PeWords computed_{}; ///< The part of the rest that isn't stalls.
  UnitClock& clock_;
  WaveRequests* waves_;
  Cycles origin_ = 0;
  /// Only a shorter one is charged here. It is 0 while the times themselves don't fit.
  Cycles longestStall_ = 0;
};

} // namespace mppasim::model
