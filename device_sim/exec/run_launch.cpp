#include "device_sim/exec/run_launch.h"

#include "device_sim/exec/host_traffic.h"
#include "device_sim/exec/unit.h"
#include "device_sim/support/host_cpu.h"

#include <algorithm>
#include <cfenv>
#include <list>

namespace mppasim::exec {
namespace {

using Clock = std::chrono::steady_clock;

/// A kernel's results must not depend on the rounding mode or flush-to-zero of its host.
class DefaultFloatingPoint {
public:
  DefaultFloatingPoint() {
    // Reading the environment is much cheaper than setting it, and it is usually the default.
    if (host::hasDefaultFloatingPoint())
      return;
    std::fegetenv(&before_.emplace());
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() {
    if (before_)
      std::fesetenv(&*before_);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

private:
  std::optional<std::fenv_t> before_;
};

model::ProbedLaunch describeForProbes(const LaunchPlan& plan) {
  model::ProbedLaunch launch{.kernel = {plan.kernel.source.file, plan.kernel.source.line},
                             .pageCount = plan.pageCount,
                             .pes = plan.pes * plan.onUnit.groupsAtOnce};
  for (const abi::Site& site : plan.kernel.sites)
    launch.sites.push_back({site.source.file, site.source.line});
  for (std::uint32_t index = 0; index < plan.regions.size(); ++index) {
    const abi::RegionInfo& info = plan.infoOf(index);
    const abi::BufferArgument& buffer = plan.buffers[index];
    launch.regions.push_back({info.name, info.parameter, buffer.allocation,
                              buffer.origin + buffer.pointerOffset, plan.regions[index].size,
                              plan.regions[index].pagedAt});
  }
  return launch;
}

class LaunchRun {
public:
  LaunchRun(const LaunchPlan& plan, const abi::Launch& launch, StopSignal& stop, unsigned threads,
            bool isBrief)
      : plan_(plan), stop_(stop), probes_(launch.probes),
        dispatch_(model::dispatch(launch.range.groups(), launch.computeUnits,
                                  plan.device.dispatch.split)),
        results_(dispatch_.chunks.size()) {
    if (HostTrafficCounter::concerns(plan))
      probes_.push_back(&hostTraffic_.emplace(plan));
    if (!probes_.empty()) {
      const model::ProbedLaunch probed = describeForProbes(plan);
      for (model::LaunchProbe* probe : probes_)
        probe->begin(probed, chunkCount());
    }
    // Where a 2D range is cut into columns, going down neighbouring ones together keeps
    // the host's memory accesses in order. Two batches a thread leave room to even out the load.
    if (!isBrief && launch.range.groups()[1] > 1 && !dispatch_.takesFreeUnits &&
        plan.device.dispatch.split == config::Split::Columns)
      batch_ = std::max<std::size_t>(chunkCount() / threads / 2, 1);
  }

  [[nodiscard]] std::size_t chunkCount() const { return results_.size(); }

  [[nodiscard]] bool isDone() const { return nextChunk_ >= chunkCount(); }

  /// One of `threads` threads takes a batch of units and runs them by turns, a row of groups each.
  /// Units that yield may be waiting for one that nobody has taken, so then it takes more. It stops
  /// at its fair part of them, or the first thread would have them all before the others woke.
  /// It leaves the rest to others once it has nothing running after `limit`.
  void work(std::size_t threads, std::optional<Clock::time_point> limit = {}) noexcept {
    const DefaultFloatingPoint environment;
    std::list<Running> running;
    std::list<Running> idle;
    for (bool wantsMore = true;;) {
      if (limit && running.empty() && !isDone() && nextChunk_ % chunksPerClockRead == 1 &&
          Clock::now() > *limit)
        return;
      if (wantsMore && running.size() * threads < chunkCount()) {
        const std::size_t first = nextChunk_.fetch_add(batch_);
        for (std::size_t chunk = first; chunk < std::min(first + batch_, chunkCount()); ++chunk)
          stopOnFailure([&] { start(chunk, idle, running); });
      }
      if (running.empty())
        return;

      wantsMore = true;
      for (auto next = running.begin(); next != running.end();) {
        const auto current = next++;
        const Scheduler::Progress progress = current->unit->advance();
        if (progress == Scheduler::Progress::EndOfRow)
          wantsMore = false;
        if (progress == Scheduler::Progress::Yielded)
          stopOnFailure([&] { current->unit->awaitChildren(); });
        if (progress == Scheduler::Progress::Done) {
          stopOnFailure([&] { results_[current->chunk] = current->unit->finish(); });
          idle.splice(idle.end(), running, current);
        }
      }
    }
  }

  results::LaunchResult gather() {
    if (stop_.failure())
      std::rethrow_exception(stop_.failure());
    results::LaunchResult result{.registersNeeded = plan_.kernel.registersNeeded,
                                 .completed = !stop_.wasRaised()};
    if (hostTraffic_)
      result.hostTraffic = hostTraffic_->total();
    result.cost.takesFreeUnits = dispatch_.takesFreeUnits;
    result.cost.units.reserve(results_.size());
    RawFindings findings;
    model::GlobalAtomicQueues atomicQueues;
    for (const UnitResult& unit : results_) {
      result.cost.units.push_back(unit.cost);
      result.cost.counters += unit.counters;
      atomicQueues += unit.atomicQueues;
      if (!unit.messages)
        continue;
      findings.add(unit.messages->findings);
      result.printed.append(unit.messages->printed, 0,
                            abi::printfBufferSize - result.printed.size());
    }
    result.cost.onBusiestWord = atomicQueues.longest() * config::globalAtomicHold(plan_.device);
    result.findings = findings.describe(plan_);
    return result;
  }

private:
  /// Reading the clock takes about as long as a tiny chunk.
  static constexpr std::size_t chunksPerClockRead = 8;

  struct Running {
    std::unique_ptr<Unit> unit;
    std::size_t chunk;
  };

  void start(std::size_t chunk, std::list<Running>& idle, std::list<Running>& running) {
    if (idle.empty())
      idle.push_back({(plan_.isLockstep ? makeLockstepUnit : makeFibersUnit)(plan_, stop_)});
    idle.front().chunk = chunk;
    idle.front().unit->start(dispatch_.chunks[chunk], chunk, probes_);
    running.splice(running.end(), idle, idle.begin());
  }

  template <typename Action>
  void stopOnFailure(Action action) {
    try {
      action();
    } catch (...) {
      stop_.fail();
    }
  }

  const LaunchPlan& plan_;
  StopSignal& stop_;
  std::vector<model::LaunchProbe*> probes_;
  std::optional<HostTrafficCounter> hostTraffic_;
  model::Dispatch dispatch_;
  std::vector<UnitResult> results_;
  std::size_t batch_ = 1;
  std::atomic<std::size_t> nextChunk_ = 0;
};

} // namespace

results::LaunchResult runLaunch(const LaunchPlan& plan, const abi::Launch& launch, StopSignal& stop,
                                ThreadPool& pool, unsigned threads, bool isLikelyBrief) {
  isLikelyBrief &= threads > 1;
  LaunchRun run(plan, launch, stop, threads, isLikelyBrief);
  if (isLikelyBrief)
    run.work(1, Clock::now() + 2 * briefLaunch);
  const std::size_t workers = pool.isBusy() ? 1 : std::min<std::size_t>(run.chunkCount(), threads);
  if (!run.isDone())
    pool.run(workers - 1, [&] { run.work(workers); });
  return run.gather();
}

} // namespace mppasim::exec
