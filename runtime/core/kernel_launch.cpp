#include "runtime/core/kernel_launch.h"

#include "runtime/compiler/embedded_sources.h"
#include "runtime/core/booking.h"
#include "runtime/core/checks.h"
#include "runtime/core/error.h"
#include "runtime/core/kernel.h"
#include "runtime/core/platform.h"
#include "runtime/core/simulator.h"
#include "runtime/core/svm.h"
#include "runtime/core/tracer.h"

#include <cstdio>

namespace mppasim::core {
namespace {

using compiler::KernelInfo;

std::string describeLargest(const compiler::Variable& variable, std::string_view noun) {
  if (variable.size == 0)
    return "";
  return fmt::format("; its largest {} is '{}' ({} bytes{})", noun, variable.name, variable.size,
                     variable.line == 0 ? "" : fmt::format(", line {}", variable.line));
}

compiler::Variable largestOf(const compiler::Footprint& footprint) {
  return footprint.variables.empty() ? compiler::Variable{} : footprint.variables.front();
}

void requireStackFits(const KernelInfo& info, const compiler::Module& module) {
  const Bytes needed = info.stack.size + chip().stackFrame;
  if (needed <= chip().stackSize)
    return;
  const compiler::Variable largest = largestOf(info.stack);
  const std::string message =
      fmt::format("kernel '{}' needs {} bytes of stack, but a PE of {} has {}{}", info.name, needed,
                  chip().name, chip().stackSize, describeLargest(largest, "variable"));
  results::Finding finding{
      .kind = results::FindingKind::StackOverflow, .kernel = info.name, .message = message};
  finding.setSource(compiler::declarationOf(largest, module));
  // The log prints findings, so a Refusal would say it twice.
  reportFinding(finding);
  throw Error(CL_OUT_OF_RESOURCES, "{}", message);
}

void requireLocalMemoryFits(const KernelInfo& info, std::span<const abi::Argument> arguments) {
  const Bytes needed = localMemoryUse(info, arguments);
  if (needed <= chip().localMemory)
    return;
  compiler::Variable largest = largestOf(info.local);
  std::string_view noun = "variable";
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto* local = std::get_if<abi::LocalArgument>(&arguments[i]);
    if (local != nullptr && local->size > largest.size) {
      largest = {info.parameters[i].name, local->size};
      noun = "argument";
    }
  }
  throw Refusal(CL_OUT_OF_RESOURCES,
                "kernel '{}' needs {} bytes of local memory, but a compute unit of {} has {}{}",
                info.name, needed, chip().name, chip().localMemory, describeLargest(largest, noun));
}

replay::KernelFacts factsForTuning(const KernelInfo& info) {
  replay::KernelFacts facts{.localMemory = info.local.size};
  for (const compiler::Parameter& parameter : info.parameters)
    facts.parameterNames.push_back(parameter.name);
  if (info.requiredGroupSize)
    facts.obstacle = "it has reqd_work_group_size";
  else if (info.callsRuntime)
    facts.obstacle = "it enqueues others";
  return facts;
}

} // namespace

KernelLaunch::KernelLaunch(Context& context, Device& device, std::shared_ptr<const Build> build,
                           const KernelInfo& info, abi::Launch launch)
    : context_(&context), device_(&device), build_(std::move(build)), info_(&info),
      launch_(std::move(launch)) {
  launch_.checker = checker();
  requireStackFits(info, *build_->module);
  requireLocalMemoryFits(info, launch_.arguments);
}

void KernelLaunch::chooseEngine() {
  const Simulator::ExitGuard guard;
  try {
    exec::EngineChoice choice =
        Simulator::instance().executor.chooseEngine(*build_->code, info_->name);
    launch_.engine = choice.engine;
    fallbackReason_ = std::move(choice.fallbackReason);
  } catch (const exec::LaunchError& error) {
    throw Refusal(CL_INVALID_OPERATION, "{}", error.what());
  }
}

std::uint64_t LaunchSlot::nextNumber() {
  static std::atomic<std::uint64_t> latest = 0;
  return ++latest;
}

LaunchOutcome KernelLaunch::run(const LaunchSlot& slot) {
  const Simulator::ExitGuard guard;
  Simulator& simulator = Simulator::instance();
  const std::shared_ptr<const SvmTable::Snapshot> svm = context_->svm().snapshot();
  launch_.sharedMemory = svm ? std::span(svm->buffers) : std::span<const abi::ReachableBuffer>();
  launch_.computeUnits = static_cast<unsigned>(slot.units.size());
  results::WhatIf whatIf = slot.depth == 0 ? experiment() : results::WhatIf();
  std::unique_ptr<trace::LaunchProfiler> profiler;
  if (simulator.tracer)
    profiler = simulator.tracer->watch(build_->module, info_->name);
  if (profiler)
    launch_.probes.push_back(profiler.get());
  results::LaunchResult result = simulator.executor.run(*build_->code, info_->name, launch_);

  std::vector<model::UnitBooking> bookings;
  model::LaunchTiming timing =
      device_->timeline().launch(slot.ready, result.cost, slot.units,
                                 launch_.runtime != nullptr || profiler ? &bookings : nullptr);
  bookHostTraffic(result.hostTraffic, slot.sequence, timing);

  if (!result.printed.empty()) {
    std::fwrite(result.printed.data(), 1, result.printed.size(), stdout);
    std::fflush(stdout);
  }
  const results::LaunchRecord record{
      .sequence = slot.sequence,
      .kernel = info_->name,
      .board = device_->board(),
      .range = launch_.range,
      .engine = launch_.engine,
      .fallbackReason = fallbackReason_,
      .counters = result.cost.counters,
      .unitsUsed = static_cast<unsigned>(result.cost.units.size()),
      .timing = timing,
      .peCycles = model::busyPeCycles(chip(), launch_.range, result.cost),
  };
  simulator.log.record(record);
  if (profiler)
    simulator.tracer->launchEnded(build_->module,
                                  {record, result.cost, bookings, launch_.computeUnits, slot.number,
                                   slot.parent, std::move(whatIf)},
                                  std::move(profiler));
  for (const results::Finding& finding : result.findings)
    reportFinding(finding);
  require(result.completed, CL_OUT_OF_RESOURCES, "kernel '{}' was stopped before its end",
          info_->name);

  return {timing.interval, std::move(result.cost), std::move(bookings)};
}

/// Replays the launch on copies of its memory, if the tuner or the tracer wants that.
results::WhatIf KernelLaunch::experiment() const {
  Simulator& simulator = Simulator::instance();
  if (!simulator.tuner && !simulator.tracer)
    return {};
  const replay::Original original{*build_->code, info_->name, launch_, simulator.codeCache};
  if (simulator.tuner)
    simulator.tuner->consider(original, factsForTuning(*info_));
  return simulator.tracer ? simulator.tracer->runWhatIf(build_->module, original)
                          : results::WhatIf();
}

/// It crosses while the units work, so it only shows where the link is slower than they are.
void KernelLaunch::bookHostTraffic(const results::HostTraffic& traffic, std::uint64_t sequence,
                                   model::LaunchTiming& timing) const {
  const Booking booking{timing.interval.start + chip().latencies.launch, sequence};
  for (const auto& [route, bytes] :
       {std::pair(Route::ToBoard, traffic.toDevice), std::pair(Route::ToHost, traffic.toHost)}) {
    if (bytes == 0)
      continue;
    const Nanoseconds end =
        std::max(timing.interval.end, booking.transfer(device_->board(), route, bytes).end);
    timing.stalled += end - timing.interval.end;
    timing.interval.end = end;
  }
}

} // namespace mppasim::core
