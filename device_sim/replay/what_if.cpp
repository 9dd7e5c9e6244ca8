// Each experiment is a real run of the kernel, so it is exact for what it runs. A small launch runs
// whole. Of a large one, a single unit's chunk stands for all, provided that the units were alike
// in the real launch; if they weren't, nothing is tried.
//
// Experiments go in the order of their worth until a budget is spent. The budget counts simulated
// events and not the host's time, so that a trace is the same on every host.
#include "device_sim/replay/what_if.h"

#include "device_sim/abi/wave_state.h"
#include "device_sim/config/hierarchy.h"
#include "device_sim/model/dispatch.h"

#include <algorithm>
#include <cmath>

namespace mppasim::replay {
namespace {

using Outcome = results::WhatIf::Outcome;

constexpr Bytes mostCopied = Bytes{256} << 20;
/// In the units of `workOf`. A launch may always spend this, and else half of its own work.
constexpr double leastBudget = 30e6;
/// The whole launch runs if the budget is enough for so many runs.
constexpr double runsWanted = 12;
constexpr double mostDifferenceOfUnits = 0.04;
constexpr unsigned largestCache = 32; ///< Times the device's.
constexpr unsigned mostPagesPerPe = 4096;

/// Roughly the nanoseconds that a host takes to simulate it.
double workOf(const model::LaunchCost& cost) {
  Cycles cycles = 0;
  for (const model::UnitCost& unit : cost.units)
    cycles += unit.computing * unit.groupsAtOnce;
  return static_cast<double>(cycles + 8 * cost.counters.pageFaults);
}

bool areAlike(const auto& values) {
  const auto [least, most] = std::ranges::minmax(values);
  return static_cast<double>(most - least) <= mostDifferenceOfUnits * static_cast<double>(most);
}

class Experiments {
public:
  Experiments(const config::Settings& settings, const codegen::CodeCache& cache,
              const results::StartingLaunch& launch, const Snapshot& snapshot,
              const Evidence& evidence)
      : settings_(settings), device_(settings.device), cache_(cache), launch_(launch),
        snapshot_(snapshot), evidence_(evidence),
        copying_(static_cast<double>(snapshot.size()) / 8),
        timing_(timeAlone(device_, evidence.cost, snapshot.launch.computeUnits)) {
    const double work = workOf(evidence.cost);
    budget_ = std::max(leastBudget, work / 2);
    if (runsWanted * (work + copying_) > budget_ && unitsWereAlike())
      chunk_ = evidence.cost.units.size() / 2;
    price_ = copying_ + (chunk_ ? work / static_cast<double>(evidence.cost.units.size()) : work);
    result_.isWhole = !chunk_;
    result_.unchanged = {timing_.interval.length(), evidence.cost.counters.pageFaults};
  }

  results::WhatIf run() && {
    if (20 * timing_.stalled >= timing_.interval.length()) {
      if (device_.local.banks.count != 0)
        tryKeys("local.banks=0", [](config::Device& other) { other.local.banks.count = 0; });
      if (device_.local.latency != 0)
        tryKeys("local.banks=0,local.latency=0", [](config::Device& other) {
          other.local.banks.count = 0;
          other.local.latency = 0;
        });
    }
    if (config::hasPlainPages(device_) && result_.unchanged.faults != 0 &&
        !snapshot_.facts.hostKnowsPages)
      tryOtherPages();
    tryGroupsOnPes();
    return std::move(result_);
  }

private:
  [[nodiscard]] bool unitsWereAlike() const {
    std::vector<Cycles> cycles(evidence_.cost.units.size());
    std::ranges::transform(evidence_.cost.units, cycles.begin(), &model::UnitCost::total);
    return cycles.size() > 1 && areAlike(cycles) && areAlike(evidence_.faultsOfChunks);
  }

  /// Empty if the budget is spent, or the run didn't end.
  std::optional<Outcome> measure(const config::Device& device, const auto& run) {
    if (budget_ < price_)
      return std::nullopt;
    const results::LaunchResult result = run();
    model::LaunchCost cost = result.cost;
    budget_ -= copying_ + workOf(cost);
    if (!result.completed)
      return std::nullopt;
    if (chunk_) {
      cost = evidence_.cost;
      cost.counters = {};
      for (model::UnitCost& unit : cost.units) {
        const unsigned number = unit.unit;
        unit = result.cost.units.front();
        unit.unit = number;
        cost.counters += result.cost.counters;
      }
    }
    return Outcome{timeAlone(device, cost, snapshot_.launch.computeUnits).interval.length(),
                   cost.counters.pageFaults};
  }

  /// For a device that the launch's own code suits.
  std::optional<Outcome> measure(const config::Device& variant) {
    return measure(variant, [&] {
      if (!copy_)
        copy_.emplace(snapshot_);
      copy_->restore();
      copy_->launch().variant = &variant;
      copy_->launch().onlyChunk = chunk_;
      return launch_.runCopy(copy_->launch());
    });
  }

