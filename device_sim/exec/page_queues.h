// The page caches of a unit's PEs while they thrash, each on pages of its own.
#pragma once

#include "device_sim/abi/wave_state.h"
#include "device_sim/model/unit_clock.h"
#include "device_sim/support/host_cpu.h"

#include <limits>

namespace mppasim::exec {

/// A queue of pages for each lane, side by side. An access searches and advances all of them with a
/// few vector instructions, however many lanes fault.
class PageQueues {
public:
  static bool canHold(unsigned pagesPerPe, model::Page pageCount);

  PageQueues(unsigned length, model::UnitClock& clock) : clock_(clock), length_(length) {}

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

  // These give the number of faults.
  [[MPPASIM_WIDE_VECTORS]] unsigned touch(abi::LaneMask lanes, model::Page page, bool isWrite);
  /// Each lane accesses `size` bytes of `region`, at its 32-bit offset in `offsets`.
  [[MPPASIM_WIDE_VECTORS]] unsigned touch(abi::LaneMask lanes, const abi::ScratchRow& offsets,
                                          const abi::Region& region, unsigned pageShift, Bytes size,
                                          bool isWrite);

  void flush();

private:
  /// Pages have 16 bits here, so that a row fits in one register.
  using Row = host::Shorts;
  static constexpr unsigned longest = std::numeric_limits<std::uint16_t>::digits;

  [[MPPASIM_WIDE_VECTORS, gnu::always_inline]] inline unsigned touchRow(abi::LaneMask lanes,
                                                                        Row pages, bool isWrite);

  Row rows_[longest]{};
  Row dirty_{}; ///< A bit for each age.
  model::UnitClock& clock_;
  unsigned length_;
};

} // namespace mppasim::exec
