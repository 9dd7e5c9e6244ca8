// The lines that one PE holds, in a set-associative, write-through cache.
#pragma once

#include "device_sim/model/lru_sets.h"
#include "device_sim/model/unit_clock.h"

#include <optional>
#include <span>
#include <vector>

namespace mppasim::model {

/// A PeCache. Even a hit changes the order of a set, so only the line that each set used last is
/// free to read again.
class LineCache {
public:
  static constexpr bool writesThrough = true;

  LineCache(const config::Device& device, unsigned pe, UnitClock& clock,
            const Probes* probe = nullptr)
      : pe_(pe), clock_(&clock), probe_(probe), sets_(device.pagesPerPe, device.cache.ways) {}

  /// These give the line that is no longer the last used of its set, if any.
  std::optional<Page> touch(Page line, bool /*isWrite*/);
  std::optional<Page> prefetch(Page line);

  void forEachHeld(auto visit) const {
    for (const std::span<const Frame> set : usedSets_)
      for (const Frame& frame : set)
        if (frame.line != noPage)
          visit(frame.line);
  }
  void flush();

private:
  struct Frame {
    Page line = noPage;
    std::optional<Arrival> arrival; ///< Of a prefetched line, until its first use.
  };

  std::optional<Page> promote(std::span<Frame> set, Page line);

  unsigned pe_;
  UnitClock* clock_;
  const Probes* probe_;
  LruSets<Frame> sets_;
  std::vector<std::span<Frame>> usedSets_; ///< Since the last flush.
};

} // namespace mppasim::model
