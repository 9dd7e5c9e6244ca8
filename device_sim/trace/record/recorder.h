// Writes one process's part of a trace.
#pragma once

#include "device_sim/trace/file/trace_file.h"
#include "device_sim/trace/record/launch_writer.h"

namespace mppasim::trace {

/// In the launcher's folder, this tells it that a process had to stop recording.
constexpr const char* traceFailedName = "trace-failed";

struct TracedQueue {
  unsigned board = 0;
  bool isInOrder = true;
  Id id = 0;
  Id latestBarrier = 0; ///< In order, every command is one.
};

struct CommandRecord {
  std::uint64_t sequence = 0;
  std::string_view type;
  bool isBarrier = false;
  int status = 0;
  Nanoseconds queued = 0;
  model::Interval interval;
  std::vector<std::uint64_t> waitsFor; ///< By their sequence numbers.
  std::vector<MemoryUse> uses;         ///< Unless it is a launch, whose uses are observed.
};

/// A command is committed before the program can learn that it has ended, so a crash loses none.
/// A failure to write is reported and ends the recording, but never disturbs the program.
/// Thread-safe.
class Recorder final : public results::RunListener {
public:
  explicit Recorder(const config::Settings& settings);

  /// The observer for a launch that is about to run, or null if recording has ended.
  std::unique_ptr<LaunchProfiler> watch(const TracedProgram& program, std::string_view kernel);
  void record(TracedProgram& program, const FinishedLaunch& launch,
              std::unique_ptr<LaunchProfiler> profiler);
  void record(TracedQueue& queue, const CommandRecord& command);
  void record(const results::TransferRecord& transfer) override;
  void record(const results::Finding& finding) override;

  /// Closes the file, as the process exits.
  void finish();

private:
  void open();
  /// Gives `action` the database, unless recording has ended. A failure ends it.
  void attempt(auto action);
  /// A launch shares the transaction of its command.
  void begin(const Database& database);
  void commit(const Database& database);

  config::Settings settings_;
  std::mutex mutex_;
  std::optional<Database> database_;
  std::unique_ptr<LaunchProfiler> spareProfiler_;
  std::uint64_t faultBudget_ = 0;
  Id device_ = 0;
  Id process_ = 0;
  bool isWriting_ = false;
  bool hasStopped_ = false;
  std::vector<results::TransferRecord> transfers_; ///< Of the command that is running.
};

} // namespace mppasim::trace
