#include "runtime/core/platform.h"

#include "device_sim/support/host_clock.h"
#include "runtime/core/process.h"
#include "runtime/core/simulator.h"

#include <cstdio>

namespace mppasim::core {

Platform::Platform(config::Settings settings, AttachObservers attachObservers)
    : settings_(std::move(settings)), attachObservers_(attachObservers) {
  if (settings_.simulatesHostClock && mppasimBeginWait == nullptr)
    throw config::SettingsError(
        "MPPASIM_HOST_CLOCK=simulated needs libmppasim-clock.so in LD_PRELOAD, where "
        "'mppasim run' puts it");
  for (unsigned board = 0; board < settings_.device.boards; ++board)
    devices_.push_back(make<Device>(*this, board));
}

Simulator& Platform::simulator() {
  const std::scoped_lock lock(mutex_);
  if (simulator_ == nullptr) {
    auto made = std::make_unique<Simulator>(settings_);
    attachObservers_(*made);
    simulator_ = made.release();
    stopAtExit(*simulator_);
  }
  return *simulator_;
}

void Platform::warnOfChangedVariables() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, value] : config::optionVariables())
    if (std::exchange(variables_[name], value) != value)
      std::fprintf(stderr,
                   "mppasim: warning: %s has changed to '%s', which is ignored: the settings are "
                   "read when a process first uses OpenCL\n",
                   name.c_str(), value.c_str());
}

} // namespace mppasim::core
