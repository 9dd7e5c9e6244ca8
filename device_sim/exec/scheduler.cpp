// A unit runs the work-groups of its chunk one at a time, and the waves of a group in the order
// of their local ids. Barriers cut a group's run into phases. A phase's simulated time depends only
// on totals (see model::UnitClock), so each group can be run in the cheapest of three ways:
//
// - Lockstep code may loop over a row of groups by itself, and switch waves at barriers. It calls
//   back only to end a phase in which something happened besides computing.
// - Waves that never wait for each other are called one after the other, on the thread's stack.
// - Otherwise each wave is a fiber. A round resumes each in turn until it ends, reaches a barrier
//   or yields. Once none has yielded, the phase is over. If the waves are then not all at one
//   barrier or all at their end, the barrier is divergent: it is reported and the waiting waves go
//   on, so that a faulty kernel still ends.
//
// The waves of a sub-group have their turns together. Those that stop at a sub-group function go on
// from there within the turn, in the order that codegen/lower/block_order.cpp explains.
//
// Every loop that may be waiting for another work-item yields now and then (see
// codegen/lower/mark_loops.cpp), which guarantees progress wherever that work-item is. If it is in
// another wave of the group, the round gets to it. If it is in the same wave, the wave is split,
// and the lanes in the loop take their turns as a wave of their own. It may also be on another
// unit, or in another command. So `advance` returns after such a round, and run_launch.cpp lets the
// host thread's other fibers run.
#include "device_sim/exec/scheduler.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

