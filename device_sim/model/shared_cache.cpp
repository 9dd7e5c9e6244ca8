#include "device_sim/model/shared_cache.h"

#include <algorithm>
#include <utility>

namespace mppasim::model {

SharedCache::SharedCache(const config::Device& device, unsigned pes)
    : sets_(device.cache.sharedSize / device.pageSize, device.cache.sharedWays), requests_(pes),
      misses_(pes) {}

void SharedCache::request(unsigned pe, Page line) {
  if (++requests_[pe].count <= mostRequests)
    requests_[pe].first.push_back(line);
}

std::span<const std::uint64_t> SharedCache::endPhase() {
  std::ranges::fill(misses_, 0);
  const std::size_t turns = std::ranges::max_element(requests_, {}, &Requests::count)->first.size();
  for (std::size_t turn = 0; turn < turns; ++turn) {
    for (std::size_t pe = 0; pe < requests_.size(); ++pe) {
      if (turn >= requests_[pe].first.size())
        continue;
      const Page line = requests_[pe].first[turn];
      Frame& frame = LruSets<Frame>::promote(sets_.setOf(line), line);
      misses_[pe] += std::exchange(frame.line, line) == line ? 0 : 1;
    }
  }

  for (std::size_t pe = 0; pe < requests_.size(); ++pe) {
    if (const std::uint64_t count = std::exchange(requests_[pe].count, 0); count > mostRequests)
      misses_[pe] = static_cast<std::uint64_t>(__uint128_t{misses_[pe]} * count / mostRequests);
    requests_[pe].first.clear();
  }
  return misses_;
}

} // namespace mppasim::model
