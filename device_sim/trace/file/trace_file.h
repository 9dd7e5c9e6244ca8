// Reads a trace. Totals are loaded at once; launches, commands and faults are streamed.
#pragma once

#include "device_sim/model/code_profile.h"
#include "device_sim/results/run_log.h"
#include "device_sim/results/what_if.h"
#include "device_sim/trace/file/costs.h"
#include "device_sim/trace/file/database.h"

#include <functional>
#include <map>
#include <span>
#include <vector>

namespace mppasim::trace {

struct Run {
  std::string writer;
  std::int64_t modelVersion = 1;
  std::string command;
  config::Device device;
  std::uint64_t faultBudget = 0;
  bool hasEnded = false;
  std::optional<int> exitStatus; ///< Empty unless the launcher saw the end.
  int signal = 0;
  std::uint64_t lostLaunches = 0;
  std::uint64_t pooledLaunches = 0; ///< Their details are only known as sums for their kernel.
  std::uint64_t processes = 0;
  std::string onlyKernels; ///< Empty if all were traced.

  /// Whether the trace has all the launches of a program that succeeded.
  [[nodiscard]] bool isWhole() const {
    return hasEnded && signal == 0 && exitStatus.value_or(0) == 0 && lostLaunches == 0;
  }
};

class Source {
public:
  Source(std::string name, std::string_view text);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// In a trace of several programs, it tells their "program.cl" apart.
  [[nodiscard]] const std::string& shownName() const { return shownName_; }
  void showAs(std::string name) { shownName_ = std::move(name); }
  /// Without their line ends. None if the trace doesn't hold the text.
  [[nodiscard]] std::span<const std::string> lines() const { return lines_; }
  /// Lines count from 1. One that doesn't exist is empty.
  [[nodiscard]] std::string_view line(unsigned number) const;

private:
  std::string name_;
  std::string shownName_ = name_;
  std::vector<std::string> lines_;
};

struct SourceLocation {
  Id source = 0;
  unsigned line = 0;

  auto operator<=>(const SourceLocation&) const = default;
};

/// Costs summed over a kernel's launches.
struct TotalCost {
  LineCost cost;
  /// Each launch's stalled time is divided among its lines by their stall cycles.
  double stalledNs = 0;

  TotalCost& operator+=(const TotalCost& other) {
    cost += other.cost;
    stalledNs += other.stalledNs;
    return *this;
  }
};

struct Buffer : TotalCost {
  std::string name;
  Bytes size = 0;
};

struct Line : TotalCost {
  SourceLocation place;
  std::map<Id, TotalCost> buffers; ///< By `Kernel::buffers`' keys.
  TotalCost copyWaits;
  double computeNs = 0; ///< Its part of `Kernel::compute`.
};

/// A kernel's schedules, and how often they ran.
struct Code : model::CodeProfile {
  std::vector<Id> sources;         ///< For each file.
  std::vector<std::uint64_t> runs; ///< For each block.

  [[nodiscard]] SourceLocation locate(model::CodePlace place) const {
    return {sources[place.file], place.line};
  }
};

/// What experiments on one of a kernel's launches say of those that are like it.
struct Experiments : results::WhatIf {
  // The sums of those launches.
  Nanoseconds timeCovered = 0;
  std::uint64_t faultsCovered = 0;

