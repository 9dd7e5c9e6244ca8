#include "device_sim/config/device_file.h"
#include "tools/mppasim/subcommands.h"

#include <fmt/format.h>

namespace mppasim::tools {

Ending devicesMain(CommandLine& line) {
  std::string device;
  config::Flags flags;
  line.positional("device", &device, "A preset or a device file", CommandLine::Need::Optional);
  line.setting(&flags, "--set");
  line.parse();
  if (!device.empty())
    flags["--device"] = {device};

  if (flags.empty()) {
    for (const std::string_view name : config::presetNames())
      fmt::print("{:14}{}\n", name, config::presetDevice(name).description);
  } else {
    const config::DeviceFile file = config::chosenDevice(flags);
    file.check();
    fmt::print("{}", file.text());
  }
  return {};
}

} // namespace mppasim::tools
