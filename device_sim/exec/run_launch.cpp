#include "device_sim/exec/run_launch.h"

#include "device_sim/exec/host_traffic.h"
#include "device_sim/exec/unit.h"

#include <algorithm>
#include <random>

namespace mppasim::exec {
namespace {

using Clock = std::chrono::steady_clock;

model::ProbedLaunch describeForProbes(const LaunchPlan& plan) {
  model::ProbedLaunch launch{.kernel = {plan.kernel.source.file, plan.kernel.source.line},
                             .pageCount = plan.pageCount,
                             .pes = plan.pes * plan.onUnit.groupsAtOnce};
  for (const abi::Site& site : plan.kernel.sites)
    launch.sites.push_back({site.source.file, site.source.line, site.isIndirect});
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
  LaunchRun(const LaunchPlan& plan, const abi::Launch& launch, model::Dispatch groups,
            const HostShare& host)
      : plan_(plan), host_(host), probes_(launch.probes), dispatch_(std::move(groups)),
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
    if (!host.isLikelyBrief && !host.planForChunk && launch.range.groups()[1] > 1 &&
        !dispatch_.takesFreeUnits && plan.device.dispatch.split == config::Split::Columns)
      batch_ = std::max<std::size_t>(chunkCount() / host.workers.threadCount() / 2, 1);
    if (plan.shuffleSeed) {
      batch_ = chunkCount();
      shuffler_.emplace(*plan.shuffleSeed);
    }
  }

  void runToEnd() {
    const std::size_t threads = std::min<std::size_t>(chunkCount(), host_.workers.threadCount());
    if (host_.isLikelyBrief && threads > 1)
      work(Clock::now() + 2 * briefLaunch);
    if (!areAllTaken()) {
      if (threads > 1)
        stopOnFailure([&] { askForHelp(threads - 1); });
      work();
    }
    if (hasAskedForHelp_)
      host_.workers.withdraw(job_);
  }

  results::LaunchResult gather() {
    if (host_.stop.failure())
      std::rethrow_exception(host_.stop.failure());
    results::LaunchResult result{.registersNeeded = plan_.kernel.registersNeeded,
                                 .completed = !host_.stop.wasRaised()};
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
  static constexpr std::uint64_t turnsPerReport = 1024;

  /// A unit, which a fiber uses for one chunk after the other.
  struct Running {
    std::unique_ptr<Unit> unit;
    const LaunchPlan* plan = nullptr;
    std::size_t chunk = 0;
    bool isBusy = false;
    bool hasWaited = false;
  };

  [[nodiscard]] std::size_t chunkCount() const { return results_.size(); }
  [[nodiscard]] bool areAllTaken() const { return nextChunk_ >= chunkCount(); }

  void askForHelp(unsigned fibers) {
    hasAskedForHelp_ = true;
    host_.workers.offer(job_, fibers);
  }

  /// A fiber takes one batch of chunks after the other, and leaves the rest once `limit` is past.
  void work(std::optional<Clock::time_point> limit = {}) noexcept {
    std::vector<Running> batch;
    while (!areAllTaken() &&
           !(limit && nextChunk_ % chunksPerClockRead == 1 && Clock::now() > *limit)) {
      const std::size_t first = nextChunk_.fetch_add(batch_);
      stopOnFailure([&] {
        batch.resize(batch_);
        for (std::size_t chunk = first; chunk < std::min(first + batch_, chunkCount()); ++chunk)
          start(batch[chunk - first], chunk);
      });
      runByTurns(batch);
    }
  }

  void start(Running& running, std::size_t chunk) {
    if (const LaunchPlan& plan = host_.planForChunk ? host_.planForChunk() : plan_;
        running.plan != &plan) {
      running.unit = (plan.isLockstep ? makeLockstepUnit : makeFibersUnit)(plan, host_.stop);
      running.plan = &plan;
    }
    running.unit->start(dispatch_.chunks[chunk], chunk, probes_);
    running.chunk = chunk;
    running.isBusy = true;
    running.hasWaited = false;
  }

  /// A turn lasts for a row of groups. When shuffling, it lasts for one group, and chance decides
  /// who sits a round out.
  void runByTurns(std::span<Running> batch) {
    while (std::ranges::any_of(batch, &Running::isBusy)) {
      if (shuffler_)
        std::ranges::shuffle(batch, *shuffler_);
      for (Running& running : batch)
        if (running.isBusy && (!shuffler_ || std::bernoulli_distribution()(*shuffler_)))
          takeTurn(running);
    }
  }

  void takeTurn(Running& running) {
    const Scheduler::Progress progress = running.unit->advance();
    if (progress == Scheduler::Progress::Yielded) {
      stopOnFailure([&] { giveWay(running); });
    } else if (progress == Scheduler::Progress::Done) {
      stopOnFailure([&] { results_[running.chunk] = running.unit->finish(); });
      running.isBusy = false;
      if (plan_.kernel.mayWait) {
        ++finished_;
        settled_ += running.hasWaited ? 0 : 1;
      }
    }
  }

  /// The unit may be waiting for a child, for a chunk that nobody has taken, or for another
  /// command.
  void giveWay(Running& running) {
    running.unit->awaitChildren();
    if (!areAllTaken())
      askForHelp(1);
    if (const std::optional<std::uint32_t> site = running.unit->siteOfLongWait()) {
      if (!std::exchange(running.hasWaited, true))
        ++settled_;
      if (settled_ == chunkCount() && host_.onWaiting && turnsOfWaiting_++ % turnsPerReport == 0)
        host_.onWaiting({plan_.kernel.sites[*site].source, chunkCount() - finished_});
    }
    host_.workers.yield();
  }

  template <typename Action>
  void stopOnFailure(Action action) {
    try {
      action();
    } catch (...) {
      host_.stop.fail();
    }
  }

  const LaunchPlan& plan_;
  const HostShare& host_;
  std::vector<model::LaunchProbe*> probes_;
  std::optional<HostTrafficCounter> hostTraffic_;
  model::Dispatch dispatch_;
  std::vector<UnitResult> results_;
  std::size_t batch_ = 1;
  std::optional<std::minstd_rand> shuffler_;
  Workers::Job job_{[this] { work(); }};
  std::atomic<bool> hasAskedForHelp_ = false;
  std::atomic<std::size_t> nextChunk_ = 0;
  // These two are only kept for a kernel that may wait.
  std::atomic<std::size_t> finished_ = 0;
  std::atomic<std::size_t> settled_ = 0; ///< The chunks that have finished or waited for long.
  std::atomic<std::uint64_t> turnsOfWaiting_ = 0;
};

} // namespace

model::Dispatch dispatchOf(const abi::Launch& launch, const config::Device& device) {
  model::Dispatch all =
      model::dispatch(launch.range.groups(), launch.computeUnits, device.dispatch.split);
  if (launch.onlyChunk)
    all.chunks = {all.chunks.at(*launch.onlyChunk)};
  return all;
}

results::LaunchResult runGroups(const LaunchPlan& plan, const abi::Launch& launch,
                                model::Dispatch groups, const HostShare& host) {
  LaunchRun run(plan, launch, std::move(groups), host);
  run.runToEnd();
  return run.gather();
}

} // namespace mppasim::exec
