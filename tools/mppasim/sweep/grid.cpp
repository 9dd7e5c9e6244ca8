#include "tools/mppasim/sweep/grid.h"

#include "device_sim/config/device_file.h"
#include "device_sim/config/device_keys.h"
#include "device_sim/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace mppasim::tools {
namespace {

using config::SettingsError;

constexpr std::size_t mostPoints = 100'000;

std::vector<double> numbersOf(const SweepAxis& axis) {
  const config::DeviceKey* key = config::findDeviceKey(axis.name);
  const config::Quantity quantity = key != nullptr ? key->bounds.quantity : config::Quantity::Size;
  std::vector<double> numbers;
  for (const std::string& value : axis.values) {
    char* end = nullptr;
    const double plain = std::strtod(value.c_str(), &end);
    if (const auto whole = config::parseQuantity(value, quantity))
      numbers.push_back(static_cast<double>(*whole));
    else if (*end == '\0' && std::isfinite(plain))
      numbers.push_back(plain);
    else
      return {};
  }
  return numbers;
}

SweepAxis parseAxis(std::string_view text) {
  const std::size_t equals = text.find('=');
  SweepAxis axis{std::string(trimmed(text.substr(0, equals)))};
  if (equals == std::string_view::npos || axis.name.empty())
    throw SettingsError(fmt::format("--vary: expected KEY=VALUE,VALUE..., not '{}'", text));
  if (axis.name == "point")
    throw SettingsError("--vary: {point} stands for a point's folder, so choose another name");
  for (const std::string& value : splitWords(text.substr(equals + 1), ","))
    if (!trimmed(value).empty())
      axis.values.emplace_back(trimmed(value));
  if (axis.values.empty())
    throw SettingsError(fmt::format("--vary: {} has no values", axis.name));
  axis.numbers = numbersOf(axis);
  return axis;
}

bool isOnlyInCommand(const SweepAxis& axis, const std::vector<std::string>& command) {
  return config::findDeviceKey(axis.name) == nullptr &&
         filledIn(command, {{axis.name, ""}}) != command;
}

SweepPoint pointAt(std::size_t index, Grid& grid, config::Flags flags,
                   const std::vector<std::string>& command) {
  const std::vector<SweepAxis>& axes = grid.axes;
  SweepPoint point{std::vector<std::size_t>(axes.size())};
  for (std::size_t i = axes.size(); i-- > 0; index /= axes[i].values.size())
    point.choices[i] = index % axes[i].values.size();

  std::map<std::string, std::string> values;
  std::vector<std::string> assignments;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::string& value = values[axes[i].name] = axes[i].values[point.choices[i]];
    const std::string assignment = axes[i].name + '=' + value;
    point.label += (i == 0 ? "" : " ") + assignment;
    if (axes[i].name == "device")
      flags["--device"] = {value};
    else if (!isOnlyInCommand(axes[i], command))
      assignments.push_back(assignment);
  }
  config::DeviceFile device = config::chosenDevice(flags);
  for (const std::string& assignment : assignments)
    device.apply(assignment, "--vary");
  const config::Device checked = device.device();
  for (SweepAxis& axis : grid.axes)
    if (const config::DeviceKey* key = config::findDeviceKey(axis.name);
        key != nullptr && (grid.points.empty() || !axis.whyUnused.empty()))
      axis.whyUnused = config::whyUnused(checked, *key);
  if (std::ranges::count(grid.kinds, checked.name, &config::Device::name) == 0)
    grid.kinds.push_back(checked);
  point.request = {config::DeviceFile(checked).text(), filledIn(command, values),
                   std::filesystem::current_path()};
  return point;
}

} // namespace

Grid makeGrid(std::span<const std::string> variations, const config::Flags& flags,
              const std::vector<std::string>& command) {
  Grid grid;
  std::size_t count = 1;
  for (const std::string& variation : variations) {
    SweepAxis axis = parseAxis(variation);
    if (std::ranges::count(grid.axes, axis.name, &SweepAxis::name) != 0)
      throw SettingsError(fmt::format("--vary: {} is given twice", axis.name));
    count *= axis.values.size();
    if (count > mostPoints)
      throw SettingsError(fmt::format("--vary: the grid has more than {} points", mostPoints));
    grid.axes.push_back(std::move(axis));
  }

  std::map<std::pair<std::string, std::vector<std::string>>, std::string> labels;
  for (std::size_t index = 0; index < count; ++index) {
    const SweepPoint& point = grid.points.emplace_back(pointAt(index, grid, flags, command));
    const auto [earlier, isNew] =
        labels.try_emplace({point.request.device, point.request.command}, point.label);
    if (!isNew)
      throw SettingsError(
          fmt::format("--vary: '{}' and '{}' are the same point", earlier->second, point.label));
  }
  return grid;
}

std::vector<std::string> filledIn(std::vector<std::string> words,
                                  const std::map<std::string, std::string>& values) {
  for (std::string& word : words) {
    for (std::size_t open = 0; (open = word.find('{', open)) != std::string::npos;) {
      const std::size_t close = word.find('}', open);
      if (close == std::string::npos)
        break;
      const auto named = values.find(word.substr(open + 1, close - open - 1));
      if (named == values.end()) {
        ++open;
        continue;
      }
      word.replace(open, close + 1 - open, named->second);
      open += named->second.size();
    }
  }
  return words;
}

} // namespace mppasim::tools
