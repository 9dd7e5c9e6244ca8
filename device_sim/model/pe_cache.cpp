#include "device_sim/model/pe_cache.h"

namespace mppasim::model {
namespace {

unsigned waysOfFirstLevel(const config::Device& device) {
  return device.memorySystem == config::MemorySystem::Lines ? device.cache.ways : device.pagesPerPe;
}

} // namespace

PeCache::PeCache(const config::Device& device, unsigned pe, UnitClock& clock, const Probes& probes)
    : pe_(pe), prefetchDepth_(device.cache.prefetch), clock_(&clock), probes_(&probes),
      sets_(device.pagesPerPe, waysOfFirstLevel(device), device.cache.replacement),
      usedSets_(device.pagesPerPe / waysOfFirstLevel(device)),
      localSets_(config::cachesLocalMemory(device) ? usedSets_.isMember.size() : 0) {}

void PeCache::useFirstTime(Frame& frame, bool isWrite) {
  if (std::exchange(frame.isArriving, false)) {
    const Arrival arrival = arrivals_.extract(frame.block).mapped();
    tell(&UnitProbe::awaitPrefetch, frame.block, clock_->awaitBlock(pe_, frame.block, arrival));
  }
  if (isWrite && !std::exchange(frame.isDirty, true))
    tell(&UnitProbe::writeBack, frame.block, clock_->writeBackStall());
}

void PeCache::startPrefetch(Page page, Prefetcher prefetcher, Frame leaving) {
  tell(&UnitProbe::prefetch, page, ifGlobal(leaving.block), clock_->prefetchStall(prefetcher));
  if (leaving.isDirty)
    clock_->evictDirty(pe_, leaving.block);
  arrivals_[page] = clock_->prefetchBlock(pe_, page, prefetcher);
}

void PeCache::release(Frame frame) {
  if (frame.isDirty)
    clock_->evictDirty(pe_, frame.block);
  if (frame.isArriving)
    arrivals_.erase(frame.block);
  tell(&UnitProbe::flush, frame.block);
}

void PeCache::tellMiss(Page page, bool isWrite, Page evicted) const {
  tell(&UnitProbe::fault, page, ifGlobal(evicted), clock_->missStall());
  if (isWrite)
    tell(&UnitProbe::writeBack, page, clock_->writeBackStall());
}

} // namespace mppasim::model
