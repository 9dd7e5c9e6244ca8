#include "tools/mppasim/sweep/sweep_results.h"

#include "device_sim/config/memory_words.h"
#include "tools/mppasim/plot/line_plot.h"
#include "tools/mppasim/text/figures.h"
#include "tools/mppasim/text/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mppasim::tools {
namespace {

Row joined(Row left, const Row& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Row axisNames(const Grid& grid) {
  Row names;
  for (const SweepAxis& axis : grid.axes)
    names.push_back(axis.name);
  return names;
}

/// With `asNumbers`, "4K" becomes 4096.
Row axisValues(const Grid& grid, std::size_t point, bool asNumbers) {
  Row values;
  for (std::size_t i = 0; i < grid.axes.size(); ++i) {
    const SweepAxis& axis = grid.axes[i];
    const std::size_t choice = grid.points[point].choices[i];
    const std::string& typed = axis.values[choice];
    const bool hasUnit = typed.find_first_not_of("0123456789.-") != std::string::npos;
    values.push_back(asNumbers && hasUnit && !axis.numbers.empty()
                         ? fmt::to_string(axis.numbers[choice])
                         : typed);
  }
  return values;
}

std::string faultsName(const Grid& grid) {
  return std::string(config::memoryWords(grid.kinds.front()).pageFaults);
}

/// A row of a CSV file, by the names of its columns.
using Figures = std::map<std::string, std::string>;

Figures figuresOf(const KernelTotals& totals) {
  Figures figures;
  visitFigures(totals, [&](std::string_view key, std::uint64_t figure) {
    figures[std::string(key)] = figure == unknownFigure ? "" : std::to_string(figure);
  });
  return figures;
}

/// Scripts may count the columns, so those of the first release stay where they were, and any other
/// counter comes last.
Row columnsAround(const Row& before, const Row& after) {
  Row columns = joined(joined(before, {"launches", "simulated_ns", "stalled_ns", "page_faults",
                                       "write_backs", "prefetches", "bytes_in", "bytes_out"}),
                       after);
  for (const model::CounterField& field : model::counterFields)
    if (std::ranges::count(columns, field.name) == 0)
      columns.emplace_back(field.name);
  return columns;
}

Row csvRow(const Grid& grid, std::size_t point, const Row& columns, Figures figures) {
  Row row = axisValues(grid, point, true);
  for (const std::string& column : columns)
    row.push_back(figures[column]);
  return row;
}

/// Where a value lies on the x axis. Words lie side by side.
double placeOf(const SweepAxis& axis, std::size_t choice) {
  return axis.numbers.empty() ? static_cast<double>(choice) : axis.numbers[choice];
}

plot::Axis plotAxisOf(const SweepAxis& axis) {
  std::map<double, std::string> texts;
  plot::Axis result{axis.name};
  for (std::size_t choice = 0; choice < axis.values.size(); ++choice)
    texts[result.ticks.emplace_back(placeOf(axis, choice))] = axis.values[choice];
  const auto [least, most] = std::ranges::minmax(result.ticks);
  result.logarithmic = least > 0 && most >= 4 * least;
  result.tickText = [texts](double tick) { return texts.at(tick); };
  return result;
}

/// "10 ms" for "10.0 ms".
std::string timeTick(double ns) {
  std::string text = timeText(std::llround(ns));
  for (const std::string_view zeros : {".00 ", ".0 "})
    if (const std::size_t at = text.find(zeros); at != std::string::npos)
      text.replace(at, zeros.size(), " ");
  return text;
}

void addPoint(plot::Panel& panel, const std::string& name, plot::Point point) {
  auto series = std::ranges::find(panel.series, name, &plot::Series::name);
  if (series == panel.series.end())
    series = panel.series.insert(series, {name});
  series->points.insert(std::ranges::upper_bound(series->points, point.x, {}, &plot::Point::x),
                        point);
}

bool spansDecades(const plot::Panel& panel) {
  double least = INFINITY;
  double most = 0;
  for (const plot::Series& series : panel.series) {
    for (const plot::Point& point : series.points) {
      least = std::fmin(least, point.y);
      most = std::fmax(most, point.y);
    }
  }
  return least > 0 && most > 30 * least;
}

} // namespace

const KernelTotals* SweepResults::totalsAt(std::size_t point) const {
  if (!succeeded(point))
    return nullptr;
  const RunTotals& totals = results[point]->totals;
  if (kernel.empty())
    return &totals.all;
  const auto named = std::ranges::find(totals.kernels, kernel, &KernelTotals::name);
  return named == totals.kernels.end() ? nullptr : &*named;
}

Nanoseconds SweepResults::timeAt(std::size_t point) const {
  const KernelTotals* totals = totalsAt(point);
  if (totals == nullptr)
    return 0;
  return kernel.empty() ? results[point]->elapsed : totals->simulated;
}

std::string sweepTable(const SweepResults& sweep) {
  Nanoseconds best = UINT64_MAX;
  for (std::size_t point = 0; point < sweep.results.size(); ++point)
    if (sweep.timeAt(point) != 0)
      best = std::min(best, sweep.timeAt(point));

  std::vector<Row> rows{
      joined(axisNames(sweep.grid), {"launches", "kernel time", "stalled", faultsName(sweep.grid),
                                     "bytes moved", "whole run", "energy", "to best"})};
  for (std::size_t point = 0; point < sweep.results.size(); ++point) {
    Row figures{sweep.succeeded(point) ? "0" : "failed"};
    if (const Nanoseconds time = sweep.timeAt(point); time != 0) {
      const KernelTotals& totals = *sweep.totalsAt(point);
      figures = {std::to_string(totals.launches),
                 timeText(totals.simulated),
                 percentText(totals.stalled, totals.simulated),
                 std::to_string(totals.counters.pageFaults),
                 bytesText(totals.counters.bytesIn + totals.counters.bytesOut),
                 timeText(sweep.results[point]->elapsed),
                 energyText(sweep.results[point]->joules),
                 time == best ? "best" : fmt::format("{:.2f}x", ratio(time, best))};
    }
    rows.push_back(joined(axisValues(sweep.grid, point, false), figures));
  }
  return aligned(rows, std::string(rows[0].size(), '>'));
}

std::string pointsCsv(const SweepResults& sweep) {
  const Row columns = columnsAround({}, {"elapsed_ns", "energy_j", "status", "point"});
  std::vector<Row> rows{joined(axisNames(sweep.grid), columns)};
  for (std::size_t point = 0; point < sweep.results.size(); ++point) {
    const std::optional<PointResult>& result = sweep.results[point];
    Figures figures;
    if (const KernelTotals* totals = sweep.totalsAt(point)) {
      figures = figuresOf(*totals);
      figures["elapsed_ns"] = std::to_string(result->elapsed);
      figures["energy_j"] = fmt::format("{:.6g}", result->joules);
    }
    figures["status"] = result ? std::to_string(result->status) : "";
    figures["point"] = "points/" + sweep.folders[point].path().filename().string();
    rows.push_back(csvRow(sweep.grid, point, columns, figures));
  }
  return csvText(rows);
}

std::string kernelsCsv(const SweepResults& sweep) {
  const Row columns = columnsAround({"kernel"}, {});
  std::vector<Row> rows{joined(axisNames(sweep.grid), columns)};
  for (std::size_t point = 0; point < sweep.results.size(); ++point) {
    if (!sweep.succeeded(point))
      continue;
    for (const KernelTotals& kernel : sweep.results[point]->totals.kernels) {
      Figures figures = figuresOf(kernel);
      figures["kernel"] = kernel.name;
      rows.push_back(csvRow(sweep.grid, point, columns, figures));
    }
  }
  return csvText(rows);
}

std::vector<std::string> axesWithoutEffect(const SweepResults& sweep) {
  const auto outcomeAt = [&](std::size_t point) {
    const PointResult& result = *sweep.results[point];
    return std::tuple(figuresOf(result.totals.all), result.elapsed, result.joules);
  };
  std::vector<std::string> names;
  // The last axis changes fastest, so neighbours along an axis lie `stride` points apart.
  std::size_t stride = sweep.results.size();
  for (std::size_t axis = 0; axis < sweep.grid.axes.size(); ++axis) {
    const std::size_t values = sweep.grid.axes[axis].values.size();
    stride /= values;
    bool isAlike = values > 1;
    for (std::size_t point = 0; isAlike && point < sweep.results.size(); ++point)
      if (sweep.grid.points[point].choices[axis] != 0)
        isAlike = sweep.succeeded(point) && sweep.succeeded(point - stride) &&
                  outcomeAt(point) == outcomeAt(point - stride);
    if (isAlike)
      names.push_back(sweep.grid.axes[axis].name);
  }
  return names;
}

std::string sweepPlot(const SweepResults& sweep, const std::string& title) {
  const std::vector<SweepAxis>& axes = sweep.grid.axes;
  const plot::Axis x = plotAxisOf(axes[0]);
  const plot::Axis time{.label = sweep.kernel.empty() ? "simulated time of the whole run"
                                                      : "simulated time",
                        .tickText = timeTick};
  plot::Figure figure{title};
  std::map<std::string, std::size_t> firstPanels;
  for (std::size_t point = 0; point < sweep.results.size(); ++point) {
    const std::vector<std::size_t>& choices = sweep.grid.points[point].choices;
    const auto nameOn = [&](std::size_t i) {
      return i < axes.size() ? axes[i].name + " = " + axes[i].values[choices[i]] : "";
    };
    std::string others = nameOn(2);
    for (std::size_t i = 3; i < axes.size(); ++i)
      others += ", " + nameOn(i);
    const auto [first, isNew] = firstPanels.try_emplace(others, figure.panels.size());
    if (isNew)
      figure.panels.insert(figure.panels.end(),
                           {{others, x, time}, {others, x, {faultsName(sweep.grid)}}});

    const KernelTotals* totals = sweep.totalsAt(point);
    const double place = placeOf(axes[0], choices[0]);
    addPoint(figure.panels[first->second], nameOn(1),
             {place, totals != nullptr ? static_cast<double>(sweep.timeAt(point)) : NAN});
    addPoint(figure.panels[first->second + 1], nameOn(1),
             {place, totals != nullptr ? static_cast<double>(totals->counters.pageFaults) : NAN});
  }
  for (plot::Panel& panel : figure.panels)
    panel.y.logarithmic = spansDecades(panel);
  return plot::toSvg(figure);
}

} // namespace mppasim::tools
