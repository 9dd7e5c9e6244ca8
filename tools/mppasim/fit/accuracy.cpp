#include "tools/mppasim/fit/accuracy.h"

#include "tools/mppasim/plot/line_plot.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mppasim::tools {
namespace {

std::vector<double> measuredIn(const Measurements& table) {
  std::vector<double> values(table.runs.size());
  std::ranges::transform(table.runs, values.begin(), &Measurements::Run::value);
  return values;
}

std::string errorsText(std::span<const double> measured, std::span<const double> guessed) {
  double sum = 0;
  double worst = 0;
  for (std::size_t i = 0; i < measured.size(); ++i) {
    const double percent = 100 * std::abs(guessed[i] / measured[i] - 1);
    sum += percent;
    worst = std::max(worst, percent);
  }
  return fmt::format("off by {:.1f}% on average and {:.1f}% at worst",
                     sum / static_cast<double>(measured.size()), worst);
}

/// The pairs that are in the same order, less those that aren't, as a part of all pairs.
double kendallsTau(std::span<const double> a, std::span<const double> b) {
  double balance = 0;
  double pairs = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j, ++pairs)
      if (const double product = (a[i] - a[j]) * (b[i] - b[j]); product != 0)
        balance += product > 0 ? 1 : -1;
  }
  return balance / pairs;
}

} // namespace

std::vector<Row> comparisonRows(const Measurements& table, std::span<const double> simulated) {
  std::vector<Row> rows{table.columns};
  rows[0].insert(rows[0].end(), {std::string(table.measure.unit), "simulated", "error %"});
  for (std::size_t i = 0; i < simulated.size(); ++i) {
    const Measurements::Run& run = table.runs[i];
    Row& row = rows.emplace_back(run.settings);
    row.insert(row.end(), {fmt::format("{}", run.value), fmt::format("{:.6g}", simulated[i]),
                           fmt::format("{:.1f}", 100 * (simulated[i] / run.value - 1))});
  }
  return rows;
}

std::string accuracyText(const Measurements& table, std::span<const double> simulated) {
  const std::vector<double> measured = measuredIn(table);
  const std::size_t count = measured.size();
  std::string text = fmt::format("On {}, the simulation is {}.\n", counted(count, "run", "runs"),
                                 errorsText(measured, simulated));
  if (count == 1)
    return text;
  std::vector<double> sorted = measured;
  std::ranges::sort(sorted);
  const std::vector<double> medians(count, (sorted[(count - 1) / 2] + sorted[count / 2]) / 2);
  return text + fmt::format("Always guessing the median is {}.\nKendall's tau is {:.2f}.\n",
                            errorsText(measured, medians), kendallsTau(measured, simulated));
}

std::string accuracyPlot(const Measurements& table, std::span<const double> simulated,
                         const std::string& title) {
  const std::vector<double> measured = measuredIn(table);
  const auto [least, most] = std::ranges::minmax(measured);
  plot::Series runs{.name = "runs", .isJoined = false};
  for (std::size_t i = 0; i < measured.size(); ++i)
    runs.points.push_back({measured[i], simulated[i]});
  const auto axis = [&](std::string_view what) {
    return plot::Axis{.label = fmt::format("{}, {}", what, table.measure.unit),
                      .logarithmic = true};
  };
  const plot::Series exact{"no error", {{least, least}, {most, most}}};
  return plot::toSvg({title, {{"", axis("measured"), axis("simulated"), {runs, exact}}}, 1});
}

} // namespace mppasim::tools
