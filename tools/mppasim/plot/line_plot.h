// Draws line plots as SVG, in one panel or several.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace mppasim::plot {

struct Point {
  double x = 0;
  double y = 0;
};

/// A point that its axes can't show (not finite, or not positive on a logarithmic one) leaves a
/// gap.
struct Series {
  std::string name; ///< Gives the same colour and marker in all panels. Empty for no legend entry.
  std::vector<Point> points;
  bool isJoined = true; ///< If not, its points get markers and no line.
};

struct Axis {
  std::string label;
  bool logarithmic = false;
  /// Empty for numbers like 0.5, 20k and 3M.
  std::function<std::string(double)> tickText;
  /// Empty for round values that span the points, and on a linear y axis zero too.
  std::vector<double> ticks;
};

struct Panel {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
};

struct Figure {
  std::string title;
  std::vector<Panel> panels; ///< Row by row.
  unsigned columns = 2;
};

/// A whole file. All names are escaped.
std::string toSvg(const Figure& figure);

} // namespace mppasim::plot
