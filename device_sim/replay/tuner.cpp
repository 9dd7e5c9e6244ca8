#include "device_sim/replay/tuner.h"

#include "device_sim/abi/wave_state.h"
#include "device_sim/model/group_shapes.h"
#include "device_sim/model/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <sstream>
#include <utility>

namespace mppasim::replay {
namespace {

using model::Extent;
using results::Trial;

/// Some programs launch a kernel with a new size each time.
constexpr std::size_t mostSizes = 4;
constexpr const char* noRoom = "there is no room for copies of its buffers";

/// The order in which work-items print is not defined.
std::multiset<std::string> linesOf(const std::string& text) {
  std::multiset<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines.insert(line);
  return lines;
}

/// One launch's trials.
class Experiment {
public:
  Experiment(config::Settings settings, const codegen::CodeCache& cache, const Snapshot& original)
      : settings_(std::move(settings)), cache_(cache), original_(original) {
    using namespace std::chrono;
    expected_ = reference_.emplace(settings_, cache, original).run();
    // What atomics return depends on the host's threads, and the shape would seem to be the cause.
    if (expected_.cost.counters.globalAtomics != 0 && std::exchange(settings_.threads, 1) != 1)
      expected_ = reference_.emplace(settings_, cache, original).run();
    if (!expected_.completed)
      throw exec::LaunchError("it doesn't end as it is");

    // Another shape may make a loop endless. The first run's time was mostly for compiling.
    const auto start = steady_clock::now();
    reference_->run();
    settings_.timeout = 1s + 50 * ceil<milliseconds>(steady_clock::now() - start);
    candidate_.emplace(settings_, cache, original);
  }

  [[nodiscard]] Trial own() const { return measured(original_.launch.range.local, expected_); }

  Trial tryShape(const Extent& local) {
    abi::Launch& launch = candidate_->launch();
    launch.range.local = local;
    const std::uint64_t scale = localScaleFor(local);
    for (std::size_t i = 0; i < launch.arguments.size(); ++i)
      if (const auto* given = std::get_if<abi::LocalArgument>(&original_.launch.arguments[i]))
        launch.arguments[i] = abi::LocalArgument{given->size * scale};

    const results::LaunchResult result = candidate_->run();
    Trial trial = measured(local, result);
    trial.localScale = scale;
    trial.rejection = rejectionOf(result);
    return trial;
  }

  /// The launch's own shape, with groups on PEs if the device gives them units, or the reverse.
  /// It must be the last trial.
  Trial tryOtherPlacement() {
    config::Settings other = settings_;
    const bool hasGroupOnPe = other.device.dispatch.groupOn == config::Scope::Unit;
    other.device.dispatch.groupOn = hasGroupOnPe ? config::Scope::Pe : config::Scope::Unit;
    Replay& replay = candidate_.emplace(other, cache_, original_);
    // The launch's own engine may have no room for a unit's worth of PEs.
    if (other.device.pesPerGroup() > abi::laneCount)
      replay.launch().engine = config::Engine::Fibers;
    const results::LaunchResult result = replay.run();
    Trial trial = measured(original_.launch.range.local, result);
    trial.hasGroupOnPe = hasGroupOnPe;
    trial.rejection = rejectionOf(result);
    return trial;
  }

private:
  /// A host sizes `__local` arguments for its own group, so a larger one gets more if there is
  /// room.
  [[nodiscard]] std::uint64_t localScaleFor(const Extent& local) const {
    Bytes given = 0;
    for (const abi::Argument& argument : original_.launch.arguments)
      if (const auto* memory = std::get_if<abi::LocalArgument>(&argument))
        given += memory->size;
    const std::uint64_t scale =
        (model::volume(local) - 1) / model::volume(original_.launch.range.local) + 1;
    return given != 0 && original_.facts.localMemory + given * scale <= settings_.device.localMemory
               ? scale
               : 1;
  }

  [[nodiscard]] Trial measured(const Extent& local, const results::LaunchResult& result) const {
    const model::LaunchTiming timing =
        timeAlone(settings_.device, result.cost, original_.launch.computeUnits);
    return {.local = local,
            .time = timing.interval.length(),
            .stalled = timing.stalled,
            .faults = result.cost.counters.pageFaults,
            .unitsUsed = result.cost.units.size(),
            .hasGroupOnPe = settings_.device.dispatch.groupOn == config::Scope::Pe};
  }

  [[nodiscard]] std::string rejectionOf(const results::LaunchResult& result) const {
    if (!result.completed)
      return "doesn't end";
    if (const auto difference = candidate_->differenceFrom(*reference_))
      return "changes " + *difference;
    if (linesOf(result.printed) != linesOf(expected_.printed))
      return "changes what is printed";
    for (const results::Finding& finding : result.findings)
      if (std::ranges::none_of(expected_.findings, [&](const results::Finding& known) {
            return known.kind == finding.kind && known.line == finding.line;
          }))
        return fmt::format("has a new finding, {} at line {}", nameOf(finding.kind), finding.line);
    return {};
  }