namespace mppasim::exec {

using Status = Wave::Status;

Scheduler::Scheduler(const LaunchPlan& plan, std::span<Wave> waves, model::UnitClock& clock,
                     StopSignal& stop, FindingHandler report, PhaseHandler onPhaseEnd,
                     MeetingHandler onMeeting)
    : plan_(plan), waves_(waves), clock_(clock), stop_(stop), report_(std::move(report)),
      onPhaseEnd_(std::move(onPhaseEnd)), onMeeting_(std::move(onMeeting)) {
  for (unsigned index = 0; index < waves.size(); ++index) {
    Wave& wave = waves[index];
    wave.firstItem = index * plan.waveWidth;
    wave.firstPe = wave.firstItem % plan.device.pesPerGroup();
    wave.fullSubGroupSize = plan.device.subGroupSize();
    wave.subGroupId = wave.firstItem / plan.device.subGroupSize();
    wave.subGroupLocalId = wave.firstItem % plan.device.subGroupSize();
    wave.laneLocalIds = &wave.localIds;
    wave.next = index + 1 == waves.size() ? nullptr : &waves[index + 1];
    if (plan.wavesTakeTurns && !(plan.runsGroups && plan.isUniform))
      wave.fiber = std::make_unique<Fiber>([this, &wave] { run(wave); });
  }
  shapeGroup(plan.range.local);
}

void Scheduler::shapeGroup(const model::Extent& size) {
  const auto items = static_cast<unsigned>(model::volume(size));
  const unsigned width = plan_.waveWidth;
  groupIsFull_ = size == plan_.range.local;
  active_.clear();
  for (Wave& wave : waves_.first((items + width - 1) / width)) {
    active_.push_back(&wave);
    wave.localSize = size;
    wave.live = abi::firstLanes(std::min(width, items - wave.firstItem));
    wave.localId = model::positionIn(size, wave.firstItem);
    if (plan_.runsGroups && groupIsFull_ && waves_.size() == 1)
      continue; // The code has the lanes' ids as constants.
    forEachLane(wave.live, [&](unsigned lane) {
      const model::Extent id = model::positionIn(size, wave.firstItem + lane);
      for (unsigned dimension = 0; dimension < id.size(); ++dimension)
        wave.localIds[dimension][lane] = static_cast<std::uint32_t>(id[dimension]);
    });
  }
}

void Scheduler::start(const model::Chunk& chunk) {
  chunk_ = chunk;
  group_ = chunk.firstGroup();
  groupsLeft_ = chunk.count;
}

Scheduler::Progress Scheduler::advance() {
  // A group that has begun runs to its end, which comes soon once its loops are told to stop.
  while (groupsLeft_ != 0 && (groupHasBegun_ || !mustStop(std::nullopt, {group_, 0}))) {
    if (!plan_.isUniform)
      if (const model::Extent size = plan_.range.sizeOfGroup(group_);
          size != waves_.front().localSize)
        shapeGroup(size);
    if (plan_.runsGroups && groupIsFull_)
      runRowOfGroups();
    else if (!waves_.front().fiber)
      runGroupInOrder();
    else if (!runRound())
      return Progress::Yielded;
    if (groupsLeft_ != 0 && !groupHasBegun_ && (group_[0] == chunk_.begin[0] || plan_.shuffleSeed))
      return Progress::EndOfRow;
  }
  return Progress::Done;
}

void Scheduler::run(Wave& wave) {
  wave.groupId = group_;
  (groupIsFull_ ? plan_.entry : plan_.smallGroupEntry)(&wave);
  absorbCycles(wave);
  wave.status = Status::Done;
}

void Scheduler::runRowOfGroups() {
  // A kernel without loops is only asked to stop between calls, so they must be short.
  const std::uint64_t mostWavesPerCall =
      plan_.kernel.hasSlowServices || plan_.shuffleSeed ? waves_.size() : 4096;
  Wave& wave = waves_.front();
  const std::uint64_t end = std::min(chunk_.end[0], plan_.fullColumns);
  const std::uint64_t groups =
      std::min({end - group_[0], groupsLeft_, mostWavesPerCall / waves_.size()});
  wave.groupEnd = group_[0] + groups;
  wave.groupId = group_;
  plan_.entry(&wave);
  wave.current = &wave;
  clock_.addQuietPhases(std::exchange(wave.quietCycles, 0));
  moveOn(groups);
}

void Scheduler::runGroupInOrder() {
  for (Wave* wave : active_)
    if (!stop_.wasRaised())
      run(*wave);
  endPhase();
  moveOn(1);
}

bool Scheduler::runRound() {
  groupHasBegun_ = true;
  for (std::size_t first = 0; first < active_.size();)
    first = runSubGroup(first);
  if (std::ranges::find(active_, Status::Yielded, &Wave::status) != active_.end()) {
    ++yieldedRounds_;
    return false;
  }

  checkConvergence();
  groupHasBegun_ = std::ranges::count(active_, Status::AtBarrier, &Wave::status) != 0;
  endPhase();
  for (Wave* wave : active_)
    if (!groupHasBegun_ || wave->status == Status::AtBarrier)
      wave->status = Status::Ready;
  if (!groupHasBegun_) {
    if (debugger_ != nullptr)
      debugger_->groupHasEnded();
    rejoinSplitWaves();
    moveOn(1);
  }
  return true;
}

std::size_t Scheduler::runSubGroup(std::size_t first) {
  std::size_t end = first;
  const auto resume = [&](std::span<Wave* const> waves) {
    const auto older = static_cast<std::ptrdiff_t>(splits_.size());
    for (Wave* wave : waves)
      if (wave->status == Status::Ready || wave->status == Status::Yielded)
        wave->fiber->resume();
    if (debugger_ != nullptr)
      debugger_->interleave(waves);
    for (Wave& part : splits_ | std::views::drop(older))
      active_.insert(active_.begin() + static_cast<std::ptrdiff_t>(end++), &part);
  };
  const auto subGroup = [&] { return std::span(active_).subspan(first, end - first); };

  while (end < active_.size() && active_[end]->subGroupId == active_[first]->subGroupId)
    ++end;
  resume(subGroup());
  while (plan_.kernel.hasMeetings) {
    const std::vector<Wave*> waves = nextToMeet(subGroup());
    if (waves.empty())
      break;
    holdMeeting(waves);
    resume(waves);
  }
  return end;
}

std::vector<Wave*> Scheduler::nextToMeet(std::span<Wave* const> subGroup) const {
  const auto rankOf = [&](const Wave* wave) {
    const bool mayGoOn = wave->status == Status::AtMeeting || wave->status == Status::Yielded;
    return mayGoOn ? plan_.kernel.sites[wave->waitSite].rank : ~0U;
  };
  const unsigned lowest = rankOf(std::ranges::min(subGroup, {}, rankOf));
  std::vector<Wave*> waves;
  std::ranges::copy_if(subGroup, std::back_inserter(waves), [&](const Wave* wave) {
    return wave->status == Status::AtMeeting && rankOf(wave) == lowest;
  });
  return waves;
}

std::uint64_t Scheduler::meet(Wave& wave, std::uint32_t site, abi::LaneMask mask,
                              std::uint32_t flags, abi::LaneMask votes) {
  wave.waitSite = site;
  wave.meeting = {std::uint64_t{mask} << wave.subGroupLocalId,
                  std::uint64_t{votes} << wave.subGroupLocalId, flags};
  if (wave.fiber && (!plan_.isLockstep || plan_.kernel.mayWait)) {
    wave.status = Status::AtMeeting;
    wave.fiber->pause();
  } else {
    holdMeeting(std::array{&wave}); // It is the whole sub-group.
  }
  return wave.meeting.votes;
}

void Scheduler::holdMeeting(std::span<Wave* const> waves) {
  Meeting all;
  for (const Wave* wave : waves)
    all = {all.present | wave->meeting.present, all.votes | wave->meeting.votes,
           all.flags | wave->meeting.flags};
  for (Wave* wave : waves) {
    wave->meeting = all;
    wave->status = Status::Ready;
  }
  const Wave& any = *waves.front();
  if (plan_.kernel.sites[any.waitSite].kind == abi::SiteKind::Rejoin)
    return;

  const auto firstItem = static_cast<unsigned>(any.firstItem - any.subGroupLocalId);
  const std::uint64_t size =
      std::min(any.fullSubGroupSize, model::volume(any.localSize) - firstItem);
  if ((all.flags & abi::WholeSubGroup) != 0 &&
      std::cmp_not_equal(std::popcount(all.present), size) && !stop_.wasRaised())
    report_({results::FindingKind::BarrierDivergence,
             any.waitSite,
             {any.groupId, firstItem + std::countr_zero(all.present)}});
  onMeeting_(all, firstItem);
}

void Scheduler::split(Wave& wave, std::uint32_t site, abi::LaneMask mask) {
  if (spareSplits_.empty()) {
    SplitWave& fresh = spareSplits_.emplace_back();
    fresh.fiber = std::make_unique<Fiber>([this, &fresh] { run(fresh); });
  }
  SplitWave& part = spareSplits_.front();
  part.ownSpills.assign(wave.spills, wave.spills + plan_.spillSize);
  static_cast<abi::WaveState&>(part) = wave;
  part.current = &part;
  part.spills = part.ownSpills.data();
  part.stop = site + 1;
  part.live = mask;
  part.unit = wave.unit;
  part.firstItem = wave.firstItem;
  part.firstPe = wave.firstPe;
  part.status = Status::Yielded;
  part.waitSite = site;
  wave.live &= ~mask;
  splits_.splice(splits_.end(), spareSplits_, spareSplits_.begin());
}

void Scheduler::rejoinSplitWaves() {
  if (splits_.empty())
    return;
  spareSplits_.splice(spareSplits_.begin(), splits_);
  shapeGroup(model::Extent(waves_.front().localSize));
}

void Scheduler::endRound(Wave& last) {
  if (std::ranges::any_of(waves_, [&](const Wave& wave) { return wave.stop != last.stop; })) {
    for (Wave& wave : waves_) {
      wave.status = wave.stop == abi::stopAtEnd ? Status::Done : Status::AtBarrier;
      wave.waitSite = wave.stop - 1;
    }
    checkConvergence();
    for (Wave& wave : waves_)
      wave.status = Status::Ready;
  }
  endPhase();
}

void Scheduler::checkConvergence() {
  const auto waiting = std::ranges::find(active_, Status::AtBarrier, &Wave::status);
  if (waiting == active_.end() || stop_.wasRaised())
    return;
  const Wave& first = **waiting;
  if (std::ranges::any_of(active_, [&](const Wave* other) {
        return other->status == Status::Done || other->waitSite != first.waitSite;
      }))
    report_({results::FindingKind::BarrierDivergence,
             first.waitSite,
             {waves_.front().groupId, first.firstOf(first.live).localIndex}});
}

void Scheduler::moveOn(std::uint64_t groups) {
  group_[0] += groups;
  for (unsigned dimension = 0; dimension < 2 && group_[dimension] == chunk_.end[dimension];
       ++dimension) {
    group_[dimension] = chunk_.begin[dimension];
    ++group_[dimension + 1];
  }
  groupsLeft_ -= groups;
  yieldedRounds_ = 0;
}

bool Scheduler::mustStop(std::optional<std::uint32_t> site, const WorkItem& item) {
  const StopSignal::Verdict verdict = stop_.poll();
  if (verdict == StopSignal::Verdict::TimedOut)
    report_({results::FindingKind::Timeout, site, item});
  return verdict != StopSignal::Verdict::GoOn;
}

std::uint32_t Scheduler::checkpoint(Wave& wave, std::uint32_t site, abi::LaneMask mask) {
  if (mustStop(site, wave.firstOf(mask)))
    return 1;
  if (plan_.kernel.sites[site].kind == abi::SiteKind::Yield) {
    wave.status = Status::Yielded;
    wave.waitSite = yieldSite_ = site;
    wave.fiber->pause();
  }
  return 0;
}

void Scheduler::endPhase() {
  onPhaseEnd_((std::exchange(fences_, 0) & abi::GlobalFence) != 0);
  waves_.front().disturbed = 0;
}

void Scheduler::absorbPendingCycles(Wave& wave) {
  wave.cyclesArePending = 0;
  forEachRun(wave.live, [&](unsigned lane, unsigned count) {
    clock_.compute(wave.pendingCycles, wave.firstPe + lane, count);
  });
  if (wave.lanesWithOwnCycles != 0)
    host::withBestVectors([&] { clock_.computeEach(wave.pendingLaneCycles); });
}

} // namespace mppasim::exec
