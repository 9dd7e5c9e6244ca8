#include "device_sim/exec/executor.h"

#include "device_sim/exec/checks.h"
#include "device_sim/exec/debugged_launch.h"
#include "device_sim/exec/kernel_code.h"
#include "device_sim/model/group_shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <random>

namespace mppasim::exec {

using config::Engine;

namespace {

abi::Checking checkingFor(const config::Settings& settings, std::string_view kernel) {
  if (!settings.checks(kernel))
    return abi::Checking::Off;
  return settings.check.breaks ? abi::Checking::Debugged : abi::Checking::On;
}

/// Where a debugger finds the kernels' text. The launcher removes its own folder afterwards.
std::filesystem::path sourceFolderFor(const config::Settings& settings) {
  const std::filesystem::path& kept =
      settings.runFolder.empty() ? settings.cache : settings.runFolder;
  return kept.empty() ? kept : kept / "sources";
}

} // namespace

class Program {
public:
  explicit Program(std::shared_ptr<const std::string> deviceIr) : deviceIr_(std::move(deviceIr)) {}

  /// Apart from its layout, the result is only for use under the executor's lock.
  KernelCode& kernel(std::string_view name, const config::Settings& settings,
                     abi::Checking checking) {
    const std::scoped_lock lock(mutex_);
    auto& kernels = kernels_[checking];
    auto known = kernels.find(name);
    if (known == kernels.end())
      known = kernels.try_emplace(std::string(name), *deviceIr_, settings, name, checking).first;
    return known->second;
  }

  /// Only under the executor's lock, or while it has no other launch.
  ProgramStorage& storage() {
    if (!storage_)
      storage_.emplace(codegen::describeProgramData(*deviceIr_));
    return *storage_;
  }

private:
  std::shared_ptr<const std::string> deviceIr_;
  std::optional<ProgramStorage> storage_;
  std::mutex mutex_;
  std::map<abi::Checking, std::map<std::string, KernelCode, std::less<>>> kernels_;
};

std::span<std::byte> variablesOf(Program& program) { return program.storage().data.bytes; }

class Executor::State {
public:
  State(config::Settings settings, codegen::CodeCache cache)
      : settings_(std::move(settings)), cache_(std::move(cache)),
        workers_(settings_.check.isOn || settings_.shuffle ? 1 : settings_.threads) {
    if (settings_.shuffle)
      launchSeeds_.emplace(*settings_.shuffle);
  }

  Workers& workers() { return workers_; }

  EngineChoice chooseEngine(Program& program, std::string_view name) const {
    const abi::KernelLayout& kernel =
        program.kernel(name, settings_, checkingFor(settings_, name)).layout();
    if (settings_.engine == Engine::Fibers || settings_.checks(name))
      return {Engine::Fibers, {}, &kernel};
    if (std::optional<std::string> obstacle = codegen::lockstepObstacle(kernel, settings_.device)) {
      if (settings_.engine == Engine::Lockstep)
        throw LaunchError("kernel '" + kernel.name + "' can't run on the lockstep engine: " +
                          *obstacle + "; use the engine auto or fibers");
      return {Engine::Fibers, std::move(*obstacle), &kernel};
    }
    return {Engine::Lockstep, {}, &kernel};
  }

  results::LaunchResult run(Program& program, std::string_view name, const abi::Launch& launch,
                            const WaitHandler& onWaiting) {
    std::unique_lock lock(preparing_);
    KernelCode& kernel = program.kernel(name, settings_, checkingFor(settings_, name));
    if (isWorthScreening(kernel, launch))
      if (std::optional<results::LaunchResult> result = screen(program, kernel, launch, lock))
        return std::move(*result);
    if (settings_.checks(name))
      kernel.screen.noteCheckedLaunch();
    const codegen::CodeKind best = kernel.kindFor(launch);
    const bool mayLeaveLockstep = best.wave && !settings_.engine && !settings_.shuffle;
    const bool startsQuick = kernel.startsQuick(jit(kernel.checking()), best, mayLeaveLockstep);
    Warmup* warmup = startsQuick ? &kernel.warmupFor(best.specialization) : nullptr;
    LaunchPlan plan =
        planFor(program, kernel, launch,
                startsQuick ? codegen::CodeKind{mayLeaveLockstep ? std::nullopt : best.wave,
                                                best.isDetailed, false, best.specialization}
                            : best);
    if (launchSeeds_ && launch.variant == nullptr)
      plan.shuffleSeed = (*launchSeeds_)();
    const std::unique_ptr<LaunchPlan> stepped = planForDebugger(program, name, launch);
    lock.unlock();

    StopSignal stop(cancelled_, settings_.timeout);
    if (stepped)
      return runDebuggedLaunch(plan, *stepped, launch, {workers_, stop, onWaiting});
    const std::unique_ptr<LaunchChecks> checks =
        settings_.checks(name) ? launch.checker->beginChecks(plan) : nullptr;
    plan.checks = checks.get();

    const std::uint64_t items = model::volume(launch.range.global);
    const auto start = Clock::now();
    HostShare host{workers_, stop, onWaiting, items <= kernel.briefItems};
    std::optional<LaunchPlan> better;
    if (startsQuick && !checks && !plan.shuffleSeed)
      host.planForChunk = [&, due = start + warmup->timeLeft()]() -> const LaunchPlan& {
        if (Clock::now() < due)
          return plan;
        const std::scoped_lock again(preparing_);
        return better ? *better : better.emplace(planFor(program, kernel, launch, best));
      };
    results::LaunchResult result = runLaunch(plan, launch, host);

    const Clock::duration elapsed = Clock::now() - start;
    kernel.briefItems.store(elapsed < briefLaunch ? items : 0, std::memory_order_relaxed);
    if (startsQuick)
      warmup->add(elapsed);
    result.leftLockstep = startsQuick && mayLeaveLockstep && !better;
    if (checks)
      checks->finish();
    return result;
  }

