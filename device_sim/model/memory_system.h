// The interface between the engines and the ways in which a PE can reach global memory.
#pragma once

#include "device_sim/model/line_cache.h"
#include "device_sim/model/page_cache.h"

#include <concepts>
#include <optional>
#include <type_traits>

namespace mppasim::model {

/// The cache of one PE. It depends on that PE's accesses alone, charges its unit's clock and tells
/// the probe. Lines count as pages here.
///
/// Generated code skips the call for an access that would change nothing. So after `touch`, the
/// same access is taken to be free until the cache gives that page back, as the result of `touch`
/// or `prefetch` or through `forEachHeld` before a `flush`.
template <typename Cache>
concept PeCache =
    std::constructible_from<Cache, const config::Device&, unsigned, UnitClock&, const Probes*> &&
    requires(Cache cache, Page page, bool isWrite, void (*visit)(Page)) {
      // If so, stores go to `writeThrough` and never touch it.
      { Cache::writesThrough } -> std::convertible_to<bool>;
      { cache.touch(page, isWrite) } -> std::same_as<std::optional<Page>>;
      { cache.prefetch(page) } -> std::same_as<std::optional<Page>>;
      cache.forEachHeld(visit);
      cache.flush();
    };

/// A store of `size` bytes by each of `pes`, where caches write through.
inline void writeThrough(UnitClock& clock, const Probes& probes, PeSet pes, Bytes size) {
  clock.writeThrough(size * pes.size());
  probes.tell(&UnitProbe::bypass, pes, Bypass::Store, size, Cycles{0});
}

/// Calls `use` with the `std::type_identity` of the device's PeCache.
auto withCacheOf(const config::Device& device, auto use) {
  if (device.memorySystem == config::MemorySystem::Lines)
    return use(std::type_identity<LineCache>());
  return use(std::type_identity<PageCache>());
}

} // namespace mppasim::model
