// Says what waits for what, when commands seem unable to go on.
#pragma once

#include "runtime/core/event.h"

namespace mppasim::core {

// The scheduler's lock must be held for these.

/// The chain from an event that the host waits for to the user event, polling kernel or function
/// of the program's that holds it up, a line for each link. Empty if it ends in anything else.
/// `front` is that of the FIFO, if any.
std::string describeStall(const Event& awaited, const Event* front);

/// Prints a note if `launch` could not start on the chip, because waiting launches hold all units.
void warnIfUnitsAreHeld(const Event& launch, std::span<Event* const> waiting);

} // namespace mppasim::core
