// The compiler, executor, scheduler and observers that all contexts share.
#pragma once

#include "device_sim/exec/executor.h"
#include "runtime/compiler/compiler.h"
#include "runtime/core/scheduler.h"

namespace mppasim::core {

struct Simulator {
  explicit Simulator(const config::Settings& settings);

  const config::Settings& settings;
  compiler::Compiler compiler;
  codegen::CodeCache codeCache;
  exec::Executor executor;
  results::Observers observers;
  Scheduler scheduler;
  std::mutex bookingMutex; ///< Guards the boards' timelines, and where memory is valid.
  std::atomic<std::uint64_t> launchCount = 0;
};

} // namespace mppasim::core
