#include "device_sim/exec/executor.h"

#include "device_sim/codegen/jit.h"
#include "device_sim/exec/checks.h"
#include "device_sim/exec/debugged_launch.h"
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
  /// The executor's lock guards the code and the mapping.
  struct Kernel {
    explicit Kernel(abi::KernelLayout layout) : layout(std::move(layout)) {}

    abi::KernelLayout layout;
    /// By the mapping that lockstep code is made for, and whether the code is detailed.
    std::map<std::pair<std::optional<codegen::WaveMapping>, bool>, codegen::HostCode> code;
    /// The latest launch's. Working it out takes longer than a small launch.
    std::pair<model::Extent, codegen::WaveMapping> mapping{};
    /// The size of the latest launch, if that was brief.
    std::atomic<std::uint64_t> briefItems = 0;
  };

  explicit Program(std::shared_ptr<const std::string> deviceIr) : deviceIr_(std::move(deviceIr)) {}

  [[nodiscard]] std::string_view deviceIr() const { return *deviceIr_; }

  Kernel& kernel(std::string_view name, const config::Settings& settings, bool isStepped = false) {
    const std::scoped_lock lock(mutex_);
    auto& kernels = isStepped ? steppedKernels_ : kernels_;
    auto known = kernels.find(name);
    if (known == kernels.end()) {
      const auto checking = isStepped ? abi::Checking::Stepped : checkingFor(settings, name);
      known = kernels
                  .emplace(name, codegen::describeKernel(deviceIr(), name, settings.device,
                                                         checking, settings.ir))
                  .first;
    }
    return known->second;
  }

  /// Only under the executor's lock, or while it has no other launch.
  ProgramStorage& storage() {
    if (!storage_)
      storage_.emplace(codegen::describeProgramData(deviceIr()));
    return *storage_;
  }

private:
  std::shared_ptr<const std::string> deviceIr_;
  std::optional<ProgramStorage> storage_;
  std::mutex mutex_;
  std::map<std::string, Kernel, std::less<>> kernels_;
  std::map<std::string, Kernel, std::less<>> steppedKernels_;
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
    const abi::KernelLayout& kernel = program.kernel(name, settings_).layout;
    if (settings_.engine == Engine::Fibers || settings_.checks(name))
      return {Engine::Fibers, {}, &kernel};
    if (std::optional<std::string> obstacle = codegen::lockstepObstacle(kernel, settings_.device)) {
      if (settings_.engine == Engine::Lockstep)
        throw LaunchError("kernel '" + kernel.name + "' can't run on the lockstep engine: " +
                          *obstacle + "; use the engine auto or fibers");
      return {Engine::Fibers, std::move(*obstacle), &kernel};
    }
    if (!settings_.engine && kernel.weight > codegen::heaviestOptimised)
      return {Engine::Fibers, "it has so much code that vectorising it would take too long",
              &kernel};
    return {Engine::Lockstep, {}, &kernel};
  }

  results::LaunchResult run(Program& program, std::string_view name, const abi::Launch& launch,
                            const WaitHandler& onWaiting) {
    std::unique_lock lock(preparing_);
    const config::Device& device = launch.variant ? *launch.variant : settings_.device;
    Program::Kernel& kernel = program.kernel(name, settings_);
    const bool isDetailed = launch.variant != nullptr ||
                            std::ranges::any_of(launch.probes, &model::LaunchProbe::wantsDetail);
    const auto codeFor = [&](const std::optional<codegen::WaveMapping>& wave) -> const auto& {
      codegen::HostCode& code = kernel.code[{wave, isDetailed}];
      if (!code.entry)
        code =
            jit(checkingFor(settings_, name)).compile(program.deviceIr(), name, wave, isDetailed);
      return code;
    };

    std::optional<codegen::WaveMapping> wave;
    if (launch.engine == Engine::Lockstep)
      wave = mappingOf(kernel, launch.range.local);
    const codegen::HostCode& code = codeFor(wave);
    LaunchPlan plan(device, kernel.layout, code.entry, launch, program.storage());
    plan.runsGroups = wave && wave->runsGroups;
    plan.isDetailed = isDetailed;
    plan.spillSize = code.spillSize;
    if (wave && !plan.isUniform)
      plan.smallGroupEntry = codeFor(codegen::WaveMapping::any(device.pesPerGroup())).entry;
    if (launchSeeds_ && launch.variant == nullptr)
      plan.shuffleSeed = (*launchSeeds_)();
    const std::unique_ptr<LaunchPlan> stepped = planForDebugger(program, name, launch);
    lock.unlock();

    StopSignal stop(cancelled_, settings_.timeout);
    if (stepped)
      return runDebuggedLaunch(plan, *stepped, launch, {workers_, stop, onWaiting});
    if (!settings_.checks(name)) {
      const std::uint64_t items = model::volume(launch.range.global);
      const auto start = std::chrono::steady_clock::now();
      results::LaunchResult result =
          runLaunch(plan, launch, {workers_, stop, onWaiting, items <= kernel.briefItems});
      kernel.briefItems.store(std::chrono::steady_clock::now() - start < briefLaunch ? items : 0,
                              std::memory_order_relaxed);
      return result;
    }

    const std::unique_ptr<LaunchChecks> checks = launch.checker->beginChecks(plan);
    plan.checks = checks.get();
    results::LaunchResult result = runLaunch(plan, launch, {workers_, stop, onWaiting});
    checks->finish();
    return result;
  }

  void cancel() { cancelled_ = true; }

private:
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
    Program::Kernel& kernel = program.kernel(name, settings_, /*isStepped=*/true);
    codegen::HostCode& code = kernel.code[{}];
    if (!code.entry) {
      if (!kernel.layout.isAsWritten)
        std::fputs("mppasim: this binary has only optimised code, and no variables; build it from "
                   "source or with mppasim cc\n",
                   stderr);
      code = jit(abi::Checking::Stepped).compile(program.deviceIr(), name, std::nullopt, false);
    }
    abi::Launch onFibers = launch;
    onFibers.engine = Engine::Fibers;
    auto plan = std::make_unique<LaunchPlan>(settings_.device, kernel.layout, code.entry, onFibers,
                                             program.storage());
    plan->spillSize = code.spillSize;
    plan->debuggedItem = settings_.debug.item;
    return plan;
  }

  const codegen::WaveMapping& mappingOf(Program::Kernel& kernel, const model::Extent& local) const {
    if (kernel.mapping.first != local)
      kernel.mapping = {local, codegen::waveMappingFor(kernel.layout, local, settings_.device)};
    return kernel.mapping.second;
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
