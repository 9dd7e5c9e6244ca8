// The points of a sweep: every combination of the values of `--vary`.
#pragma once

#include "device_sim/config/settings.h"

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace mppasim::tools {

/// A key of the device, `device` itself, or a name that the command has in braces.
struct SweepAxis {
  std::string name;
  std::vector<std::string> values; ///< As they were typed.
  std::vector<double> numbers;     ///< What they amount to; empty unless all are numbers.
  std::string whyUnused;           ///< Empty unless it is a key that no point's device uses.
};

/// What decides a point's result.
struct PointRequest {
  std::string device; ///< A device file's text.
  std::vector<std::string> command;
  std::filesystem::path directory;
};

struct SweepPoint {
  std::vector<std::size_t> choices; ///< For each axis, the index of a value.
  std::string label;                ///< "page_size=4K pages_per_pe=10"
  PointRequest request;
};

struct Grid {
  std::vector<SweepAxis> axes;
  std::vector<config::Device> kinds; ///< The first point's device of each name.
  std::vector<SweepPoint> points;    ///< The last axis changes fastest.
};

/// `variations` are like "page_size=4K,8K". Checks every point's device. Throws SettingsError.
Grid makeGrid(std::span<const std::string> variations, const config::Flags& flags,
              const std::vector<std::string>& command);

/// Puts each value in the place of its {name}. Other braces stay.
std::vector<std::string> filledIn(std::vector<std::string> words,
                                  const std::map<std::string, std::string>& values);

} // namespace mppasim::tools
