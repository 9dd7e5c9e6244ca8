// Which compute unit runs which work-groups.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/nd_range.h"

#include <vector>

namespace mppasim::model {

/// Consecutive work-groups of a box, counted with x fastest, then y, then z.
struct Chunk {
  unsigned unit = 0;
  Extent begin{};
  Extent end{};
  std::uint64_t skipped = 0; ///< The groups of the box that come before the chunk's.
  std::uint64_t count = 0;

  [[nodiscard]] Extent firstGroup() const;
  /// The `index`th of `parts` runs, whose lengths differ by one at most.
  [[nodiscard]] Chunk part(unsigned index, unsigned parts) const;

  bool operator==(const Chunk&) const = default;
};

struct Dispatch {
  std::vector<Chunk> chunks;   ///< None is empty.
  bool takesFreeUnits = false; ///< Each chunk is one group, on whichever units are free.

  [[nodiscard]] std::uint64_t mostGroupsOnAUnit() const;
};

Dispatch dispatch(const Extent& groups, unsigned computeUnits, config::Split split);

/// How many groups a unit runs at a time, if each needs `localMemory`.
unsigned groupsAtOnce(const config::Device& device, Bytes localMemory);

} // namespace mppasim::model
