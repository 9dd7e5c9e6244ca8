// Decides which of a unit's work-items run when. scheduler.cpp explains how.
#pragma once

#include "device_sim/exec/group_debugger.h"
#include "device_sim/exec/raw_findings.h"
#include "device_sim/exec/stop_signal.h"
#include "device_sim/model/dispatch.h"
#include "device_sim/model/unit_clock.h"

#include <list>

namespace mppasim::exec {

class Scheduler {
public:
  enum class Progress : std::uint8_t { Done, EndOfRow, Yielded };
  /// Is told whether the barrier that ends the phase fences global memory.
  using PhaseHandler = std::function<void(bool)>;
  /// Is told of a meeting, and of the local index of its sub-group's first work-item.
  using MeetingHandler = std::function<void(const Meeting&, unsigned)>;

  Scheduler(const LaunchPlan& plan, std::span<Wave> waves, model::UnitClock& clock,
            StopSignal& stop, FindingHandler report, PhaseHandler onPhaseEnd,
            MeetingHandler onMeeting);

  void attach(GroupDebugger& debugger) { debugger_ = &debugger; }
  void start(const model::Chunk& chunk);
  /// Runs until there is a reason to let other units run.
  Progress advance();
  /// The loop in which the running group has yielded so often that it is taken to be waiting.
  [[nodiscard]] std::optional<std::uint32_t> siteOfLongWait() const {
    constexpr std::uint64_t longWait = 4096;
    return yieldedRounds_ >= longWait ? std::optional(yieldSite_) : std::nullopt;
  }
  void endPhase();
  /// Moves the cycles that the wave's code has counted to the clock.
  void absorbCycles(Wave& wave) {
    wave.disturbed = 1;
    if (wave.quietCycles != 0)
      clock_.addQuietPhases(std::exchange(wave.quietCycles, 0));
    if (wave.cyclesArePending != 0)
      absorbPendingCycles(wave);
  }

  // These implement `abi::Callbacks`.
  /// Inlined, since the host mispredicts each return that follows a switch of fibers.
  [[gnu::always_inline]] void barrier(Wave& wave, std::uint32_t site, abi::LaneMask mask,
                                      std::uint32_t fences) {
    if (mask != wave.live)
      report_({results::FindingKind::BarrierDivergence, site, wave.firstOf(mask)});
    fences_ |= fences;
    if (plan_.runsGroups && groupIsFull_ && waves_.size() > 1)
      return; // The code itself goes on to the next wave.
    if (!wave.fiber)
      return endPhase();
    wave.status = Wave::Status::AtBarrier;
    wave.waitSite = site;
    wave.fiber->pause();
  }
  std::uint64_t meet(Wave& wave, std::uint32_t site, abi::LaneMask mask, std::uint32_t flags,
                     abi::LaneMask votes);
  void endRound(Wave& last);
  std::uint32_t checkpoint(Wave& wave, std::uint32_t site, abi::LaneMask mask);
  void split(Wave& wave, std::uint32_t site, abi::LaneMask mask);

private:
  /// Lanes that have left their wave for the rest of the group's run.
  struct SplitWave : Wave {
    std::vector<std::byte> ownSpills;
  };

  void absorbPendingCycles(Wave& wave);
  /// Gives the waves their local ids and live lanes for a group of this size.
  void shapeGroup(const model::Extent& size);
  void run(Wave& wave);
  void runRowOfGroups();
  void runGroupInOrder();
  /// Gives false if some waves have yielded.
  bool runRound();
  /// Runs the waves of a sub-group, which starts at that index of `active_`, as far as they can go.
  /// Gives the index of the next one.
  std::size_t runSubGroup(std::size_t first);
  /// The waves that may go on from their meeting next, if any.
  [[nodiscard]] std::vector<Wave*> nextToMeet(std::span<Wave* const> subGroup) const;
  void holdMeeting(std::span<Wave* const> waves);
  void rejoinSplitWaves();
  void checkConvergence();
  void moveOn(std::uint64_t groups);
  bool mustStop(std::optional<std::uint32_t> site, const WorkItem& item);

  const LaunchPlan& plan_;
  std::span<Wave> waves_;
  model::UnitClock& clock_;
  StopSignal& stop_;
  FindingHandler report_;
  PhaseHandler onPhaseEnd_;
  MeetingHandler onMeeting_;
  GroupDebugger* debugger_ = nullptr;

  model::Chunk chunk_;
  model::Extent group_{};
  std::uint64_t groupsLeft_ = 0;
  std::vector<Wave*> active_; ///< Those that the group has work for, in the order of their turns.
  std::list<SplitWave> splits_;
  std::list<SplitWave> spareSplits_;
  bool groupIsFull_ = true;
  bool groupHasBegun_ = false;
  std::uint64_t yieldedRounds_ = 0; ///< Of the running group.
  std::uint32_t yieldSite_ = 0;
  std::uint32_t fences_ = 0; ///< Of the barrier that the group is gathering at.
};

} // namespace mppasim::exec
