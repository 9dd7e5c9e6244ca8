#include "device_sim/model/dispatch.h"

#include <algorithm>

namespace mppasim::model {

Dispatch dispatch(const Extent& groups, unsigned computeUnits) {
  Dispatch result;
  if (std::ranges::min(groups) == 0)
    return result;

  result.chunks.reserve(computeUnits);
  // Testing the sides first keeps the product from overflowing.
  result.takesFreeUnits =
      std::ranges::max(groups) <= computeUnits && volume(groups) <= computeUnits;
  if (result.takesFreeUnits) {
    for (unsigned n = 0; n < volume(groups); ++n) {
      const Extent group = positionIn(groups, n);
      result.chunks.push_back({n, group, {group[0] + 1, group[1] + 1, group[2] + 1}});
    }
    return result;
  }

  const auto firstColumn = [&](unsigned unit) {
    return static_cast<std::uint64_t>(__uint128_t{groups[0]} * unit / computeUnits);
  };
  for (unsigned n = 0; n < computeUnits; ++n)
    if (firstColumn(n) != firstColumn(n + 1))
      result.chunks.push_back(
          {n, {firstColumn(n), 0, 0}, {firstColumn(n + 1), groups[1], groups[2]}});
  return result;
}

} // namespace mppasim::model
