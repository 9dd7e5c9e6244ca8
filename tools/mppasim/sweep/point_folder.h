// A point's folder, through which a sweep and the process that runs the point talk. They may be on
// different machines.
#pragma once

#include "tools/mppasim/launch/run_totals.h"
#include "tools/mppasim/sweep/grid.h"

#include <optional>

namespace mppasim::tools {

/// Stands for a counter that is newer than the stored result.
constexpr std::uint64_t unknownFigure = UINT64_MAX;

/// Calls `visit(key, figure)` for each number that a sweep keeps of some launches.
void visitFigures(auto& totals, auto visit) {
  visit("launches", totals.launches);
  visit("simulated_ns", totals.simulated);
  visit("stalled_ns", totals.stalled);
  for (const model::CounterField& field : model::counterFields)
    visit(field.name, totals.counters.*field.member);
}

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

/// Sets the threads of the programs that this process starts, unless MPPASIM_THREADS does.
void setDefaultThreads(unsigned threads);

/// Failures throw std::runtime_error.
class PointFolder {
public:
  explicit PointFolder(const std::filesystem::path& path);
  /// Its name is a digest of the request and of the program's file, so a sweep finds the results
  /// of an earlier one just where they still hold.
  PointFolder(const std::filesystem::path& sweepFolder, const PointRequest& request,
              const config::Flags& flags);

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
