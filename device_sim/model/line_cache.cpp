#include "device_sim/model/line_cache.h"

#include <algorithm>

namespace mppasim::model {

std::optional<Page> LineCache::touch(Page line, bool /*isWrite*/) {
  const std::span<Frame> set = sets_.setOf(line);
  const std::optional<Page> displaced = promote(set, line);
  Frame& frame = set.front();
  if (frame.line != line) {
    tellOfPe(probe_, pe_, &UnitProbe::fault, line, frame.line, clock_->missStall());
    clock_->miss(pe_, line);
  } else if (frame.arrival) {
    tellOfPe(probe_, pe_, &UnitProbe::awaitPrefetch, line,
             clock_->awaitPrefetch(pe_, *frame.arrival));
  }
  frame = {line, std::nullopt};
  return displaced;
}

std::optional<Page> LineCache::prefetch(Page line) {
  const std::span<Frame> set = sets_.setOf(line);
  if (std::ranges::find(set, line, &Frame::line) != set.end())
    return std::nullopt;
  const std::optional<Page> displaced = promote(set, line);
  tellOfPe(probe_, pe_, &UnitProbe::prefetch, line, set.front().line, clock_->prefetchStall());
  set.front() = {line, clock_->startPrefetch(pe_)};
  return displaced;
}

void LineCache::flush() {
  forEachHeld([&](Page line) { tellOfPe(probe_, pe_, &UnitProbe::flush, line); });
  for (const std::span<Frame> set : usedSets_)
    std::ranges::fill(set, Frame{});
  usedSets_.clear();
}

std::optional<Page> LineCache::promote(std::span<Frame> set, Page line) {
  const Page latest = set.front().line;
  if (latest == line)
    return std::nullopt;
  LruSets<Frame>::promote(set, line);
  if (latest != noPage)
    return latest;
  usedSets_.push_back(set);
  return std::nullopt;
}

} // namespace mppasim::model