  void cancel() { cancelled_ = true; }

private:
  using Clock = std::chrono::steady_clock;

  LaunchPlan planFor(Program& program, KernelCode& kernel, const abi::Launch& launch,
                     const codegen::CodeKind& kind) {
    codegen::Jit& maker = jit(kernel.checking());
    const codegen::HostCode& code = kernel.get(maker, kind);
    LaunchPlan plan(launch.variant ? *launch.variant : settings_.device, kernel.layout(),
                    code.entry, launch, kind.wave.has_value(), program.storage());
    plan.runsGroups = kind.wave && kind.wave->runsGroups;
    plan.isDetailed = kind.isDetailed;
    plan.spillSize = code.spillSize;
    if (kind.wave && !plan.isUniform) {
      codegen::CodeKind forSmallGroups = kind;
      forSmallGroups.wave = codegen::WaveMapping::any(plan.device.pesPerGroup());
      plan.smallGroupEntry = kernel.get(maker, forSmallGroups).entry;
    }
    return plan;
  }

  bool isWorthScreening(const KernelCode& kernel, const abi::Launch& launch) const {
    if (kernel.checking() != abi::Checking::On || !kernel.layout().canBeScreened ||
        !launch.probes.empty() || launchSeeds_ ||
        codegen::lockstepObstacle(kernel.layout(), settings_.device))
      return false;
    return settings_.engine ? settings_.engine == Engine::Lockstep
                            : kernel.screen.paysFor(kernel.layout(), launch);
  }

  /// Gives nothing if the checker has yet to run the launch.
  std::optional<results::LaunchResult> screen(Program& program, KernelCode& kernel,
                                              const abi::Launch& launch,
                                              std::unique_lock<std::mutex>& lock) {
    LaunchPlan plan = planFor(program, kernel, launch, {kernel.mappingFor(launch.range.local)});
    const std::unique_ptr<Screen> screen = launch.checker->beginScreen(plan);
    if (!screen)
      return std::nullopt;
    plan.checks = screen.get();
    kernel.screen.noteCheckedLaunch();
    lock.unlock();
    StopSignal stop(cancelled_, settings_.timeout);
    results::LaunchResult result = runLaunch(plan, launch, {workers_, stop, {}});
    if (result.completed) {
      screen->finish();
      return result;
    }
    screen->undo();
    lock.lock();
    kernel.screen.noteDoubt();
    return std::nullopt;
  }

  /// Null unless the launch has the work-item that is being debugged.
  std::unique_ptr<LaunchPlan> planForDebugger(Program& program, std::string_view name,
                                              const abi::Launch& launch) {
    if (name != settings_.debug.kernel || settings_.check.isOn)
      return nullptr;
    const model::NdRange& range = launch.range;
    if (!range.has(settings_.debug.item)) {
      if (!std::exchange(hasMissedItem_, true))
        std::fputs(fmt::format("mppasim: a launch of '{}' lacks that work-item: its size is {}\n",
                               name, model::extentText(range.global, range.dimensions))
                       .c_str(),
                   stderr);
      return nullptr;
    }
    KernelCode& kernel = program.kernel(name, settings_, abi::Checking::Stepped);
    if (!kernel.layout().isAsWritten && !kernel.has(jit(kernel.checking()), {}))
      std::fputs("mppasim: this binary has only optimised code, and no variables; build it from "
                 "source or with mppasim cc\n",
                 stderr);
    auto plan = std::make_unique<LaunchPlan>(planFor(program, kernel, launch, {}));
    plan->debuggedItem = settings_.debug.item;
    return plan;
  }

  codegen::Jit& jit(abi::Checking checking) {
    if (jits_.empty())
      codegen::checkHostCanRun(settings_.jitCpu);
    if (!jits_.contains(checking))
      jits_.try_emplace(checking, settings_.device, settings_.jitCpu, checking,
                        sourceFolderFor(settings_), cache_, settings_.ir);
    return jits_.at(checking);
  }

  config::Settings settings_;
  codegen::CodeCache cache_;
  std::atomic<bool> cancelled_ = false;
  std::mutex preparing_;
  bool hasMissedItem_ = false;
  std::map<abi::Checking, codegen::Jit> jits_;
  std::optional<std::mt19937> launchSeeds_;
  Workers workers_;
};

namespace {

template <typename Action>
auto withLaunchErrors(std::string_view kernel, Action action) {
  try {
    return action();
  } catch (const codegen::CodegenError& error) {
    throw LaunchError("kernel '" + std::string(kernel) + "' can't run: " + error.what());
  }
}

} // namespace

Executor::Executor(const config::Settings& settings, codegen::CodeCache cache)
    : state_(std::make_unique<State>(settings, std::move(cache))) {}
Executor::~Executor() = default;

std::shared_ptr<Program> Executor::load(std::shared_ptr<const std::string> deviceIr) const {
  return std::make_shared<Program>(std::move(deviceIr));
}

EngineChoice Executor::chooseEngine(Program& program, std::string_view kernel) const {
  return withLaunchErrors(kernel, [&] { return state_->chooseEngine(program, kernel); });
}

results::LaunchResult Executor::run(Program& program, std::string_view kernel,
                                    const abi::Launch& launch, const WaitHandler& onWaiting) {
  results::LaunchResult result;
  const auto action = [&] { result = state_->run(program, kernel, launch, onWaiting); };
  withLaunchErrors(kernel, [&] { workers().call(std::cref(action)); });
  return result;
}

Workers& Executor::workers() const { return state_->workers(); }

void Executor::cancel() { state_->cancel(); }

} // namespace mppasim::exec
