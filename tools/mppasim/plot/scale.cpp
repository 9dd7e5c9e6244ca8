#include "tools/mppasim/plot/scale.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace mppasim::plot {
namespace {

/// Multiples of 1, 2 or 5 times a power of ten.
std::vector<double> linearTicks(double least, double most) {
  if (least == most)
    most += std::max(1.0, std::abs(most));
  const double rough = (most - least) / 6;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  constexpr std::array factors{1, 2, 5, 10};
  const double step =
      decade * *std::lower_bound(factors.begin(), factors.end() - 1, rough / decade);
  std::vector<double> ticks;
  for (auto n = std::lround(std::floor(least / step)); n <= std::lround(std::ceil(most / step));
       ++n)
    ticks.push_back(static_cast<double>(n) * step);
  return ticks;
}

/// Powers of ten, and over a short range also 2 and 5 times them.
std::vector<double> logarithmicTicks(double least, double most) {
  std::vector<double> ticks;
  const auto last = static_cast<int>(std::ceil(std::log10(most)));
  for (auto power = static_cast<int>(std::floor(std::log10(least))); power <= last; ++power)
    for (const int factor : {1, 2, 5})
      if (factor == 1 || most / least <= 200)
        ticks.push_back(factor * std::pow(10, power));
  while (ticks.size() > 1 && ticks[ticks.size() - 2] >= most)
    ticks.pop_back();
  while (ticks.size() > 1 && ticks[1] <= least)
    ticks.erase(ticks.begin());
  return ticks;
}

std::string shortNumber(double value) {
  constexpr std::array suffixes{"", "k", "M", "G", "T"};
  std::size_t suffix = 0;
  for (; std::abs(value) >= 1000 && suffix + 1 < suffixes.size(); ++suffix)
    value /= 1000;
  return fmt::format("{:.5g}{}", value, suffixes[suffix]);
}

} // namespace

Scale::Scale(const Axis& axis, std::vector<double> values, bool includesZero)
    : axis_(axis), ticks_(axis.ticks) {
  const auto isHidden = [this](double value) { return !canShow(value); };
  std::erase_if(ticks_, isHidden);
  std::ranges::sort(ticks_);
  std::erase_if(values, isHidden);
  if (includesZero && !axis.logarithmic)
    values.push_back(0);
  if (values.empty())
    values.push_back(ticks_.empty() ? 1 : ticks_.front());

  const auto [least, most] = std::ranges::minmax(values);
  if (ticks_.empty())
    ticks_ = axis.logarithmic ? logarithmicTicks(least, most) : linearTicks(least, most);
  least_ = warped(std::min(least, ticks_.front()));
  most_ = warped(std::max(most, ticks_.back()));
}

bool Scale::canShow(double value) const { return std::isfinite(warped(value)); }

double Scale::fractionOf(double value) const {
  return least_ == most_ ? 0.5 : (warped(value) - least_) / (most_ - least_);
}

std::string Scale::textOf(double tick) const {
  return axis_.tickText ? axis_.tickText(tick) : shortNumber(tick);
}

double Scale::warped(double value) const { return axis_.logarithmic ? std::log(value) : value; }

} // namespace mppasim::plot
