#include "device_sim/config/device_file.h"
#include "device_sim/config/device_keys.h"
#include "tools/mppasim/manual/manual.h"

#include <fmt/ranges.h>

namespace mppasim::tools {

std::string completionTables(std::span<const Usage> subcommands) {
  std::string options;
  std::string values;
  std::string runners;
  for (const Usage& usage : subcommands) {
    options += fmt::format("    [{}]='--help", usage.name);
    for (const Usage::Argument& argument : usage.arguments) {
      if (argument.flags.empty())
        values += fmt::format("    ['{} ']='{}'\n", usage.name, argument.valueName);
      for (const std::string& flag : argument.flags) {
        options += ' ' + flag;
        if (!argument.valueName.empty())
          values += fmt::format("    ['{} {}']='{}'\n", usage.name, flag, argument.valueName);
      }
    }
    options += "'\n";
    if (usage.takesProgram)
      runners += fmt::format(" [{}]=1", usage.name);
  }

  std::vector<std::string> keys;
  for (const config::DeviceKey& key : config::deviceKeys())
    keys.push_back(fmt::format("{}=", key.path));
  return fmt::format("  options=(\n{}  )\n  values=(\n{}  )\n  runners=({} )\n"
                     "  presets='{}'\n  keys='{}'\n",
                     options, values, runners, fmt::join(config::presetNames(), " "),
                     fmt::join(keys, " "));
}

} // namespace mppasim::tools
