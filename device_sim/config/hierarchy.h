// What follows from a device's keys for its memory hierarchy.
#pragma once

#include "device_sim/config/device.h"

#include <algorithm>
#include <vector>

namespace mppasim::config {

/// The levels between a PE's own cache and the DDR, the nearest first. Each has blocks no smaller
/// than those of the level before it, and a size that is a whole number of sets.
std::vector<Level> outerLevels(const Device& device);

constexpr bool hasOuterLevels(const Device& device) {
  return device.level2.size != 0 || device.level3.size != 0;
}

/// Only hardware can cache local memory, since that never traps.
constexpr bool cachesLocalMemory(const Device& device) {
  return device.local.path == Path::Cached && device.cache.path == Path::Cached &&
         device.memorySystem == MemorySystem::Lines;
}

/// Whether such an access goes through the PE's cache.
constexpr bool isCached(const Device& device, bool isLocal, bool isWrite) {
  if (isWrite && device.cache.writes == WritePolicy::Through)
    return false;
  return isLocal ? cachesLocalMemory(device) : device.cache.path == Path::Cached;
}

/// Whether an access to local memory may cost more than its instruction.
constexpr bool modelsLocalMemory(const Device& device) {
  return cachesLocalMemory(device) || device.local.latency != 0 || device.local.banks.count != 0;
}

/// Whether what an access costs depends on when it is made.
constexpr bool timesAccesses(const Device& device) {
  return hasOuterLevels(device) || device.local.banks.count != 0 || device.cache.prefetch != 0;
}

/// Whether a PE has the MPPA-256's queue of pages, and the model knows of no other memory.
constexpr bool hasPlainPages(const Device& device) {
  const FirstLevel& cache = device.cache;
  return device.memorySystem == MemorySystem::Pages && cache.path == Path::Cached &&
         cache.replacement == Replacement::Fifo && cache.writes == WritePolicy::Back &&
         !timesAccesses(device) && !modelsLocalMemory(device);
}

/// Whether a PE has Coolidge's kind of cache, which only loads change.
constexpr bool hasPlainLines(const Device& device) {
  const FirstLevel& cache = device.cache;
  return device.memorySystem == MemorySystem::Lines && cache.replacement == Replacement::Lru &&
         cache.writes == WritePolicy::Through && cache.prefetch == 0;
}

// An atomic can't hold its word for longer than it takes.
constexpr Cycles localAtomicHold(const Device& device) {
  return std::min(device.atomics.local, device.costs.localAtomic);
}
constexpr Cycles globalAtomicHold(const Device& device) {
  return std::min(device.atomics.global, device.latencies.nocRoundTrip);
}

} // namespace mppasim::config
