// The compiler, executor, scheduler and log that all contexts share, and their fate at exit and
// fork.
#pragma once

#include "device_sim/exec/executor.h"
#include "device_sim/replay/tuner.h"
#include "device_sim/results/run_log.h"
#include "runtime/compiler/compiler.h"
#include "runtime/core/scheduler.h"

namespace mppasim::core {

class Tracer;

class Simulator {
public:
  /// Made with the first context. It is never destroyed, since threads may outlive `main`.
  static Simulator& instance();

  /// True in a child that was forked after the first context was made. It has copies of the
  /// runtime's locks and none of its threads, so it must touch nothing.
  static bool isForkedCopy();

  /// A stretch of work inside LLVM, whose static objects `exit` destroys: `exit` waits for it to
  /// end. Once the process is exiting, the constructor throws.
  class ExitGuard {
  public:
    ExitGuard();
    ~ExitGuard();
    ExitGuard(const ExitGuard&) = delete;
    ExitGuard& operator=(const ExitGuard&) = delete;
  };

  compiler::Compiler compiler;
  codegen::CodeCache codeCache;
  exec::Executor executor;
  std::unique_ptr<Tracer> tracer;       ///< Null unless the run is traced.
  std::unique_ptr<replay::Tuner> tuner; ///< Null unless it is tuned.
  results::RunLog log;
  Scheduler scheduler;

private:
  explicit Simulator(const config::Settings& settings);
};

inline Scheduler& scheduler() { return Simulator::instance().scheduler; }

} // namespace mppasim::core
