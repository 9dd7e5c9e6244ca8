#include "runtime/api/observers.h"

#include "device_sim/check/checker.h"
#include "device_sim/replay/tuner.h"
#include "device_sim/results/run_log.h"
#include "device_sim/trace/record/recorder.h"

namespace mppasim::api {

results::Scoreboard& scoreboard() {
  static auto* const board = new results::Scoreboard; // Threads may outlive static objects.
  return *board;
}

void attachObservers(core::Simulator& simulator) {
  const config::Settings& settings = simulator.settings;
  results::Observers& observers = simulator.observers;
  auto& log = observers.attach<results::RunLog>(settings);
  observers.attach(scoreboard());
  if (settings.check.isOn)
    observers.attach<check::Checker>(settings, observers);
  if (settings.tune.shapes != 0)
    observers.attach<replay::Tuner>(settings, simulator.codeCache, log);
  if (!settings.trace.empty())
    observers.attach<trace::Recorder>(settings, simulator.codeCache, log);
}

} // namespace mppasim::api
