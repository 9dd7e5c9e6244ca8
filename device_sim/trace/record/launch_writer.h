// Turns a profiled launch into rows of the trace.
#pragma once

#include "device_sim/results/what_if.h"
#include "device_sim/trace/file/trace_file.h"
#include "device_sim/trace/record/launch_profiler.h"

namespace mppasim::trace {

/// A built program, and the rows that it has in the trace so far.
struct TracedProgram {
  template <typename Value>
  using ByName = std::map<std::string, Value, std::less<>>;

  struct Buffer {
    Id id = 0;
    Bytes size = 0;
  };
  struct Kernel {
    Id id = 0;
    std::optional<std::uint64_t> faultsLeft; ///< Of its budget, when this process last looked.
    std::map<std::uint64_t, Id> firstFaults; ///< By the digest of a launch's faults.
    ByName<Buffer> buffers;
    model::CodeProfile code;
    std::uint64_t whatIfItems = 0; ///< The size of the launch that its experiments were made on.
  };

  results::ProgramName name;
  ByName<std::string> texts;
  ByName<Id> sources;
  ByName<Kernel> kernels;
};

/// A launch that has run and has its place on the timeline.
struct FinishedLaunch {
  const results::LaunchRecord& record;
  const model::LaunchCost& cost;
  std::span<const model::UnitBooking> bookings; ///< One for each of `cost.units`.
  unsigned unitsOffered = 0;
  std::uint64_t number = 0; ///< From 1, within the process.
  std::uint64_t parent = 0; ///< The number of the launch that enqueued it, if any.
  results::WhatIf whatIf;   ///< If it has any experiments, they replace the kernel's.
};

struct LaunchOwner {
  Id device = 0;
  Id process = 0;
};

void addMemoryUse(const Database& database, Id command, const MemoryUse& use);

/// Call it inside a transaction.
void writeLaunch(const Database& database, const LaunchOwner& owner, TracedProgram& program,
                 const FinishedLaunch& launch, LaunchProfiler& profiler);

} // namespace mppasim::trace
