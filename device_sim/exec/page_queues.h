// The page caches of a unit's PEs while they thrash, each on pages of its own.
#pragma once

#include "device_sim/abi/wave_state.h"
#include "device_sim/model/unit_clock.h"
#include "device_sim/support/host_cpu.h"

#include <limits>

namespace mppasim::exec {

/// A queue of pages for each lane, side by side. An access searches and advances all of them with a
/// few vector instructions, however many lanes fault. Accesses are taken from a log, many at a
/// time, so that the queues stay in the host's registers.
class PageQueues {
public:
  static bool canHold(unsigned pagesPerPe, model::Page pageCount, Cycles faultStall);

  PageQueues(unsigned length, unsigned pageShift, model::UnitClock& clock)
      : clock_(clock), length_(length), pageShift_(pageShift) {}

  struct Entry {
    model::Page page; ///< 0 for none.
    bool isDirty;
  };
  /// The newest has the age 0.
  [[nodiscard]] Entry at(unsigned lane, unsigned age) const {
    return {rows_[age][lane], (dirty_[lane] >> age & 1) != 0};
  }
  void put(unsigned lane, unsigned age, Entry entry) {
    rows_[age][lane] = entry.page;
    dirty_[lane] |= std::uint32_t{entry.isDirty} << age;
  }

  std::span<abi::LoggedAccess> log() { return log_; }
  /// Takes the log's first `count` accesses. Gives in how many of them lanes faulted, other than
  /// all on one page.
  unsigned replay(std::size_t count);
  void flush();

private:
  /// Pages have 16 bits here, so that a row fits in one register.
  using Row = host::Shorts;
  static constexpr unsigned longest = std::numeric_limits<std::uint16_t>::digits;

  static constexpr std::size_t logLength = 64;

  /// A page for each lane.
  struct Touch {
    Row pages;
    Row idle;
    std::uint16_t isWrite;
    std::uint16_t countedFaults; ///< A mask for their number, which may hide that of all lanes.
  };

  [[MPPASIM_WIDE_VECTORS]] std::span<const Touch> decode(std::size_t count);
  template <unsigned length>
  [[MPPASIM_WIDE_VECTORS]] unsigned replayWith(std::size_t count);

  Row rows_[longest]{};
  Row dirty_{}; ///< A bit for each age.
  model::UnitClock& clock_;
  unsigned length_;
  unsigned pageShift_;
  std::array<abi::LoggedAccess, logLength> log_{};
  std::array<Touch, 2 * logLength> touches_{}; ///< An access may cross into a second page.
};

} // namespace mppasim::exec
