#include "device_sim/model/page_cache.h"

#include <algorithm>

namespace mppasim::model {

std::optional<Page> PageCache::touch(Page page, bool write) {
  const auto frame = std::ranges::find(frames_, page, &Frame::page);
  if (frame == frames_.end()) {
    tell(&UnitProbe::fault, page, nextToLeave(), clock_->faultStall());
    if (write)
      tell(&UnitProbe::writeBack, page, clock_->writeBackStall());
    const std::optional<Page> evicted = makeRoom();
    clock_->fault(pe_);
    frames_.push_back({page, write, std::nullopt});
    return evicted;
  }
  if (const std::optional<Arrival> arrival = frame->arrival)
    tell(&UnitProbe::awaitPrefetch, page, clock_->awaitPrefetch(pe_, *arrival));
  if (write && !frame->dirty)
    tell(&UnitProbe::writeBack, page, clock_->writeBackStall());
  frame->arrival.reset();
  frame->dirty |= write;
  return std::nullopt;
}

std::optional<Page> PageCache::prefetch(Page page) {
  if (std::ranges::find(frames_, page, &Frame::page) != frames_.end())
    return std::nullopt;
  tell(&UnitProbe::prefetch, page, nextToLeave(), clock_->prefetchStall());
  const std::optional<Page> evicted = makeRoom();
  frames_.push_back({page, false, clock_->startPrefetch(pe_)});
  return evicted;
}

void PageCache::flush() {
  while (!frames_.empty())
    tell(&UnitProbe::flush, evictOldest());
}

std::optional<Page> PageCache::makeRoom() {
  if (frames_.size() < capacity_)
    return std::nullopt;
  return evictOldest();
}

Page PageCache::evictOldest() {
  const Frame oldest = frames_.front();
  frames_.pop_front();
  if (oldest.dirty)
    clock_->writeBack(pe_);
  return oldest.page;
}

} // namespace mppasim::model
