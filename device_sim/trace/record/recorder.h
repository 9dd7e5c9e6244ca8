// The observer that writes one process's part of a trace.
#pragma once

#include "device_sim/codegen/code_cache.h"
#include "device_sim/replay/snapshot.h"
#include "device_sim/results/run_log.h"
#include "device_sim/trace/file/trace_file.h"
#include "device_sim/trace/record/launch_writer.h"

namespace mppasim::trace {

/// A command is committed before the program can learn that it has ended, so a crash loses none.
/// A failure to write is reported and ends the recording, but never disturbs the program.
/// Thread-safe, since a kernel's children may run while it does.
class Recorder final : public results::Observer {
public:
  Recorder(config::Settings settings, codegen::CodeCache cache, results::RunLog& log)
      : settings_(std::move(settings)), cache_(std::move(cache)), log_(log) {}

  void launchStarting(const results::StartingLaunch& launch) override;
  void launchPerformed(const results::StartingLaunch& launch,
                       const results::LaunchResult& result) override;
  void launchEnded(const results::EndedLaunch& ended) override;
  void transferred(const results::TransferRecord& transfer) override;
  void commandEnded(const results::EndedCommand& command) override;
  void found(const results::Finding& finding, bool isRepeat) override;
  void finish() override;

private:
  struct Queue {
    Id id = 0;
    Id latestBarrier = 0; ///< In order, every command is one.
  };

  struct RunningLaunch {
    std::uint64_t command = 0;
    std::unique_ptr<LaunchProfiler> profiler;
    std::optional<replay::Snapshot> snapshot; ///< If it is to run again.
    results::WhatIf whatIf;
  };

  TracedProgram& programOf(const results::StartingLaunch& launch);

  void open();
  /// Gives `action` the database, unless recording has ended. A failure ends it.
  void attempt(auto action);
  /// A launch shares the transaction of its command.
  void begin(const Database& database);
  void commit(const Database& database);

  config::Settings settings_;
  codegen::CodeCache cache_;
  results::RunLog& log_;

  std::mutex mutex_;
  std::optional<Database> database_;
  std::uint64_t faultBudget_ = 0;
  Id device_ = 0;
  Id process_ = 0;
  bool isWriting_ = false;
  bool hasStopped_ = false;
  std::uint64_t uncommittedLaunches_ = 0;
  std::map<std::weak_ptr<const std::string>, TracedProgram, std::owner_less<>> programs_;
  std::map<std::uint64_t, Queue> queues_;
  std::unique_ptr<LaunchProfiler> spareProfiler_;

  // Of the commands that are running.
  std::map<std::uint64_t, RunningLaunch> launches_;                         ///< By number.
  std::map<std::uint64_t, std::vector<results::TransferRecord>> transfers_; ///< By command.
};

} // namespace mppasim::trace
