// A compute unit at work: it runs its share of a launch's groups and keeps its time.
#pragma once

#include "device_sim/abi/device_runtime.h"
#include "device_sim/exec/printed_text.h"
#include "device_sim/exec/private_sums.h"
#include "device_sim/exec/stop_signal.h"
#include "device_sim/exec/strand.h"
#include "device_sim/model/dispatch.h"
#include "device_sim/model/probe.h"
#include "device_sim/model/unit_clock.h"

#include <exception>
#include <memory>
#include <span>

namespace mppasim::exec {

class UnitChecks;

/// Most units have neither.
struct UnitMessages {
  Defects defects;
  std::string printed;
};

struct UnitResult {
  model::UnitCost cost;
  model::Counters counters;
  std::unique_ptr<UnitMessages> messages;
};

/// Each engine derives from this and adds its form of the page caches. An object serves one share
/// after the other, on the thread that made it.
class Unit {
public:
  enum class Progress : std::uint8_t { Done, EndOfRow, Spinning };

  virtual ~Unit();
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  /// `index` is the share's place in the dispatch.
  void start(const model::Chunk& chunk, std::size_t index,
             std::span<model::LaunchProbe* const> observers);
  /// Runs until there is a reason to let other units run.
  Progress advance();
  /// For a unit that spins: runs the launch's child kernels that can start.
  void awaitChildren();
  /// Throws what went wrong in a callback.
  UnitResult finish();

protected:
  /// Each strand has `width` lanes, and private memory for `privateLanes`.
  Unit(const LaunchPlan& plan, StopSignal& stop, unsigned width, unsigned privateLanes);

  virtual void prefetch(unsigned pe, model::Page page) = 0;
  virtual void flushPages() = 0;

  /// Wraps a member function for `abi::Callbacks`. An exception can't pass through generated
  /// code, so it stops the launch and waits for `finish`.
  template <auto member>
  struct Callback;

  /// Reads or writes a lane's private memory, which is sliced in a wave.
  void movePrivate(const Strand& strand, unsigned lane, FatPointer place,
                   std::span<std::byte> bytes, bool isWrite) const;
  /// Identifies `place`, and records a defect unless `size` bytes are in bounds there.
  bool admit(const Strand& strand, unsigned lane, std::uint32_t site, FatPointer& place, Bytes size,
             bool isWrite) {
    place = memory_.identify(place);
    if (size <= memory_.room(place))
      return true;
    refuse(strand, lane, site, place, size, isWrite);
    return false;
  }

  /// Sets the cause of the events that follow.
  void blame(const Strand& strand, std::uint32_t site, std::uint32_t region) {
    if (probe_) [[unlikely]]
      probe_.cause = {site, region, &strand.groupId, strand.firstItem - strand.firstPe};
  }

  const LaunchPlan& plan_;
  UnitMemory memory_;
  model::UnitClock clock_;
  model::Probes probe_;
  std::vector<Strand> strands_;

private:
  /// The source or target of an async copy.
  struct CopySide {
    FatPointer place;
    Bytes step; ///< From one element to the next.
    bool isWrite;
  };

  /// Lays the strands over a group of this size.
  void shapeGroup(const model::Extent& size);
  void runRowOfGroups();
  void runGroupInTurn();
  bool runRound();
  /// After a round, reports the strands that aren't all at one barrier or all done.
  void noteDivergence();
  void run(Strand& strand);
  void moveOn(std::uint64_t groups);
  bool mustStop(std::optional<std::uint32_t> site, const WorkItem& item);
  void endPhase();
  void noteDefect(const Defect& defect);
  void tellAccessCounts();
  void refuse(const Strand& strand, unsigned lane, std::uint32_t site, FatPointer place, Bytes size,
              bool isWrite);
  /// Takes over the cycles that the strand's code has counted.
  void absorbCycles(Strand& strand);

  void barrier(Strand& strand, std::uint32_t site, abi::LaneMask mask, std::uint32_t fences);
  void endRound(Strand& strand);
  std::uint32_t checkpoint(Strand& strand, std::uint32_t site, abi::LaneMask mask);

  // In unit_services.cpp.
  void serve(Strand& strand, std::uint32_t site, abi::LaneMask mask);
  void servePrefetch(const Strand& strand, std::uint32_t site, unsigned lane);
  void copyRow(const Strand& strand, std::uint32_t site, CopySide to, CopySide from,
               Bytes elementSize, std::uint64_t count);
  Cycles serveCopy(const Strand& strand, std::uint32_t site, bool isIn);
  void serveWait(const Strand& strand, std::uint32_t site);
  bool servePrintf(const Strand& strand, std::uint32_t site, unsigned lane);

  // In unit_enqueue.cpp.
  std::uint64_t callRuntime(const Strand& strand, std::uint32_t site, unsigned lane);
  abi::EnqueueRequest readEnqueue(const Strand& strand, unsigned lane, std::uint32_t site);
  /// Empty if they are out of bounds.
  template <typename T>
  std::vector<T> readOperand(const Strand& strand, unsigned lane, std::uint32_t site, unsigned row,
                             std::uint64_t count);

  // In unit_atomics.cpp.
  void serveAtomic(Strand& strand, std::uint32_t site, abi::LaneMask mask);
  void serveAtomicIn(std::uint32_t region, Strand& strand, const abi::Site& site,
                     abi::LaneMask mask);

  StopSignal& stop_;
  unsigned width_;
  unsigned privateLanes_;
  std::vector<abi::ScratchRow> scratch_;
  std::vector<abi::ScratchRow> privateMemory_;
  std::vector<abi::ScratchRow> spills_;
  PrivateSums sums_;
  std::vector<std::uint64_t> accessCounts_;

  model::Chunk chunk_;
  model::Extent group_{};
  std::span<Strand> active_; ///< Those that the group has work for.
  bool groupIsFull_ = true;
  bool done_ = false;
  bool groupHasBegun_ = false;
  std::uint32_t fences_ = 0; ///< Of the barrier that the group is gathering at.
  Defects defects_;
  std::unique_ptr<UnitChecks> checks_; ///< Only for `mppasim check`.
  PrintedText printed_;
  std::exception_ptr failure_;
};

template <typename Engine, typename Result, typename... Parameters,
          Result (Engine::*member)(Strand&, Parameters...)>
struct Unit::Callback<member> {
  static Result call(abi::StrandState* state, Parameters... arguments) noexcept {
    auto& strand = static_cast<Strand&>(*state->current);
    Unit& unit = *strand.unit;
    if (&strand != state)
      strand.groupId = state->groupId;
    try {
      unit.absorbCycles(static_cast<Strand&>(*state));
      return (static_cast<Engine&>(unit).*member)(strand, arguments...);
    } catch (...) {
      unit.failure_ = std::current_exception();
      unit.stop_.raise();
      if constexpr (std::is_pointer_v<Result>)
        return reinterpret_cast<Result>(strand.scratch);
      else
        return Result(1);
    }
  }
};

std::unique_ptr<Unit> makeFibersUnit(const LaunchPlan& plan, StopSignal& stop);
std::unique_ptr<Unit> makeLockstepUnit(const LaunchPlan& plan, StopSignal& stop);

} // namespace mppasim::exec
