// What must hold of the times of any program on any device, tried on random ones of both.
#include "device_sim/config/device_file.h"
#include "device_sim/model/pe_cache.h"
#include "device_sim/model/timeline.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace mppasim::model {
namespace {

constexpr unsigned seedCount = 1500;

class Dice {
public:
  explicit Dice(unsigned seed) : random_(seed) {}
  unsigned between(unsigned least, unsigned most) { return least + random_() % (most - least + 1); }

private:
  std::mt19937 random_;
};

config::Device randomDevice(Dice& dice) {
  static const config::Device pages = config::presetDevice("mppa256");
  static const config::Device lines = config::presetDevice("coolidge");
  config::Device device = dice.between(0, 1) == 0 ? pages : lines;
  device.computeUnits = dice.between(1, 4);
  device.pesPerUnit = dice.between(1, 6);
  device.pageSize = Bytes{64} << dice.between(0, 6);
  device.cache.ways = dice.between(1, 3);
  device.pagesPerPe = device.cache.ways * dice.between(1, 3);
  device.cache.replacement = static_cast<config::Replacement>(dice.between(0, 2));
  device.cache.writes = static_cast<config::WritePolicy>(dice.between(0, 1));
  device.cache.prefetch = dice.between(0, 3) / 2;
  for (config::Level* level : {&device.level2, &device.level3}) {
    level->ways = 2;
    level->size = device.pageSize * 8 * (dice.between(0, 4) / 3);
    level->scope = static_cast<config::Scope>(dice.between(0, 1));
  }
  device.clockMhz = dice.between(50, 2000);
  device.latencies.nocRoundTrip = dice.between(0, 2000);
  device.latencies.launch = dice.between(0, 3000);
  device.bandwidths = {dice.between(1, 40), Bytes{50'000'000} * dice.between(1, 400),
                       Bytes{50'000'000} * dice.between(1, 400)};
  return device;
}

struct Step {
  enum Kind : std::uint8_t { Compute, Load, Store, Prefetch, Atomic, CopyIn, CopyOut, Fence, Wait };
  Kind kind;
  unsigned amount;
};

struct Phase {
  std::vector<std::vector<Step>> ofPe;
  bool flushes = false;
};

using UnitProgram = std::vector<Phase>;

UnitProgram randomUnitProgram(Dice& dice, unsigned pes) {
  UnitProgram program(dice.between(1, 5));
  for (Phase& phase : program) {
    phase.flushes = dice.between(0, 3) == 0;
    for (unsigned pe = 0; pe < pes; ++pe) {
      std::vector<Step>& steps = phase.ofPe.emplace_back(dice.between(0, 12));
      // As in the engines, only the first PE has to do with async copies.
      for (Step& step : steps)
        step = {static_cast<Step::Kind>(dice.between(0, pe == 0 ? Step::Wait : Step::Atomic)),
                dice.between(1, 4000)};
    }
  }
  return program;
}

/// Runs a program on one unit, with the PEs of each phase in the order given.
class UnitRun {
public:
  UnitRun(const config::Device& device, const UnitProgram& program,
          const std::vector<unsigned>& order)
      : clock(device, {.pes = device.pesPerUnit}), device_(device) {
    for (unsigned pe = 0; pe < device.pesPerUnit; ++pe)
      caches_.emplace_back(device, pe, clock, probes_);
    for (const Phase& phase : program) {
      for (const unsigned pe : order)
        for (const Step& step : phase.ofPe[pe])
          take(pe, step);
      if (phase.flushes || &phase == &program.back())
        for (PeCache& cache : caches_)
          cache.flush(forget);
      clock.endPhase();
    }
    clock.finish();
  }

  UnitClock clock;

private:
  static void forget(Page /*page*/) {}

  void take(unsigned pe, Step step) {
    const Page page = 1 + step.amount % 20;
    switch (step.kind) {
    case Step::Compute: clock.compute(step.amount, pe); break;
    case Step::Load: caches_[pe].touch(page, false, forget); break;
    case Step::Store:
      if (device_.cache.writes == config::WritePolicy::Through)
        clock.pay(pe, clock.fareOf({.size = 8, .isWrite = true}, false), page * device_.pageSize);
      else
        caches_[pe].touch(page, true, forget);
      break;
    case Step::Prefetch: caches_[pe].prefetch(page, Prefetcher::Kernel, forget); break;
    case Step::Atomic: clock.globalAtomic(4, pe); break;
    case Step::CopyIn: event_ = clock.startCopyIn(pe, step.amount); break;
    case Step::CopyOut: event_ = clock.startCopyOut(pe, step.amount); break;
    case Step::Fence: clock.fenceCopies(); break;
    case Step::Wait: clock.waitForCopies(pe, event_); break;
    }
  }