  /// What those launches would save.
  [[nodiscard]] Nanoseconds timeSaved(const Outcome& outcome) const;
  /// The same for a setting such as "local.banks=0". It is 0 if that wasn't tried.
  [[nodiscard]] Nanoseconds timeSaved(std::string_view setting) const;
};

struct Kernel {
  Id id = 0;
  std::string name;
  std::string shownName; ///< With its program's tag if another kernel has the same name.
  results::ProgramName program;
  SourceLocation place;
  config::Device device;
  std::uint64_t launches = 0;
  Nanoseconds time = 0;
  Nanoseconds stalled = 0;
  Nanoseconds compute = 0;        ///< For how long the PEs that had work computed, on average.
  Nanoseconds ddrWait = 0;        ///< The part of `stalled` that came after the last unit was done.
  Nanoseconds localWait = 0;      ///< Another part: for local memory, as far as that is known.
  std::uint64_t unitLaunches = 0; ///< The units that a launch used, summed over all.
  Cycles computeCycles = 0;       ///< Summed over all PEs.
  unsigned registersNeeded = 0;
  unsigned pesInGroup = 1; ///< One of them starts a copy and waits for it, and holds up all.
  model::Counters counters;
  std::uint64_t faultsKept = 0; ///< Individually.
  LineCost cost;                ///< Of all lines.
  Cycles copyStalls = 0;   ///< The part of its stall cycles that starts copies or waits for them.
  std::vector<Line> lines; ///< The longest stalled first.
  std::map<Id, Buffer> buffers;
  Code code; ///< Empty in an older trace.
  Experiments experiments;

  /// What one PE's cycle adds to `compute`.
  [[nodiscard]] double nsPerCycle() const;
};

struct PeTotal {
  unsigned unit = 0;
  unsigned pe = 0;
  PeCost cost;
};

struct UnitTotal {
  unsigned unit = 0;
  Cycles cycles = 0;
  Cycles computing = 0;
};

struct Launch {
  results::LaunchRecord record;
  std::optional<LineCost> cost; ///< Of all lines; empty for a pooled launch.
};

struct MemoryUse {
  std::uint64_t allocation = 0;
  Bytes origin = 0;
  Bytes size = 0;
  bool writes = false;
};

struct Command {
  Id id = 0;
  Id queue = 0;
  bool isInOrder = true; ///< Its queue is.
  std::string type;
  Nanoseconds queued = 0;
  model::Interval interval;
  std::optional<model::Direction>
      link;      ///< If its own bytes, not a migration's, cross the host link.
  Id kernel = 0; ///< Of a launch.
  unsigned unitsOffered = 0;
  unsigned unitsUsed = 0;
  std::vector<Id> waitsFor;
  std::vector<MemoryUse> uses;
};

/// Every function may throw TraceError.
class TraceFile {
public:
  template <typename Row>
  using Visitor = std::function<void(const Row&)>;

  explicit TraceFile(const std::filesystem::path& path);

  [[nodiscard]] const Run& run() const { return run_; }
  /// The longest first.
  [[nodiscard]] std::span<const Kernel> kernels() const { return kernels_; }
  [[nodiscard]] const Kernel& kernel(Id id) const;
  /// False if any kernel is from a version that recorded no `Code`.
  [[nodiscard]] bool hasCode() const;
  [[nodiscard]] const std::map<Id, Source>& sources() const { return sources_; }
  [[nodiscard]] const Source& source(Id id) const;
  [[nodiscard]] std::vector<results::Finding> findings() const;
  /// Processes count as having run one after the other.
  [[nodiscard]] model::Activity activity() const;
  /// What a reader must know about how complete the trace is, in whole sentences.
  [[nodiscard]] std::vector<std::string> caveats() const;

  /// Boards are summed.
  [[nodiscard]] std::vector<PeTotal> pes(const Kernel& kernel) const;
  [[nodiscard]] std::vector<UnitTotal> units(const Kernel& kernel) const;

  /// These two go process by process, in the order of enqueueing.
  void forEachLaunch(const Visitor<Launch>& visit) const;
  void forEachCommand(const Visitor<Command>& visit) const;

  /// For queries of one's own.
  [[nodiscard]] const Database& database() const { return database_; }

private:
  void loadRun();
  void loadKernels();
  void nameKernels();
  void loadCode();
  void loadLines();
  void loadExperiments(Kernel& kernel) const;
  Kernel& kernelToLoad(Id id);
  [[noreturn]] void missing(std::string_view what, Id id) const;

  Database database_;
  Run run_;
  std::map<Id, config::Device> devices_;
  std::map<Id, Source> sources_;
  std::vector<Kernel> kernels_;
  std::map<Id, std::size_t> kernelPlaces_;
};

} // namespace mppasim::trace
