// The one platform: the user's settings and a device for each board.
#pragma once

#include "device_sim/config/settings.h"
#include "runtime/core/device.h"

#include <algorithm>
#include <vector>

namespace mppasim::core {

class Platform final : public Object {
public:
  /// Null if the settings are bad; the first call then prints why. It is never destroyed.
  static Platform* instance();

  explicit Platform(config::Settings settings);

  [[nodiscard]] const config::Settings& settings() const { return settings_; }
  [[nodiscard]] const std::vector<Ref<Device>>& devices() const { return devices_; }

private:
  config::Settings settings_;
  std::vector<Ref<Device>> devices_;
};

/// What every board is. Only for use once the platform exists.
inline const config::Device& chip() { return Platform::instance()->settings().device; }

/// The size of a work-group that has one work-item for each PE, if the device allows that many.
inline unsigned fullGroupSize() { return std::min(chip().pesPerUnit, chip().maxWorkGroupSize); }

} // namespace mppasim::core
