// The pages that one PE holds. This is the reference: it is written to be plainly right.
#pragma once

#include "device_sim/model/probe.h"
#include "device_sim/model/unit_clock.h"

#include <cstdint>
#include <deque>
#include <optional>

namespace mppasim::model {

/// A PeCache. Only tags are kept. Faults, write-backs and waits are charged to the unit's clock.
class PageCache {
public:
  static constexpr bool writesThrough = false;

  PageCache(const config::Device& device, unsigned pe, UnitClock& clock,
            const Probes* probe = nullptr)
      : pe_(pe), capacity_(device.pagesPerPe), clock_(&clock), probe_(probe) {}

  /// These give the page that had to leave, if any.
  std::optional<Page> touch(Page page, bool write);
  std::optional<Page> prefetch(Page page);

  /// Writes back and forgets every page.
  void flush();

  void forEachHeld(auto visit) const {
    for (const Frame& frame : frames_)
      visit(frame.page);
  }

private:
  struct Frame {
    Page page = 0;
    bool dirty = false;
    std::optional<Arrival> arrival; ///< Of a prefetched page, until its first use.
  };

  std::optional<Page> makeRoom();
  Page evictOldest();
  [[nodiscard]] Page nextToLeave() const {
    return frames_.size() < capacity_ ? noPage : frames_.front().page;
  }
  void tell(auto event, auto... arguments) const { tellOfPe(probe_, pe_, event, arguments...); }

  unsigned pe_;
  unsigned capacity_;
  UnitClock* clock_;
  const Probes* probe_;
  std::deque<Frame> frames_; ///< Oldest first.
};

} // namespace mppasim::model