  void tryKeys(const char* setting, const auto& change) {
    config::Device other = device_;
    change(other);
    if (const std::optional<Outcome> outcome = measure(other))
      result_.keys.push_back({setting, *outcome});
  }

  std::optional<Outcome> tryPages(Bytes size, unsigned count) {
    for (const results::WhatIf::OtherPages& known : result_.pages)
      if (known.pageSize == size && known.pagesPerPe == count)
        return known.outcome;
    config::Device other = device_;
    other.pageSize = size;
    other.pagesPerPe = count;
    // More pages change nothing for a launch that never fetches one that it had to drop.
    const bool isSame = size == device_.pageSize && count >= device_.pagesPerPe &&
                        (count == device_.pagesPerPe || !evidence_.hasCapacityFaults);
    const std::optional<Outcome> outcome = isSame ? result_.unchanged : measure(other);
    if (outcome)
      result_.pages.push_back({size, count, *outcome});
    return outcome;
  }

  void findCliff(unsigned most) {
    const std::optional<Outcome> best = tryPages(device_.pageSize, most);
    if (!best || !result_.hasCliff(best->faults))
      return;
    for (unsigned tooFew = device_.pagesPerPe, enough = most; enough - tooFew > 1 + tooFew / 32;) {
      const auto middle = std::max(static_cast<unsigned>(std::sqrt(tooFew * enough)), tooFew + 1);
      const std::optional<Outcome> outcome = tryPages(device_.pageSize, middle);
      if (!outcome)
        return;
      (result_.isPastCliff(*outcome, best->faults) ? enough : tooFew) = middle;
    }
  }

  void tryOtherPages() {
    const Bytes size = device_.pageSize;
    const unsigned count = device_.pagesPerPe;
    tryPages(size, count);
    const unsigned most = std::min(largestCache * count, mostPagesPerPe);
    findCliff(most);
    if (!dependsOnPageSize())
      for (const Bytes other : {abi::smallestPageOfVariant(size), 2 * size, 4 * size})
        tryPages(std::min(other, device_.globalMemory), count);
    for (const unsigned other : {2 * count, 4 * count, 8 * count, count / 2})
      tryPages(size, std::clamp(other, 1U, most));
    if (result_.pages.size() == 1)
      result_.pages.clear();
  }

  /// With another size, such a program would be built differently.
  [[nodiscard]] bool dependsOnPageSize() const {
    return std::ranges::any_of(launch_.sourcesByName(), [](const auto& source) {
      return source.second.find("MPPA_PAGE_SIZE") != std::string::npos;
    });
  }

  void tryGroupsOnPes() {
    const model::NdRange& range = snapshot_.launch.range;
    if (2 * model::volume(range.local) > device_.pesPerGroup() ||
        model::volume(range.groups()) < 2 * evidence_.cost.units.size())
      return;
    config::Settings other = settings_;
    other.device.dispatch.groupOn = config::Scope::Pe;
    const std::optional<Outcome> outcome = measure(other.device, [&] {
      Replay replay(other, cache_, snapshot_);
      replay.launch().engine = config::Engine::Fibers; // It compiles faster.
      replay.launch().onlyChunk = chunk_;
      return replay.run();
    });
    if (outcome)
      result_.keys.push_back({"dispatch.group_on=pe", *outcome});
  }

  const config::Settings& settings_;
  const config::Device& device_;
  const codegen::CodeCache& cache_;
  const results::StartingLaunch& launch_;
  const Snapshot& snapshot_;
  const Evidence& evidence_;
  double copying_;
  model::LaunchTiming timing_;
  double budget_ = 0;
  double price_ = 0; ///< What one run is expected to cost.
  std::optional<std::size_t> chunk_;
  std::optional<LaunchCopy> copy_;
  results::WhatIf result_;
};

} // namespace

bool allowsWhatIf(const results::StartingLaunch& launch) {
  const auto isVariable = [](const abi::RegionInfo& region) {
    return region.programVariable && !region.isOnlyRead;
  };
  // A kernel that waits may need units or commands that an experiment lacks.
  return launch.parent == 0 && launch.input.runtime == nullptr && !launch.layout.mayWait &&
         launch.input.checker == nullptr &&
         !(launch.facts().hasVariables &&
           (launch.layout.followsPointers ||
            std::ranges::any_of(launch.layout.regions, isVariable))) &&
         Snapshot::sizeFor(launch) <= mostCopied;
}

results::WhatIf runWhatIf(const config::Settings& settings, const codegen::CodeCache& cache,
                          const results::StartingLaunch& launch, const Snapshot& snapshot,
                          const Evidence& evidence) try {
  return Experiments(settings, cache, launch, snapshot, evidence).run();
} catch (const exec::LaunchError&) {
  return {};
} catch (const std::bad_alloc&) {
  return {};
}

} // namespace mppasim::replay
