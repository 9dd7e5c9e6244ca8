#include "runtime/core/footprint.h"

#include <algorithm>

namespace mppasim::core {

void Footprint::add(const results::BoxUse& use) {
  if (use.access != results::Access::None)
    add(use.place.start, extentOf(use.place, use.shape), use.writes());
}

void Footprint::add(const void* start, std::size_t size, bool isWritten) {
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  if (size != 0)
    spans_.push_back({begin, begin + size, isWritten});
}

bool Footprint::conflictsWith(const Footprint& other) const {
  return isEverything_ || other.isEverything_ || std::ranges::any_of(spans_, [&](const Span& ours) {
           return std::ranges::any_of(other.spans_, [&](const Span& theirs) {
             return (ours.isWritten || theirs.isWritten) && ours.begin < theirs.end &&
                    theirs.begin < ours.end;
           });
         });
}

} // namespace mppasim::core
