// Which compute unit runs which work-groups.
#pragma once

#include "device_sim/model/nd_range.h"

#include <vector>

namespace mppasim::model {

/// A box of work-groups, which its unit runs with x fastest, then y, then z.
struct Chunk {
  unsigned unit = 0;
  Extent begin{};
  Extent end{};

  bool operator==(const Chunk&) const = default;
};

struct Dispatch {
  std::vector<Chunk> chunks;   ///< None is empty.
  bool takesFreeUnits = false; ///< Each chunk is one group, on whichever units are free.
};

Dispatch dispatch(const Extent& groups, unsigned computeUnits);

} // namespace mppasim::model
