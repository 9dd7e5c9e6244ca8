#include "device_sim/exec/unit.h"

#include <algorithm>
#include <utility>

namespace mppasim::exec {

Unit::Unit(const LaunchPlan& plan, StopSignal& stop)
    : plan_(plan), waves_(makeWaves()),
      memory_(plan, waves_, [this](const RawFinding& finding) { report(finding); }),
      clock_(plan.device, plan.onUnit), stop_(stop),
      scheduler_(
          plan, waves_, clock_, stop, [this](const RawFinding& finding) { report(finding); },
          [this](bool flushes) { endPhase(flushes); },
          [this](const Meeting& meeting, unsigned firstItem) { holdMeeting(meeting, firstItem); }),
      checks_(plan.checks ? plan.checks->checkUnit(memory_, waves_, stop) : nullptr),
      atomics_(plan, memory_, clock_, probes_), dma_(plan, memory_, clock_, probes_, checks_.get()),
      printer_(memory_), enqueue_(plan, memory_, clock_), monitor_(plan.device, memory_, clock_) {}

std::vector<Wave> Unit::makeWaves() {
  std::vector<Wave> waves(plan_.waveCount);
  for (Wave& wave : waves) {
    wave.unit = this;
    wave.callbacks = {.serve = &Callback<&Unit::serve>::call,
                      .barrier = &Callback<&Scheduler::barrier>::call,
                      .meet = &Callback<&Scheduler::meet>::call,
                      .endRound = &Callback<&Scheduler::endRound>::call,
                      .checkpoint = &Callback<&Scheduler::checkpoint>::call,
                      .split = &Callback<&Scheduler::split>::call};
    wave.workDim = plan_.range.dimensions;
    wave.globalSize = plan_.range.global;
    wave.enqueuedLocalSize = plan_.range.local;
    wave.groupCount = plan_.range.groups();
    wave.globalOffset = plan_.range.offset;
    wave.arguments = plan_.arguments.data();
    wave.pageShift = std::countr_zero(plan_.device.pageSize);
  }
  return waves;
}

void Unit::start(const model::Chunk& chunk, std::size_t index,
                 std::span<model::LaunchProbe* const> probes) {
  chunk_ = chunk;
  parts_ = static_cast<unsigned>(std::min<std::uint64_t>(plan_.onUnit.groupsAtOnce, chunk.count));
  scheduler_.start(chunk.part(0, parts_));
  memory_.reset();
  clock_.reset();
  probes_.attach(probes, index, clock_);
  if (plan_.isDetailed) {
    accessCounts_.assign(plan_.kernel.sites.size() * plan_.kernel.regions.size(), 0);
    blockCounts_.assign(plan_.kernel.blockCount, 0);
    for (Wave& wave : waves_) {
      wave.accessCounts = accessCounts_.data();
      wave.blockCounts = blockCounts_.data();
    }
  }
}

Scheduler::Progress Unit::advance() {
  for (;;) {
    const Scheduler::Progress progress = scheduler_.advance();
    if (progress != Scheduler::Progress::Done || clock_.firstPe() + 1 == parts_ ||
        stop_.wasRaised())
      return progress;
    // The next PE takes over this one's cache, empty.
    flushPages();
    scheduler_.endPhase();
    clock_.startNextPe();
    probes_.firstPe = clock_.firstPe();
    scheduler_.start(chunk_.part(clock_.firstPe(), parts_));
  }
}

UnitResult Unit::finish() {
  flushPages();
  scheduler_.endPhase();
  clock_.finish();
  tellCounts();
  probes_.tell(&model::UnitProbe::finish);
  UnitResult result{clock_.cost(chunk_.unit), clock_.counters(), atomics_.finish()};
  if (!findings_.empty() || !printer_.empty())
    result.messages = std::make_unique<UnitMessages>(std::exchange(findings_, {}), printer_.take());
  return result;
}

void Unit::serve(Wave& wave, std::uint32_t site, abi::LaneMask mask) {
  using abi::SiteKind;
  if (plan_.kernel.sites[site].kind != SiteKind::Atomic) // The others may read the clock.
    settlePages();
  switch (const abi::Site& service = plan_.kernel.sites[site]; service.kind) {
  case SiteKind::Atomic: return atomics_.serve(wave, site, mask);
  case SiteKind::CopyIn:
  case SiteKind::CopyOut:
  case SiteKind::CopyFence:
  case SiteKind::WaitEvent: return dma_.serve(wave, site, mask);
  case SiteKind::Enqueue:
  case SiteKind::AskRuntime: return enqueue_.serve(wave, site, mask, chunk_.unit);
  case SiteKind::AskPe:
    return forEachLane(mask, [&](unsigned lane) {
      wave.cell(0, lane) =
          monitor_.answer(wave, lane, chunk_.unit, loadMisses(wave.firstPe + lane));
    });
  case SiteKind::Prefetch:
    return forEachLane(mask, [&](unsigned lane) { servePrefetch(wave, site, lane); });
  default: return printer_.serve(wave, service, mask);
  }
}

/// A prefetch is only a hint, so the part that is out of bounds is ignored and not reported.
void Unit::servePrefetch(const Wave& wave, std::uint32_t site, unsigned lane) {
  const FatPointer from = memory_.identify(wave.pointerInRows(0, lane));
  const Bytes size = std::min(wave.cell(2, lane), memory_.room(from));
  if (size == 0 || memory_.infoOf(from).space != abi::Space::Global)
    return;
  wave.attribute(probes_, site, from.region);
  for (model::Page page = memory_.pageAt(from); page <= memory_.pageAt(from, size - 1); ++page)
    prefetch(wave.firstPe + lane, page);
}

void Unit::fence(bool flushes) {
  if (flushes) {
    flushPages();
    clock_.flushPrivateLevels();
  }
  if (plan_.kernel.pagesLocalMemory)
    dropLocalLines();
}

void Unit::holdMeeting(const Meeting& meeting, unsigned firstItem) {
  settlePages();
  if ((meeting.flags & (abi::LocalFence | abi::GlobalFence)) != 0) {
    fence((meeting.flags & abi::GlobalFence) != 0);
    if (checks_)
      checks_->fenceSubGroup(meeting, firstItem);
  }
  std::array<unsigned, 64> pes; // NOLINT(*-member-init): it is filled as far as it is read.
  std::size_t count = 0;
  const unsigned firstPe = firstItem % plan_.pes;
  for (std::uint64_t rest = meeting.present; rest != 0; rest &= rest - 1) {
    const unsigned pe = firstPe + std::countr_zero(rest);
    pes[count++] = pe < plan_.pes ? pe : pe - plan_.pes;
  }
  clock_.meet(std::span(pes).first(count));
}

void Unit::endPhase(bool flushes) {
  settlePages();
  fence(flushes);
  clock_.endPhase(atomics_.endPhase());
  printer_.endPhase();
}

void Unit::report(const RawFinding& finding) {
  if (checks_ && finding.kind != results::FindingKind::Timeout)
    checks_->report(finding);
  else
    findings_.add(finding);
}

void Unit::tellCounts() {
  const std::size_t regions = plan_.kernel.regions.size();
  for (std::size_t index = 0; index < accessCounts_.size(); ++index) {
    if (accessCounts_[index] == 0)
      continue;
    const auto site = static_cast<std::uint32_t>(index / regions);
    probes_.tell(&model::UnitProbe::use, site, static_cast<std::uint32_t>(index % regions),
                 accessCounts_[index] * plan_.kernel.sites[site].value.size());
  }
  for (std::uint32_t block = 0; block < blockCounts_.size(); ++block)
    if (blockCounts_[block] != 0)
      probes_.tell(&model::UnitProbe::ran, block, blockCounts_[block]);
}

} // namespace mppasim::exec
