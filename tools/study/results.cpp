#include "tools/study/results.h"

#include "tools/mppasim/plot/line_plot.h"
#include "tools/mppasim/text/table.h"

#include <fmt/format.h>

namespace mppasim::study {
namespace {

using tools::Row;

std::string titleOf(const Comparison& comparison) {
  return fmt::format("{}, {} kernels", comparison.experiment->app, comparison.kernels);
}

/// As the apps' options take it.
std::string sizeText(double size) {
  if (size >= 1 << 20)
    return fmt::format("{}M", size / (1 << 20));
  return size >= 1 << 10 ? fmt::format("{}k", size / (1 << 10)) : fmt::format("{}", size);
}

std::string tableOf(const Comparison& comparison) {
  const Experiment& experiment = *comparison.experiment;
  std::vector<Row> rows{{experiment.sizeLabel}};
  for (const Version& version : experiment.versions)
    rows.front().push_back(version.name);
  for (std::size_t i = 0; i < experiment.sizes.size(); ++i) {
    Row& row = rows.emplace_back(Row{sizeText(experiment.sizes[i])});
    const double baseline = comparison.times[i].front().total();
    for (const Times& times : comparison.times[i])
      row.push_back(row.size() == 1
                        ? fmt::format("{:.3f}", baseline)
                        : fmt::format("{:.3f} ({:.2f}x)", times.total(), times.total() / baseline));
  }
  return tools::aligned(rows, std::string(rows.front().size(), '>'));
}

plot::Panel panelOf(const Comparison& comparison) {
  const Experiment& experiment = *comparison.experiment;
  plot::Panel panel{.title = titleOf(comparison),
                    .x = {experiment.sizeLabel,
                          true,
                          sizeText,
                          {experiment.sizes.begin(), experiment.sizes.end()}},
                    .y = {"simulated ms", true}};
  for (std::size_t version = 0; version < experiment.versions.size(); ++version) {
    plot::Series& series = panel.series.emplace_back("OpenCL " + experiment.versions[version].name);
    for (std::size_t i = 0; i < experiment.sizes.size(); ++i)
      series.points.push_back({panel.x.ticks[i], comparison.times[i][version].total()});
  }
  return panel;
}

} // namespace

std::string tablesOf(std::span<const Comparison> comparisons) {
  std::string text;
  for (const Comparison& comparison : comparisons)
    text += fmt::format("{}: simulated ms, with transfers\n{}\n", titleOf(comparison),
                        tableOf(comparison));
  return text;
}

std::string csvOf(std::span<const Comparison> comparisons) {
  std::vector<Row> rows{{"app", "kernels", "size", "unit", "version", "kernel_ms", "transfer_ms"}};
  for (const auto& [experiment, kernels, times] : comparisons)
    for (std::size_t i = 0; i < experiment->sizes.size(); ++i)
      for (std::size_t version = 0; version < experiment->versions.size(); ++version)
        rows.push_back({experiment->app, kernels, std::to_string(experiment->sizes[i]),
                        experiment->sizeLabel, experiment->versions[version].name,
                        fmt::format("{:.3f}", times[i][version].kernels),
                        fmt::format("{:.3f}", times[i][version].transfers)});
  return tools::csvText(rows);
}

std::string plotOf(std::span<const Comparison> comparisons, const std::string& device) {
  plot::Figure figure{.title = "OpenCL 1.2 and 2.0 on " + device + ", with transfers"};
  for (const Comparison& comparison : comparisons)
    figure.panels.push_back(panelOf(comparison));
  return plot::toSvg(figure);
}

} // namespace mppasim::study
