// How far simulated values are from measured ones.
#pragma once

#include "tools/mppasim/fit/measurements.h"

#include <span>

namespace mppasim::tools {

/// The table with two more columns, the simulated value and its error. `simulated` has a value for
/// each run, here and below.
std::vector<Row> comparisonRows(const Measurements& table, std::span<const double> simulated);

/// The mean and worst errors and Kendall's tau, beside the errors of always guessing the median.
std::string accuracyText(const Measurements& table, std::span<const double> simulated);

/// Simulated against measured, as SVG.
std::string accuracyPlot(const Measurements& table, std::span<const double> simulated,
                         const std::string& title);

} // namespace mppasim::tools
