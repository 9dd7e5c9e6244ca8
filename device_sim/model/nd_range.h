// The index space of a launch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace mppasim::model {

using Extent = std::array<std::uint64_t, 3>;

constexpr std::uint64_t volume(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

/// The point with the given linear index, counting with x fastest.
constexpr Extent positionIn(const Extent& extent, std::uint64_t index) {
  return {index % extent[0], index / extent[0] % extent[1], index / extent[0] / extent[1]};
}

/// Unused dimensions have size 1 and offset 0. Where the local size doesn't divide the global size,
/// the last group is smaller.
struct NdRange {
  unsigned dimensions = 1;
  Extent offset{0, 0, 0};
  Extent global{1, 1, 1};
  Extent local{1, 1, 1};

  [[nodiscard]] constexpr Extent groups() const {
    Extent counts = fullGroups();
    for (unsigned d = 0; d < counts.size(); ++d)
      counts[d] += global[d] % local[d] != 0 ? 1 : 0;
    return counts;
  }
  [[nodiscard]] constexpr Extent fullGroups() const {
    return {global[0] / local[0], global[1] / local[1], global[2] / local[2]};
  }
  [[nodiscard]] constexpr bool isUniform() const { return groups() == fullGroups(); }
  [[nodiscard]] constexpr bool has(const Extent& item) const {
    return item[0] - offset[0] < global[0] && item[1] - offset[1] < global[1] &&
           item[2] - offset[2] < global[2];
  }
  [[nodiscard]] constexpr Extent groupOf(Extent item) const {
    for (unsigned d = 0; d < item.size(); ++d)
      item[d] = (item[d] - offset[d]) / local[d];
    return item;
  }
  [[nodiscard]] constexpr Extent globalIdOf(const Extent& group, Extent localId) const {
    for (unsigned d = 0; d < localId.size(); ++d)
      localId[d] += offset[d] + group[d] * local[d];
    return localId;
  }
  [[nodiscard]] constexpr Extent sizeOfGroup(const Extent& group) const {
    Extent size{};
    for (unsigned d = 0; d < size.size(); ++d)
      size[d] = std::min(local[d], global[d] - group[d] * local[d]);
    return size;
  }
};

} // namespace mppasim::model
