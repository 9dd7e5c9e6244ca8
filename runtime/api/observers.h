// Decides who watches a run.
#pragma once

#include "runtime/core/simulator.h"

namespace mppasim::api {

/// Attaches the observers that the simulator's settings ask for.
void attachObservers(core::Simulator& simulator);

} // namespace mppasim::api
