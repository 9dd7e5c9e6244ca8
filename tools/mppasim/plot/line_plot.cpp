#include "tools/mppasim/plot/line_plot.h"

#include "device_sim/support/text.h"
#include "tools/mppasim/plot/scale.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace mppasim::plot {
namespace {

// A panel's size, and the edges of its plotting area.
constexpr double panelWidth = 460;
constexpr double panelHeight = 310;
constexpr double areaLeft = 82;
constexpr double areaRight = panelWidth - 24;
constexpr double areaTop = 38;
constexpr double areaBottom = panelHeight - 56;
constexpr double areaInset = 14; ///< Keeps the first and last markers off the edges.
constexpr double figureMargin = 20;
constexpr double letterWidth = 6.8; ///< A generous mean, since the viewer picks the font.

/// Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                             "#e69f00", "#56b4e9", "#333333"};
constexpr std::array markers{"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z",
                             "m0-5l4.5 8.5h-9z", "m0-5l5 5l-5 5l-5-5z"};

/// XML can't hold control characters or broken UTF-8, not even escaped.
std::string xmlText(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::string_view character = takeCharacter(text);
    if (character == "&" || character == "<" || character == ">")
      result += fmt::format("&#{};", int{character[0]});
    else
      result += character.size() > 1 || character[0] >= ' ' ? character : "?";
  }
  return result;
}

double widthOf(std::string_view text) { return letterWidth * static_cast<double>(text.size()); }

Scale scaleFor(const Panel& panel, const Axis& axis, double Point::* coordinate) {
  std::vector<double> values;
  for (const Series& series : panel.series)
    for (const Point& point : series.points)
      values.push_back(point.*coordinate);
  return {axis, std::move(values), coordinate == &Point::y};
}

class Drawing {
public:
  explicit Drawing(const Figure& figure)
      : columns_(
            std::max<std::size_t>(1, std::min<std::size_t>(figure.columns, figure.panels.size()))),
        width_(panelWidth * static_cast<double>(columns_)) {
    for (const Panel& panel : figure.panels)
      for (const Series& series : panel.series)
        if (!series.name.empty() && std::ranges::count(names_, series.name) == 0)
          names_.push_back(series.name);
    if (!figure.title.empty()) {
      addText({figureMargin, 30}, figure.title, R"(font-size="16" font-weight="600")");
      height_ = 40;
    }
    addLegend();
    for (std::size_t i = 0; i < figure.panels.size(); ++i) {
      if (i % columns_ == 0)
        height_ += panelHeight;
      body_ += fmt::format("<g transform=\"translate({} {})\">\n",
                           panelWidth * static_cast<double>(i % columns_), height_ - panelHeight);
      addPanel(figure.panels[i]);
      body_ += "</g>\n";
    }
  }

  [[nodiscard]] std::string svg() const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(font-family="system-ui, sans-serif" font-size="12" fill="#1f2733">)"
        "\n<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{2}</svg>\n",
        width_, height_, body_);
  }

private:
  void addText(Point at, std::string_view text, std::string_view attributes) {
    body_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", at.x, at.y, attributes,
                         xmlText(text));
  }

  void addRule(Point from, Point to, std::string_view colour) {
    body_ += fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"{}\"/>\n", from.x,
                         from.y, to.x, to.y, colour);
  }

  /// `line` is path data.
  void addCurve(const std::string& name, std::string_view line, std::span<const Point> marks) {
    const auto style = static_cast<std::size_t>(
        name.empty() ? 0 : std::ranges::find(names_, name) - names_.begin());
    std::string shapes;
    for (const Point& mark : marks)
      shapes += fmt::format("M{:.1f} {:.1f}{}", mark.x, mark.y, markers[style % markers.size()]);
    body_ += fmt::format("<path d=\"{0}\" fill=\"none\" stroke=\"{1}\" stroke-width=\"2\"/>\n"
                         "<path d=\"{2}\" fill=\"{1}\"/>\n",
                         line, colours[style % colours.size()], shapes);
  }

  void addLegend() {
    constexpr double sampleWidth = 24;
    double x = width_;
    for (const std::string& name : names_) {
      const double width = sampleWidth + widthOf(name) + 20;
      if (x + width > width_) {
        x = figureMargin;
        height_ += 22;
      }
      const double y = height_ - 8;
      addCurve(name, fmt::format("M{:.1f} {}h{}", x, y, sampleWidth),
               std::array{Point{x + sampleWidth / 2, y}});
      addText({x + sampleWidth + 6, y + 4}, name, "");
      x += width;
    }
  }

  void addPanel(const Panel& panel) {
    const Scale xs = scaleFor(panel, panel.x, &Point::x);
    const Scale ys = scaleFor(panel, panel.y, &Point::y);
    const auto xOf = [&](double value) {
      return std::lerp(areaLeft + areaInset, areaRight - areaInset, xs.fractionOf(value));
    };
    const auto yOf = [&](double value) {
      return std::lerp(areaBottom, areaTop, ys.fractionOf(value));
    };

    addText({areaLeft, areaTop - 14}, panel.title, R"(font-size="13" font-weight="600")");
    addText({(areaLeft + areaRight) / 2, areaBottom + 40}, panel.x.label,
            R"(text-anchor="middle")");
    addText({-(areaTop + areaBottom) / 2, figureMargin + 2}, panel.y.label,
            R"svg(text-anchor="middle" transform="rotate(-90)")svg");
    for (const double tick : ys.ticks()) {
      addRule({areaLeft, yOf(tick)}, {areaRight, yOf(tick)}, "#e3e7ed");
      addText({areaLeft - 8, yOf(tick) + 4}, ys.textOf(tick),
              R"(text-anchor="end" fill="#5b6676")");
    }
    addRule({areaLeft, areaBottom}, {areaRight, areaBottom}, "#8a94a3");
    double freeFrom = std::numeric_limits<double>::lowest();
    for (const double tick : xs.ticks()) {
      addRule({xOf(tick), areaBottom}, {xOf(tick), areaBottom + 4}, "#8a94a3");
      const std::string text = xs.textOf(tick);
      if (xOf(tick) - widthOf(text) / 2 < freeFrom)
        continue;
      addText({xOf(tick), areaBottom + 19}, text, R"(text-anchor="middle" fill="#5b6676")");
      freeFrom = xOf(tick) + widthOf(text) / 2 + letterWidth;
    }

    for (const Series& series : panel.series) {
      std::string line;
      std::vector<Point> marks;
      bool continues = false;
      for (const Point& point : series.points) {
        const bool isShown = xs.canShow(point.x) && ys.canShow(point.y);
        if (isShown) {
          const Point& at = marks.emplace_back(Point{xOf(point.x), yOf(point.y)});
          line += fmt::format("{}{:.1f} {:.1f}", continues ? 'L' : 'M', at.x, at.y);
        }
        continues = isShown && series.isJoined;
      }
      addCurve(series.name, line, marks);
    }
  }

  std::size_t columns_;
  double width_;
  double height_ = 0;
  std::vector<std::string> names_;
  std::string body_;
};

} // namespace

std::string toSvg(const Figure& figure) { return Drawing(figure).svg(); }

} // namespace mppasim::plot
