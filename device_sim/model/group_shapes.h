// The work-groups that an index space can be cut into.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/nd_range.h"

#include <string>
#include <vector>

namespace mppasim::model {

/// The shapes of at most `mostItems` work-items that divide `global`, the most promising first.
/// That is judged by the dispatch rule alone: by how many work-items the busiest PE gets, with an
/// eighth more counting as no worse; then by the units that have work; then by length in x and y.
std::vector<Extent> groupShapes(const config::Device& device, const Extent& global,
                                std::uint64_t mostItems, unsigned computeUnits);

/// As in "16x4".
std::string extentText(const Extent& extent, unsigned dimensions);

} // namespace mppasim::model
