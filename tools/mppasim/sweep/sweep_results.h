// A sweep's results as a table, as CSV and as a plot.
#pragma once

#include "tools/mppasim/sweep/point_folder.h"

namespace mppasim::tools {

struct SweepResults {
  Grid grid;
  /// These have an element for each point of the grid.
  std::vector<PointFolder> folders;
  std::vector<std::optional<PointResult>> results;
  /// Only this kernel counts; empty for all.
  std::string kernel;

  [[nodiscard]] bool succeeded(std::size_t point) const {
    return results[point] && results[point]->status == 0;
  }
  /// Null unless the point succeeded, and launched `kernel` if there is one.
  [[nodiscard]] const KernelTotals* totalsAt(std::size_t point) const;
  /// What points are compared by: the time of `kernel`, or else of the whole run. 0 if unknown.
  [[nodiscard]] Nanoseconds timeAt(std::size_t point) const;
};

std::string sweepTable(const SweepResults& sweep);
/// A row for each point.
std::string pointsCsv(const SweepResults& sweep);
/// A row for each kernel at each point.
std::string kernelsCsv(const SweepResults& sweep);
/// The names of those along which no figure changes.
std::vector<std::string> axesWithoutEffect(const SweepResults& sweep);
/// Time and faults over the first axis, with a line for each value of the second, and a row of
/// panels for each combination of the others.
std::string sweepPlot(const SweepResults& sweep, const std::string& title);

} // namespace mppasim::tools
