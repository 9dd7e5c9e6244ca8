// The platform: the user's settings, a device for each board, and the simulator behind them.
#pragma once

#include "device_sim/config/settings.h"
#include "device_sim/results/trouble_log.h"
#include "runtime/core/device.h"

namespace mppasim::core {

struct Simulator;

/// It must never be destroyed, since threads may outlive `main`.
class Platform final : public Object {
public:
  using AttachObservers = void (*)(Simulator&);

  Platform(config::Settings settings, AttachObservers attachObservers);

  [[nodiscard]] const config::Settings& settings() const { return settings_; }
  [[nodiscard]] const Devices& devices() const { return devices_; }
  results::TroubleLog& troubles() { return troubles_; }
  /// Made when it is first needed, so a program that only lists platforms may still fork.
  Simulator& simulator();
  /// The settings were read once. This says so, once for each later change to their variables.
  void warnOfChangedVariables();

  std::atomic<bool> werePagesQueried = false; ///< With Kalray's queries.

private:
  config::Settings settings_;
  std::map<std::string, std::string> variables_ = config::optionVariables();
  AttachObservers attachObservers_;
  results::TroubleLog troubles_{settings_.runFolder};
  Devices devices_;
  std::mutex mutex_;
  Simulator* simulator_ = nullptr;
};

} // namespace mppasim::core