  config::Settings settings_;
  const codegen::CodeCache& cache_;
  const Snapshot& original_;
  std::optional<Replay> reference_;
  std::optional<Replay> candidate_;
  results::LaunchResult expected_;
};

/// Without the launch's own. Powers of two come first, since the list may be cut short.
std::vector<Extent> otherShapes(const config::Device& device, const abi::Launch& launch) {
  const std::vector<Extent> shapes =
      model::groupShapes(device, launch.range.global, device.maxWorkGroupSize, launch.computeUnits);
  std::vector<Extent> ordered;
  for (const bool isPower : {true, false})
    for (const Extent& shape : shapes)
      if (shape != launch.range.local && std::has_single_bit(model::volume(shape)) == isPower)
        ordered.push_back(shape);
  return ordered;
}

} // namespace

void Tuner::launchStarting(const results::StartingLaunch& launch) {
  if (launch.parent != 0 ||
      (!settings_.tune.kernel.empty() && settings_.tune.kernel != launch.kernel))
    return;
  // Only afterwards is it known whether the launch matters.
  const std::scoped_lock lock(mutex_);
  RunningLaunch& running = running_[launch.number];
  running.start = std::chrono::steady_clock::now();
  try {
    running.snapshot.emplace(launch);
  } catch (const std::bad_alloc&) {
    running.snapshot.reset();
  }
}

void Tuner::launchPerformed(const results::StartingLaunch& launch,
                            const results::LaunchResult& result) {
  std::unique_lock lock(mutex_);
  const auto running = running_.extract(launch.number);
  if (!running)
    return;
  const model::NdRange& range = launch.input.range;
  results::Tuning tuning{
      launch.kernel, launch.program.digest, range,
      timeAlone(settings_.device, result.cost, launch.input.computeUnits).interval.length()};
  auto& [sizes, longestTuned] = seen_[{tuning.program, launch.kernel}];
  const bool isMuchLonger = tuning.time > 2 * longestTuned;
  const bool isNew = sizes.size() <= mostSizes && sizes.emplace(range.global, range.local).second;
  const bool isTuned = isMuchLonger || (isNew && sizes.size() <= mostSizes);
  if (isTuned)
    longestTuned = std::max(longestTuned, tuning.time);
  lock.unlock();

  if (!isTuned && !isNew)
    return;
  if (!isTuned)
    tuning.obstacle = fmt::format(
        "only a kernel's first {} sizes are, and launches that take twice as long", mostSizes);
  else if (launch.input.runtime != nullptr)
    tuning.obstacle = "it enqueues others";
  else if (!running.mapped().snapshot)
    tuning.obstacle = noRoom;
  else
    tryShapes(running.mapped(), tuning);
  if (!cancelled_)
    log_.append(tuning);
}

void Tuner::tryShapes(const RunningLaunch& running, results::Tuning& tuning) const {
  using namespace std::chrono;
  const Snapshot& original = running.snapshot.value();
  std::vector<Extent> shapes;
  if (original.facts.requiresGroupSize)
    tuning.obstacle = "it has reqd_work_group_size";
  else if (shapes = otherShapes(settings_.device, original.launch); shapes.empty())
    tuning.obstacle = "no other shape divides its range";
  if (shapes.size() > settings_.tune.shapes) {
    tuning.shapesLeftOut = shapes.size() - settings_.tune.shapes;
    shapes.resize(settings_.tune.shapes);
  }
  // The placement matters only if a unit has several groups and several PEs.
  const bool triesPlacement = settings_.device.pesPerUnit > 1 &&
                              model::volume(tuning.range.groups()) > original.launch.computeUnits;
  if (shapes.empty() && !triesPlacement)
    return;

  // A kernel that waited for another command doesn't end by itself.
  config::Settings settings = settings_;
  settings.timeout =
      2s + 2 * settings.threads * ceil<milliseconds>(steady_clock::now() - running.start);
  try {
    Experiment experiment(settings, cache_, original);
    tuning.trials.push_back(experiment.own());
    for (const Extent& shape : shapes)
      if (!cancelled_)
        tuning.trials.push_back(experiment.tryShape(shape));
    if (triesPlacement && !cancelled_)
      tuning.trials.push_back(experiment.tryOtherPlacement());
  } catch (const exec::LaunchError& error) {
    tuning.obstacle = error.what();
    tuning.trials.clear();
  } catch (const std::bad_alloc&) {
    tuning.obstacle = noRoom;
    tuning.trials.clear();
  }
}

} // namespace mppasim::replay
