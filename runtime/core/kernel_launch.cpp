#include "runtime/core/kernel_launch.h"

#include "device_sim/model/group_shapes.h"
#include "device_sim/support/hash.h"
#include "runtime/compiler/embedded_sources.h"
#include "runtime/core/error.h"
#include "runtime/core/kernel.h"
#include "runtime/core/platform.h"
#include "runtime/core/process.h"
#include "runtime/core/simulator.h"
#include "runtime/core/svm.h"

#include <cstdio>

namespace mppasim::core {
namespace {

using compiler::KernelInfo;
using TroubleKind = results::Trouble::Kind;

std::string describeLargest(const compiler::Variable& variable, std::string_view noun) {
  if (variable.size == 0)
    return "";
  return fmt::format("; its largest {} is '{}' ({} bytes{})", noun, variable.name, variable.size,
                     variable.line == 0 ? "" : fmt::format(", line {}", variable.line));
}

compiler::Variable largestOf(const compiler::Footprint& footprint) {
  return footprint.variables.empty() ? compiler::Variable{} : footprint.variables.front();
}

void requireStackFits(const Context& context, const KernelInfo& info,
                      const compiler::Module& module) {
  const config::Device& chip = context.chip();
  const Bytes needed = info.stack.size + chip.stackFrame;
  const Bytes onChip = context.platform().settings().chip().stackSize;
  if (needed <= onChip)
    return;
  const compiler::Variable largest = largestOf(info.stack);
  context.platform().troubles().add(
      {TroubleKind::Stack, largest.name, info.name, needed, onChip, largest.line});
  if (needed <= chip.stackSize)
    return;
  const std::string message =
      fmt::format("kernel '{}' needs {} bytes of stack, but a PE of {} has {}{}", info.name, needed,
                  chip.name, chip.stackSize, describeLargest(largest, "variable"));
  results::Finding finding{
      .kind = results::FindingKind::StackOverflow, .kernel = info.name, .message = message};
  finding.setSource(compiler::declarationOf(largest, module));
  finding.program = hashOf(*module.bitcode);
  // The log prints findings, so a Refusal would say it twice.
  context.observers().reportOnHost(finding);
  throw AlreadyNoted<Error>(CL_OUT_OF_RESOURCES, "{}", message);
}

void requireLocalMemoryFits(const Device& device, const KernelInfo& info,
                            std::span<const abi::Argument> arguments) {
  const config::Device& chip = device.chip();
  const Bytes needed = localMemoryUse(info, arguments);
  if (needed <= chip.localMemory)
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
  device.platform().troubles().add(
      {TroubleKind::LocalMemory, largest.name, info.name, needed, chip.localMemory, largest.line});
  throw AlreadyNoted<Refusal>(
      CL_OUT_OF_RESOURCES,
      "kernel '{}' needs {} bytes of local memory, but a compute unit of {} has {}{}", info.name,
      needed, chip.name, chip.localMemory, describeLargest(largest, noun));
}

} // namespace

void noteLargeGroups(const Device& device, const model::NdRange& range, const std::string& kernel,
                     unsigned line) {
  const unsigned onChip = device.platform().settings().chip().maxWorkGroupSize;
  if (const std::uint64_t items = model::volume(range.local); items > onChip)
    device.platform().troubles().add({TroubleKind::GroupSize,
                                      model::extentText(range.local, range.dimensions), kernel,
                                      items, onChip, line});
}

KernelLaunch::KernelLaunch(Context& context, Device& device, std::shared_ptr<const Build> build,
                           const KernelInfo& info, abi::Launch launch)
    : context_(&context), device_(&device), build_(std::move(build)), info_(&info),
      launch_(std::move(launch)) {
  requireStackFits(context, info, *build_->module);
  requireLocalMemoryFits(device, info, launch_.arguments);
}

void KernelLaunch::chooseEngine() {
  const ExitGuard guard;
  try {
    exec::EngineChoice choice =
        context_->simulator().executor.chooseEngine(*build_->code, info_->name);
    launch_.engine = choice.engine;
    fallbackReason_ = std::move(choice.fallbackReason);
    layout_ = choice.kernel;
  } catch (const exec::LaunchError& error) {
    throw Refusal(CL_INVALID_OPERATION, "{}", error.what());
  }
  noteLargeGroups(*device_, launch_.range, info_->name, layout_->source.line);
  device_->platform().troubles().withdraw(TroubleKind::LimitQuery);
}

results::StartingLaunch KernelLaunch::describe(const LaunchSlot& slot) {
  const auto facts = [this] {
    results::KernelFacts known{.variables = exec::variablesOf(*build_->code),
                               .localMemory = info_->local.size,
                               .requiresGroupSize = info_->requiredGroupSize.has_value(),
                               .hasVariables = build_->module->variableBytes != 0,
                               .hostKnowsPages = device_->platform().werePagesQueried};
    for (const compiler::Parameter& parameter : info_->parameters)
      known.parameterNames.push_back(parameter.name);
    return known;
  };
  const auto sources = [this] {
    std::vector<std::pair<std::string, std::string>> texts;
    for (compiler::Header& source : compiler::embeddedSources(*build_->module))
      texts.emplace_back(std::move(source.name), std::move(source.text));
    return texts;
  };
  const auto runCopy = [this](const abi::Launch& copy) {
    return context_->simulator().executor.run(*build_->code, info_->name, copy);
  };
  return {launch_,      info_->name,           *layout_, build_->module->bitcode,
          build_->name, slot.booking.sequence, number_,  slot.parent,
          slot.start,   slot.family,           facts,    sources,
          runCopy};
}

Footprint KernelLaunch::footprint() const {
  Footprint all;
  for (const abi::RegionInfo& region : layout_->regions) {
    if (!region.parameter)
      continue;
    if (const abi::BufferArgument* buffer = bufferOf(launch_.arguments[*region.parameter]))
      all.add(buffer->allocationData + buffer->origin, buffer->size, !region.isOnlyRead);
  }
  // The program's variables may not have been made yet, so the program stands for them.
  if (build_->module->variableBytes != 0)
    all.add(build_->code.get(), 1, /*isWritten=*/true);
  if (layout_->followsPointers && !context_->svm().isEmpty())
    all.addEverything();
  return all;
}

bool KernelLaunch::perform(const LaunchSlot& slot, const exec::WaitHandler& onWaiting) {
  const ExitGuard guard;
  Simulator& simulator = context_->simulator();
  const std::shared_ptr<const SvmTable::Snapshot> svm = context_->svm().snapshot();
  launch_.sharedMemory = svm ? std::span(svm->buffers) : std::span<const abi::ReachableBuffer>();
  launch_.computeUnits = static_cast<unsigned>(slot.units.size());
  number_ = ++simulator.launchCount;
  const results::StartingLaunch starting = describe(slot);
  simulator.observers.notify(&results::Observer::launchStarting, starting);
  result_ = simulator.executor.run(*build_->code, info_->name, launch_, onWaiting);
  simulator.observers.notify(&results::Observer::launchPerformed, starting, result_);
  launch_.sharedMemory = {};
  return result_.completed;
}

LaunchOutcome KernelLaunch::book(const LaunchSlot& slot) {
  Simulator& simulator = context_->simulator();
  results::LaunchResult result = std::move(result_);
  std::vector<model::UnitBooking> bookings;
  model::LaunchTiming timing = device_->timeline().launch(
      slot.booking.ready, result.cost, slot.units,
      launch_.runtime != nullptr || !launch_.probes.empty() ? &bookings : nullptr);
  bookHostTraffic(result.hostTraffic, slot.booking, timing);

  if (!result.printed.empty()) {
    std::fwrite(result.printed.data(), 1, result.printed.size(), stdout);
    std::fflush(stdout);
  }
  const results::LaunchRecord record{
      .sequence = slot.booking.sequence,
      .kernel = info_->name,
      .board = device_->board(),
      .range = launch_.range,
      .engine = result.leftLockstep ? config::Engine::Fibers : launch_.engine,
      .fallbackReason =
          result.leftLockstep
              ? "it has much code, and hasn't yet run for long enough to repay vectorising that"
              : fallbackReason_,
      .counters = result.cost.counters,
      .unitsUsed = static_cast<unsigned>(result.cost.units.size()),
      .timing = timing,
      .peCycles = model::busyPeCycles(device_->chip(), launch_.range, result.cost),
      .registersNeeded = result.registersNeeded,
      .program = build_->name.digest,
  };
  if (std::unique_ptr<results::CommandCost>* cost = slot.booking.cost) {
    if (!*cost)
      *cost = std::make_unique<results::CommandCost>();
    if (slot.parent == 0)
      (*cost)->own = record;
    (*cost)->all.add(record);
  }
  for (results::Finding& finding : result.findings) {
    finding.program = build_->name.digest;
    simulator.observers.reportOnHost(std::move(finding));
  }
  simulator.observers.notify(
      &results::Observer::launchEnded,
      results::EndedLaunch{describe(slot), record, result.cost, bookings, result.completed});
  require(result.completed, CL_OUT_OF_RESOURCES, "kernel '{}' was stopped before its end",
          info_->name);

  return {timing.interval, std::move(result.cost), std::move(bookings)};
}

/// It crosses while the units work, so it only shows where the link is slower than they are.
void KernelLaunch::bookHostTraffic(const results::HostTraffic& traffic, const Booking& command,
                                   model::LaunchTiming& timing) const {
  const Booking booking = command.from(timing.interval.start + device_->chip().latencies.launch);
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
