// Describes the runtime's commands and programs to the trace's recorder.
#pragma once

#include "device_sim/replay/replay.h"
#include "device_sim/trace/record/recorder.h"
#include "runtime/core/event.h"
#include "runtime/core/program.h"

namespace mppasim::core {

/// Thread-safe, since a kernel's children may run while it does.
class Tracer {
public:
  explicit Tracer(const config::Settings& settings) : settings_(settings), recorder_(settings) {}

  [[nodiscard]] trace::Recorder& recorder() { return recorder_; }

  /// The faults with other pages of a launch that is about to run. Without points unless it is the
  /// kernel's first, or much larger than those before. For launches of the host's only.
  results::WhatIf runWhatIf(const ModulePointer& module, const replay::Original& original);
  /// The observer for a launch that is about to run, or null if recording has ended.
  std::unique_ptr<trace::LaunchProfiler> watch(const ModulePointer& module,
                                               std::string_view kernel);
  void launchEnded(const ModulePointer& module, const trace::FinishedLaunch& launch,
                   std::unique_ptr<trace::LaunchProfiler> profiler);
  void commandEnded(const Event& command, cl_int status, std::span<const Ref<Event>> waitList);

private:
  struct KnownQueue {
    std::uint64_t serial = 0;
    trace::TracedQueue traced;
  };

  struct KnownProgram {
    trace::TracedProgram traced;
    std::map<std::string, std::uint64_t> studiedItems; ///< By kernel.
  };

  KnownProgram& programOf(const ModulePointer& module);
  trace::TracedQueue& queueOf(const Queue& queue);

  config::Settings settings_;
  trace::Recorder recorder_;
  std::mutex programsMutex_;
  std::map<std::weak_ptr<const compiler::Module>, KnownProgram, std::owner_less<>> programs_;
  /// By address, which a new queue may take over. Only the scheduler's thread uses it.
  std::map<const Queue*, KnownQueue> queues_;
};

} // namespace mppasim::core
