// A point's folder, through which a sweep and the process that runs the point talk. They may be on
// different machines.
#pragma once

#include "tools/mppasim/launch/run_totals.h"
#include "tools/mppasim/sweep/grid.h"

#include <optional>

namespace mppasim::tools {

struct PointResult {
  int status = 0;
  RunTotals totals;        ///< Only launches, times and counters are kept.
  Nanoseconds elapsed = 0; ///< The whole run, with its transfers.
  double joules = 0;
};

struct PointJob {
  std::vector<std::string> command;
  std::filesystem::path directory;
  config::Flags flags;
};

/// Failures throw std::runtime_error.
class PointFolder {
public:
  explicit PointFolder(const std::filesystem::path& path);
  /// Its name is a digest of the request and of the program's file, so a sweep finds the results
  /// of an earlier one just where they still hold.
  PointFolder(const std::filesystem::path& sweepFolder, const PointRequest& request);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// What the program printed.
  [[nodiscard]] std::filesystem::path output() const { return path_ / "output.txt"; }

  /// Makes the folder, and removes any older result.
  void prepare(const PointRequest& request, const config::Flags& flags) const;
  [[nodiscard]] PointJob job() const;

  /// The file appears whole or not at all.
  void store(const PointResult& result) const;
  /// Empty if there is none that can be read, so that the point is run again.
  [[nodiscard]] std::optional<PointResult> result() const;

private:
  std::filesystem::path path_;
};

} // namespace mppasim::tools
