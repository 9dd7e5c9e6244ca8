#include "device_sim/exec/unit.h"

#include "device_sim/exec/unit_checks.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

namespace mppasim::exec {
namespace {

using abi::LaneMask;
using Status = Strand::Status;

/// A kernel without loops is only asked to stop between calls, so they must be short.
constexpr std::uint64_t mostWavesPerCall = 4096;

std::size_t rowsFor(Bytes size) {
  return (size + sizeof(abi::ScratchRow) - 1) / sizeof(abi::ScratchRow);
}

} // namespace

Unit::Unit(const LaunchPlan& plan, StopSignal& stop, unsigned width, unsigned privateLanes)
    : plan_(plan), memory_(plan), clock_(plan.device, plan.pes),
      strands_((model::volume(plan.range.local) + width - 1) / width), stop_(stop), width_(width),
      privateLanes_(privateLanes), scratch_(plan.kernel.scratchRows),
      spills_(rowsFor(plan.spillSize) * strands_.size()), sums_(plan) {
  const abi::KernelLayout& kernel = plan.kernel;
  const bool takeTurns = kernel.waitLoop || (kernel.hasBarriers && strands_.size() > 1);
  const bool needsFibers = takeTurns && !(plan.runsGroups && plan.isUniform);
  const std::size_t frameRows = rowsFor(kernel.privateSize * privateLanes);
  privateMemory_.resize(frameRows * (takeTurns ? strands_.size() : 1));

  for (unsigned index = 0; index < strands_.size(); ++index) {
    Strand& strand = strands_[index];
    strand.callbacks = {.serve = &Callback<&Unit::serve>::call,
                        .barrier = &Callback<&Unit::barrier>::call,
                        .endRound = &Callback<&Unit::endRound>::call,
                        .checkpoint = &Callback<&Unit::checkpoint>::call};
    strand.workDim = plan.range.dimensions;
    strand.globalSize = plan.range.global;
    strand.enqueuedLocalSize = plan.range.local;
    strand.groupCount = plan.range.groups();
    strand.globalOffset = plan.range.offset;
    strand.arguments = plan.arguments.data();
    strand.regions = memory_.regions();
    strand.scratch = scratch_.data();
    strand.privateMemory =
        reinterpret_cast<std::byte*>(privateMemory_.data() + (takeTurns ? index * frameRows : 0));

    strand.unit = this;
    strand.firstItem = index * width;
    strand.firstPe = strand.firstItem % plan.device.pesPerUnit;
    strand.laneLocalIds = &strand.localIds;
    strand.next = index + 1 == strands_.size() ? nullptr : &strands_[index + 1];
    strand.spills = reinterpret_cast<std::byte*>(spills_.data() + index * rowsFor(plan.spillSize));
    if (needsFibers)
      strand.fiber = std::make_unique<Fiber>([this, &strand] { run(strand); });
  }
  shapeGroup(plan.range.local);
  if (plan.checker != nullptr)
    checks_ = std::make_unique<UnitChecks>(plan, memory_, strands_, stop);
}

Unit::~Unit() = default;

void Unit::shapeGroup(const model::Extent& size) {
  const auto items = static_cast<unsigned>(model::volume(size));
  groupIsFull_ = size == plan_.range.local;
  active_ = std::span(strands_).first((items + width_ - 1) / width_);
  for (Strand& strand : active_) {
    strand.localSize = size;
    strand.live = abi::firstLanes(std::min(width_, items - strand.firstItem));
    strand.localId = model::positionIn(size, strand.firstItem);
    if (plan_.runsGroups && groupIsFull_ && strands_.size() == 1)
      continue; // The code has them as constants.
    forEachLane(strand.live, [&](unsigned lane) {
      const model::Extent id = model::positionIn(size, strand.firstItem + lane);
      for (unsigned dimension = 0; dimension < id.size(); ++dimension)
        strand.localIds[dimension][lane] = static_cast<std::uint32_t>(id[dimension]);
    });
  }
}

void Unit::start(const model::Chunk& chunk, std::size_t index,
                 std::span<model::LaunchProbe* const> observers) {
  chunk_ = chunk;
  group_ = chunk.begin;
  done_ = false;
  clock_.reset();
  probe_.attach(observers, index, clock_);
  if (std::ranges::any_of(observers, &model::LaunchProbe::wantsDetail)) {
    accessCounts_.assign(plan_.kernel.sites.size() * plan_.kernel.regions.size(), 0);
    for (Strand& strand : strands_)
      strand.accessCounts = accessCounts_.data();
  }
  // A kernel that reads memory before it writes it must still do the same on every run.
  memory_.resetLocal();
  std::ranges::fill(privateMemory_, abi::ScratchRow{});
}

Unit::Progress Unit::advance() {
  // A group that has begun runs to its end, which comes soon once its loops are told to stop.
  while (!done_ && (groupHasBegun_ || !mustStop(std::nullopt, {group_, 0}))) {
    if (!plan_.isUniform)
      if (const model::Extent size = plan_.range.sizeOfGroup(group_);
          size != strands_.front().localSize)
        shapeGroup(size);
    if (plan_.runsGroups && groupIsFull_)
      runRowOfGroups();
    else if (!strands_.front().fiber)
      runGroupInTurn();
    else if (!runRound())
      return Progress::Spinning;
    if (!done_ && !groupHasBegun_ && group_[0] == chunk_.begin[0])
      return Progress::EndOfRow;
  }
  return Progress::Done;
}

UnitResult Unit::finish() {
  sums_.handIn();
  flushPages();
  endPhase();
  if (failure_)
    std::rethrow_exception(failure_);
  if (checks_)
    checks_->finish();
  tellAccessCounts();
  probe_.tell(&model::UnitProbe::finish);
  UnitResult result{clock_.cost(chunk_.unit), clock_.counters()};
  if (!defects_.empty() || !printed_.empty())
    result.messages = std::make_unique<UnitMessages>(std::exchange(defects_, {}), printed_.take());
  return result;
}

void Unit::tellAccessCounts() {
  const std::size_t regions = plan_.kernel.regions.size();
  for (std::size_t index = 0; index < accessCounts_.size(); ++index) {
    if (accessCounts_[index] == 0)
      continue;
    const auto site = static_cast<std::uint32_t>(index / regions);
    probe_.tell(&model::UnitProbe::use, site, static_cast<std::uint32_t>(index % regions),
                accessCounts_[index] * plan_.kernel.sites[site].value.size());
  }
}

void Unit::run(Strand& strand) {
  strand.groupId = group_;
  (groupIsFull_ ? plan_.entry : plan_.smallGroupEntry)(&strand);
  absorbCycles(strand);
  strand.status = Status::Done;
}

void Unit::runRowOfGroups() {
  Strand& wave = strands_.front();
  const std::uint64_t end = std::min(chunk_.end[0], plan_.fullColumns);
  const std::uint64_t groups = std::min(end - group_[0], mostWavesPerCall / strands_.size());
  wave.groupEnd = group_[0] + groups;
  wave.groupId = group_;
  plan_.entry(&wave);
  wave.current = &wave;
  clock_.addQuietPhases(std::exchange(wave.quietCycles, 0));
  moveOn(groups);
}

void Unit::runGroupInTurn() {
  for (Strand& strand : active_)
    run(strand);
  endPhase();
  moveOn(1);
}

/// Lets each strand run until it stops. Gives false if some are spinning.
bool Unit::runRound() {
  groupHasBegun_ = true;
  for (Strand& strand : active_)
    if (strand.status == Status::Ready || strand.status == Status::Spinning)
      strand.fiber->resume();
  if (std::ranges::find(active_, Status::Spinning, &Strand::status) != active_.end())
    return false;

  noteDivergence();
  const bool groupIsDone = std::ranges::count(active_, Status::AtBarrier, &Strand::status) == 0;
  endPhase();

  for (Strand& strand : active_)
    if (groupIsDone || strand.status == Status::AtBarrier)
      strand.status = Status::Ready;
  if (groupIsDone) {
    groupHasBegun_ = false;
    moveOn(1);
  }
  return true;
}

void Unit::noteDivergence() {
  const auto waiting = std::ranges::find(active_, Status::AtBarrier, &Strand::status);
  if (waiting != active_.end() && !stop_.wasRaised() &&
      std::ranges::any_of(active_, [&](const Strand& other) {
        return other.status == Status::Done || other.barrierSite != waiting->barrierSite;
      }))
    noteDefect({results::FindingKind::BarrierDivergence,
                waiting->barrierSite,
                {strands_.front().groupId, waiting->firstItem}});
}

void Unit::moveOn(std::uint64_t groups) {
  group_[0] += groups;
  for (unsigned dimension = 0; dimension < 2 && group_[dimension] == chunk_.end[dimension];
       ++dimension) {
    group_[dimension] = chunk_.begin[dimension];
    ++group_[dimension + 1];
  }
  done_ = group_[2] == chunk_.end[2];
}

bool Unit::mustStop(std::optional<std::uint32_t> site, const WorkItem& item) {
  const StopSignal::Verdict verdict = stop_.poll();
  if (verdict == StopSignal::Verdict::TimedOut)
    defects_.add({results::FindingKind::Timeout, site, item});
  return verdict != StopSignal::Verdict::GoOn;
}

void Unit::endPhase() {
  if (std::exchange(fences_, 0) & abi::globalFence)
    flushPages();
  clock_.endPhase();
  printed_.endPhase();
  strands_.front().disturbed = 0;
}

void Unit::noteDefect(const Defect& defect) {
  if (checks_)
    checks_->report(defect);
  else
    defects_.add(defect);
}

void Unit::absorbCycles(Strand& strand) {
  strand.disturbed = 1;
  clock_.addQuietPhases(std::exchange(strand.quietCycles, 0));
  if (!std::exchange(strand.cyclesArePending, 0))
    return;
  const auto lanes = static_cast<unsigned>(std::countr_one(strand.live));
  clock_.compute(strand.pendingCycles, strand.firstPe, lanes);
  const bool isWave = privateLanes_ > 1;
  if (isWave && std::reduce(strand.pendingLaneCycles.begin(), strand.pendingLaneCycles.end(), 0U,
                            std::bit_or()) != 0)
    clock_.computeEach(std::span(strand.pendingLaneCycles).first(lanes));
}

/// Inlined, since the host mispredicts each return that follows a switch of fibers.
[[gnu::always_inline]] inline void Unit::barrier(Strand& strand, std::uint32_t site, LaneMask mask,
                                                 std::uint32_t fences) {
  if (mask != strand.live)
    noteDefect(
        {results::FindingKind::BarrierDivergence, site, strand.workItem(std::countr_zero(mask))});
  fences_ |= fences;
  if (plan_.runsGroups && groupIsFull_ && strands_.size() > 1)
    return; // The code itself goes on to the next wave.
  if (!strand.fiber) {
    endPhase();
    return;
  }
  strand.status = Status::AtBarrier;
  strand.barrierSite = site;
  strand.fiber->pause();
}

void Unit::endRound(Strand& last) {
  if (std::ranges::any_of(strands_, [&](const Strand& wave) { return wave.stop != last.stop; })) {
    for (Strand& wave : strands_) {
      wave.status = wave.stop == abi::stopAtEnd ? Status::Done : Status::AtBarrier;
      wave.barrierSite = wave.stop - 1;
    }
    noteDivergence();
    for (Strand& wave : strands_)
      wave.status = Status::Ready;
  }
  endPhase();
}

std::uint32_t Unit::checkpoint(Strand& strand, std::uint32_t site, LaneMask mask) {
  if (mustStop(site, strand.workItem(std::countr_zero(mask))))
    return 1;
  if (plan_.kernel.sites[site].kind == abi::SiteKind::WaitLoop) {
    strand.status = Status::Spinning;
    strand.fiber->pause();
  }
  return 0;
}

void Unit::refuse(const Strand& strand, unsigned lane, std::uint32_t site, FatPointer place,
                  Bytes size, bool isWrite) {
  noteDefect(
      {results::FindingKind::OutOfBounds, site, strand.workItem(lane), place, size, isWrite});
}

void Unit::movePrivate(const Strand& strand, unsigned lane, FatPointer place,
                       std::span<std::byte> bytes, bool isWrite) const {
  const abi::RegionInfo& variable = memory_.infoOf(place);
  std::byte* start = strand.privateMemory + variable.offset * privateLanes_;
  for (std::size_t done = 0; done < bytes.size();) {
    const Bytes slice = (place.offset + done) / variable.slice;
    const Bytes within = (place.offset + done) % variable.slice;
    const std::size_t size = std::min(bytes.size() - done, variable.slice - within);
    std::byte* kept = start + (slice * privateLanes_ + lane) * variable.slice + within;
    std::memcpy(isWrite ? kept : &bytes[done], isWrite ? &bytes[done] : kept, size);
    done += size;
  }
}

} // namespace mppasim::exec
