// A compute unit at work: it runs a chunk of a launch's groups, and keeps its time.
#pragma once

#include "device_sim/exec/access_replay.h"
#include "device_sim/exec/atomics.h"
#include "device_sim/exec/checks.h"
#include "device_sim/exec/device_enqueue.h"
#include "device_sim/exec/dma.h"
#include "device_sim/exec/pe_monitor.h"
#include "device_sim/exec/printer.h"
#include "device_sim/exec/scheduler.h"

namespace mppasim::exec {

/// Kept behind a pointer, since most units find and print nothing.
struct UnitMessages {
  RawFindings findings;
  std::string printed;
};

struct UnitResult {
  model::UnitCost cost;
  model::Counters counters;
  model::GlobalAtomicQueues atomicQueues;
  std::unique_ptr<UnitMessages> messages;
};

/// Owns the parts of a unit, and passes each call from generated code to the part that serves it.
/// Each engine derives from this and adds its form of the page caches. An object runs one chunk
/// after the other, on the thread that made it.
class Unit {
public:
  virtual ~Unit() = default;
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  /// `index` is the chunk's position in the dispatch.
  void start(const model::Chunk& chunk, std::size_t index,
             std::span<model::LaunchProbe* const> probes);
  Scheduler::Progress advance();
  void awaitChildren() {
    settlePages();
    enqueue_.awaitChildren();
  }
  [[nodiscard]] std::optional<std::uint32_t> siteOfLongWait() const {
    return scheduler_.siteOfLongWait();
  }
  UnitResult finish();

protected:
  Unit(const LaunchPlan& plan, StopSignal& stop);

  virtual void prefetch(unsigned pe, model::Page page) = 0;
  /// Charges the clock for accesses that have only been logged.
  virtual void settlePages() {}
  virtual void flushPages() = 0;
  virtual void dropLocalLines() = 0;
  /// Only if the kernel `asksPe`.
  [[nodiscard]] virtual std::uint64_t loadMisses(unsigned pe) const = 0;

  /// Charges a PE for an access that passes its cache by, at a place among the launch's pages.
  void accessDirectly(const abi::Site& site, abi::Space space, unsigned pe, Bytes pagedAt) {
    const model::Fare fare = clock_.fareOf(directAccessAt(site), space == abi::Space::Local);
    tellBypass(probes_, site, {pe}, fare);
    clock_.pay(pe, fare, pagedAt);
  }

  /// Wraps a member function of the scheduler or of an engine for `abi::Callbacks`. An exception
  /// can't pass through generated code, so it is handed to the stop signal.
  template <auto member>
  struct Callback;

  const LaunchPlan& plan_;
  std::vector<Wave> waves_;
  UnitMemory memory_;
  model::UnitClock clock_;
  model::Probes probes_;
  std::unique_ptr<AccessReplay> replay_; ///< If the code logs accesses.

  void attach(GroupDebugger& debugger) { scheduler_.attach(debugger); }

private:
  std::vector<Wave> makeWaves();
  void serve(Wave& wave, std::uint32_t site, abi::LaneMask mask);
  void servePrefetch(const Wave& wave, std::uint32_t site, unsigned lane);
  void fence(bool flushes);
  void endPhase(bool flushes);
  void holdMeeting(const Meeting& meeting, unsigned firstItem);
  void report(const RawFinding& finding);
  void tellCounts();

  StopSignal& stop_;
  Scheduler scheduler_;
  std::unique_ptr<UnitChecks> checks_; ///< Only for `mppasim check`.
  Atomics atomics_;
  Dma dma_;
  Printer printer_;
  DeviceEnqueue enqueue_;
  PeMonitor monitor_;
  RawFindings findings_;
  std::vector<std::uint64_t> accessCounts_;
  std::vector<std::uint64_t> blockCounts_;
  model::Chunk chunk_;
  unsigned parts_ = 1; ///< If groups have a PE each, the chunk is cut into a part for each PE.
};

template <typename Part, typename Result, typename... Parameters,
          Result (Part::*member)(Wave&, Parameters...)>
struct Unit::Callback<member> {
  static Result call(abi::WaveState* state, Parameters... arguments) noexcept {
    auto& wave = static_cast<Wave&>(*state->current);
    Unit& unit = *wave.unit;
    if (&wave != state)
      wave.groupId = state->groupId;
    try {
      if (unit.replay_) [[unlikely]]
        unit.replay_->catchUp(wave);
      unit.scheduler_.absorbCycles(static_cast<Wave&>(*state));
      if constexpr (std::is_same_v<Part, Scheduler>)
        return (unit.scheduler_.*member)(wave, arguments...);
      else
        return (static_cast<Part&>(unit).*member)(wave, arguments...);
    } catch (...) {
      unit.stop_.fail();
      if constexpr (std::is_pointer_v<Result>)
        return reinterpret_cast<Result>(wave.scratch);
      else
        return Result(1);
    }
  }
};

std::unique_ptr<Unit> makeFibersUnit(const LaunchPlan& plan, StopSignal& stop);
std::unique_ptr<Unit> makeLockstepUnit(const LaunchPlan& plan, StopSignal& stop);

} // namespace mppasim::exec
