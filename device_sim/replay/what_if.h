// A launch's faults with other page sizes and counts, from one short replay.
#pragma once

#include "device_sim/replay/replay.h"
#include "device_sim/results/what_if.h"

namespace mppasim::replay {

/// Exact for a small launch, and for the start of a large one. Without points if the device has no
/// pages, or the replay would take much memory or time.
results::WhatIf runWhatIf(config::Settings settings, const Original& original);

} // namespace mppasim::replay
