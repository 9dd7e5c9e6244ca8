// A second level of cache, for all PEs of a unit.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/lru_sets.h"

#include <cstdint>
#include <span>
#include <vector>

namespace mppasim::model {

/// What it holds must not depend on the order in which an engine runs the PEs. So it collects their
/// requests, and serves them at the end of the phase in a fixed order: each PE's first, then each
/// PE's second, and so on.
class SharedCache {
public:
  /// Of one PE in one phase. Its later requests are taken to miss as often as these did.
  static constexpr std::size_t mostRequests = std::size_t{1} << 18;

  SharedCache(const config::Device& device, unsigned pes);

  void request(unsigned pe, Page line);
  /// Serves the phase's requests, and gives how many of each PE's missed.
  std::span<const std::uint64_t> endPhase();
  void clear() { sets_.clear(); }

private:
  struct Frame {
    Page line = noPage;
  };
  struct Requests {
    std::vector<Page> first;
    std::uint64_t count = 0;
  };

  LruSets<Frame> sets_;
  std::vector<Requests> requests_;
  std::vector<std::uint64_t> misses_;
};

} // namespace mppasim::model
