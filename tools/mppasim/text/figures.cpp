#include "tools/mppasim/text/figures.h"

#include <fmt/format.h>

#include <array>
#include <span>

namespace mppasim::tools {
namespace {

/// With three digits or more, in the largest of `units` that keeps the number at 1 or above.
std::string withUnit(double value, double step, std::span<const std::string_view> units) {
  std::size_t unit = 0;
  for (; value >= step && unit + 1 < units.size(); ++unit)
    value /= step;
  const int decimals = unit == 0 || value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

} // namespace

std::string timeText(Nanoseconds time) {
  constexpr std::array<std::string_view, 4> units{"ns", "us", "ms", "s"};
  return withUnit(static_cast<double>(time), 1000, units);
}

std::string bytesText(Bytes bytes) {
  constexpr std::array<std::string_view, 5> units{"B", "KiB", "MiB", "GiB", "TiB"};
  return withUnit(static_cast<double>(bytes), 1024, units);
}

std::string energyText(model::Joules energy) {
  constexpr std::array<std::string_view, 6> units{"pJ", "nJ", "uJ", "mJ", "J", "kJ"};
  return withUnit(energy * 1e12, 1000, units);
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string percentText(std::uint64_t part, std::uint64_t whole) {
  return fmt::format("{:.0f}%", 100 * ratio(part, whole));
}

} // namespace mppasim::tools
