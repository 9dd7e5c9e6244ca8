// Decides who watches a run.
#pragma once

#include "device_sim/results/scoreboard.h"
#include "runtime/core/simulator.h"

namespace mppasim::api {

/// It may be asked before there is a simulator.
results::Scoreboard& scoreboard();

/// Attaches the observers that the simulator's settings ask for.
void attachObservers(core::Simulator& simulator);

} // namespace mppasim::api
