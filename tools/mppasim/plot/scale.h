// Chooses an axis's range and ticks, and maps its values to lengths.
#pragma once

#include "tools/mppasim/plot/line_plot.h"

#include <span>
#include <string>
#include <vector>

namespace mppasim::plot {

class Scale {
public:
  /// Values that the axis can't show are left out. `axis` must outlive the scale.
  Scale(const Axis& axis, std::vector<double> values, bool includesZero);

  [[nodiscard]] bool canShow(double value) const;
  /// From 0 at the axis's start to 1 at its end.
  [[nodiscard]] double fractionOf(double value) const;
  /// Ascending.
  [[nodiscard]] std::span<const double> ticks() const { return ticks_; }
  [[nodiscard]] std::string textOf(double tick) const;

private:
  [[nodiscard]] double warped(double value) const;

  const Axis& axis_;
  std::vector<double> ticks_;
  double least_ = 0;
  double most_ = 0;
};

} // namespace mppasim::plot
