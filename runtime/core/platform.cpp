#include "runtime/core/platform.h"

#include "runtime/core/error.h"

namespace mppasim::core {

Platform* Platform::instance() {
  static Platform* const platform = []() -> Platform* {
    try {
      return make<Platform>(config::Settings::fromEnvironment()).detach();
    } catch (const std::exception& error) {
      printError(error.what());
      return nullptr;
    }
  }();
  return platform;
}

Platform::Platform(config::Settings settings) : settings_(std::move(settings)) {
  for (unsigned board = 0; board < settings_.device.boards; ++board)
    devices_.push_back(make<Device>(settings_.device, board));
}

} // namespace mppasim::core