  const config::Device& device_;
  Probes probes_;
  std::vector<PeCache> caches_;
  Cycles event_ = 0;
};

/// A write, a launch and a read, one after the other.
class RandomJob {
public:
  explicit RandomJob(unsigned seed) : dice(seed), device(randomDevice(dice)) {
    for (unsigned unit = 0; unit < device.computeUnits; ++unit)
      programs.push_back(randomUnitProgram(dice, device.pesPerUnit));
    transferred = dice.between(1, 100'000);
  }

  struct Outcome {
    LaunchCost cost;
    std::vector<Counters> ofUnit;
    Interval launch;
    Nanoseconds end = 0;
  };

  [[nodiscard]] Outcome runOn(const config::Device& chip, bool backwards = false) const {
    std::vector<unsigned> order(chip.pesPerUnit);
    std::iota(order.begin(), order.end(), 0);
    if (backwards)
      std::ranges::reverse(order);

    Outcome outcome;
    std::vector<unsigned> units;
    for (unsigned unit = 0; unit < programs.size(); ++unit) {
      const UnitRun run(chip, programs[unit], order);
      outcome.cost.units.push_back(run.clock.cost(unit));
      outcome.cost.counters += outcome.ofUnit.emplace_back(run.clock.counters());
      units.push_back(unit);
    }
    Timeline timeline(chip);
    const Interval write = timeline.transfer(0, transferred, Direction::ToDevice);
    outcome.launch = timeline.launch(write.end, outcome.cost, units).interval;
    outcome.end = timeline.transfer(outcome.launch.end, transferred, Direction::ToHost).end;
    return outcome;
  }

  Dice dice;
  config::Device device;
  std::vector<UnitProgram> programs;
  Bytes transferred = 0;
};

TEST(TimeProperties, MoreBandwidthOrAFasterClockNeverSlowsARun) {
  unsigned spedUp = 0;
  for (unsigned seed = 0; seed < seedCount; ++seed) {
    RandomJob job(seed);
    const Nanoseconds before = job.runOn(job.device).end;
    std::vector<config::Device> faster(4, job.device);
    faster[0].clockMhz += job.dice.between(1, 500);
    faster[1].bandwidths.linkPerCycle += job.dice.between(1, 8);
    faster[2].bandwidths.ddrPerSecond += Bytes{1'000'000} * job.dice.between(1, 5000);
    faster[3].bandwidths.hostLinkPerSecond += Bytes{1'000'000} * job.dice.between(1, 5000);
    for (std::size_t change = 0; change < faster.size(); ++change) {
      // A PE that comes sooner may push another's block out of a level, or take its turn at a bank.
      if (change == 1 && config::hasOuterLevels(job.device))
        continue;
      const Nanoseconds after = job.runOn(faster[change]).end;
      ASSERT_LE(after, before) << "seed " << seed << ", change " << change;
      spedUp += after < before ? 1 : 0;
    }
  }
  EXPECT_GT(spedUp, 2 * seedCount);
}

/// What the busiest PE computes, even if no barrier ever held it.
Cycles issueBound(const UnitProgram& program) {
  std::vector<Cycles> cycles(program.front().ofPe.size());
  for (const Phase& phase : program)
    for (std::size_t pe = 0; pe < cycles.size(); ++pe)
      for (const Step& step : phase.ofPe[pe])
        cycles[pe] += step.kind == Step::Compute ? step.amount : 0;
  return std::ranges::max(cycles);
}

TEST(TimeProperties, NoRunBeatsItsBandwidthOrIssueBound) {
  for (unsigned seed = 0; seed < seedCount; ++seed) {
    SCOPED_TRACE(seed);
    const RandomJob job(seed);
    const config::Bandwidths& rate = job.device.bandwidths;
    const RandomJob::Outcome outcome = job.runOn(job.device);
    const Nanoseconds time = outcome.launch.length();
    const Counters& all = outcome.cost.counters;
    ASSERT_GE(time * rate.ddrPerSecond, (all.bytesIn + all.bytesOut) * 1'000'000'000);
    ASSERT_GE((outcome.end - time) * rate.hostLinkPerSecond, 2 * job.transferred * 1'000'000'000);

    const Cycles cycles = time * job.device.clockMhz / 1000;
    for (std::size_t unit = 0; unit < job.programs.size(); ++unit) {
      const Counters& own = outcome.ofUnit[unit];
      ASSERT_GE(cycles * rate.linkPerCycle, std::max(own.bytesIn, own.bytesOut));
      ASSERT_GE(cycles, issueBound(job.programs[unit]));
    }
  }
}

TEST(TimeProperties, TheOrderInWhichPesRunChangesNothing) {
  for (unsigned seed = 0; seed < seedCount; ++seed) {
    const RandomJob job(seed);
    ASSERT_EQ(job.runOn(job.device).cost, job.runOn(job.device, true).cost) << "seed " << seed;
  }
}

} // namespace
} // namespace mppasim::model
