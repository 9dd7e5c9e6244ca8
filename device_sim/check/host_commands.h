// What the commands other than launches do to the memory that the checker follows.
#pragma once

#include "device_sim/check/checker.h"

namespace mppasim::check {

/// Updates the shadows and mappings, and tells the checker which bytes the command has touched.
void followMemoryUses(Checker& checker, const results::EndedCommand& command);

} // namespace mppasim::check
