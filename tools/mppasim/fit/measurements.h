// A table of runs that were measured on a board.
#pragma once

#include "tools/mppasim/text/table.h"

#include <filesystem>
#include <string>
#include <vector>

namespace mppasim::tools {

/// A heading that marks the column of measured values.
struct Measure {
  std::string_view unit;
  double nanoseconds = 0; ///< In one unit. 0 for watts.
};

struct Measurements {
  struct Run {
    std::string place; ///< "times.csv:3"
    Row settings;      ///< One for each of `columns`.
    double value = 0;  ///< Positive.
  };

  Row columns; ///< All but the measured one.
  Measure measure;
  std::vector<Run> runs;
};

/// Reads a CSV file, from the line that names a measure on. Throws std::runtime_error.
Measurements readMeasurements(const std::filesystem::path& path);

} // namespace mppasim::tools
