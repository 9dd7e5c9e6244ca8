#include "runtime/api/observers.h"

#include "device_sim/check/checker.h"
#include "device_sim/replay/tuner.h"
#include "device_sim/results/run_log.h"
#include "device_sim/trace/record/recorder.h"

namespace mppasim::api {

void attachObservers(core::Simulator& simulator) {
  const config::Settings& settings = simulator.settings;
  results::Observers& observers = simulator.observers;
  auto& log = observers.attach<results::RunLog>(settings);
  if (settings.check.isOn)
    observers.attach<check::Checker>(settings, observers);
  if (settings.tune.shapes != 0)
    observers.attach<replay::Tuner>(settings, simulator.codeCache, log);
  if (!settings.trace.empty())
    observers.attach<trace::Recorder>(settings, simulator.codeCache, log);
}

} // namespace mppasim::api
