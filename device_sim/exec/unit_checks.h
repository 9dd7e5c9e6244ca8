// Connects a unit of the fibers engine, and its checked code, to the checker.
#pragma once

#include "device_sim/abi/check_state.h"
#include "device_sim/check/group_checker.h"
#include "device_sim/exec/stop_signal.h"
#include "device_sim/exec/strand.h"

#include <exception>
#include <span>

namespace mppasim::exec {

check::CheckedLaunch describeForChecker(const LaunchPlan& plan);

/// It wraps the strands' callbacks. The unit still does each access, and keeps the time.
class UnitChecks {
public:
  UnitChecks(const LaunchPlan& plan, const UnitMemory& memory, std::span<Strand> strands,
             StopSignal& stop);
  UnitChecks(const UnitChecks&) = delete;
  UnitChecks& operator=(const UnitChecks&) = delete;

  /// Takes a defect that the unit would find in any run.
  void report(const Defect& defect);
  /// Before a part of an async copy. Without a source, it writes zeros.
  void copy(std::uint32_t site, FatPointer to, std::optional<FatPointer> from, Bytes size);
  /// Throws what went wrong in a callback.
  void finish() const;

private:
  struct Item : abi::CheckState {
    UnitChecks* checks = nullptr;
    bool isWaitingForCopies = false;
  };

  template <auto member>
  struct Hook;

  void begin(Strand& strand, std::uint32_t site);
  void end(Strand& strand, std::uint32_t site);
  std::byte* load(Strand& strand, std::uint32_t site, std::uint32_t region, std::uint64_t offset);
  void store(Strand& strand, std::uint32_t site, std::uint32_t region, std::uint64_t offset,
             abi::ShadowOrigin origin);
  void useUnset(Strand& strand, std::uint32_t site, std::uint32_t use, abi::ShadowOrigin origin);
  void mark(Strand& strand, std::uint32_t site, std::uint64_t mark, std::uint64_t first,
            std::uint64_t second, std::uint64_t third, std::uint64_t fourth);
  std::byte* hostAddress(Strand& strand, std::uint64_t address);
  void barrier(Strand& strand, std::uint32_t site, abi::LaneMask mask, std::uint32_t fences);
  void serve(Strand& strand, std::uint32_t site, abi::LaneMask mask);
  void serveAtomic(Strand& strand, std::uint32_t site);
  void serveCopy(Strand& strand, std::uint32_t site);

  /// What an access needs to know of its site and of the region that that used last.
  struct Route {
    std::uint32_t region = abi::unknownRegion;
    check::AccessKind kind = check::AccessKind::Read;
    bool isPrivate = false;
    bool isPiece = false;
    Bytes size = 0;
    Bytes limit = 0; ///< Offsets below it are in bounds.
    std::uint64_t address = 0;
    std::uint64_t alignmentMask = 0;
  };

  /// Identifies the place and checks its alignment. Null if it is out of bounds.
  const Route* locate(const Strand& strand, std::uint32_t site, FatPointer& place);
  bool reroute(std::uint32_t site, FatPointer& place);
  std::byte* privateShadowAt(const Strand& strand, FatPointer place) const;
  [[nodiscard]] std::string_view nameOfOrigin(abi::ShadowOrigin origin) const;
  [[nodiscard]] check::ItemId idOf(const Strand& strand) const {
    return group_.idOf(strand.firstItem);
  }
  void reportMisaligned(const Strand& strand, std::uint32_t site, FatPointer place);
  void checkSample(const Strand& strand, std::uint32_t site, std::uint32_t image,
                   std::uint64_t sampler, std::uint64_t axis, float coordinate);
  /// Has the work-item stop in the debugger if there was a finding.
  void passOnBreak(Item& item);
  void noteDivergence(const Defect& defect);
  void reportDivergence(const Strand& strand, std::uint32_t site, std::uint32_t fences,
                        bool waitsForCopies);

  const LaunchPlan& plan_;
  const UnitMemory& memory_;
  std::span<Strand> strands_;
  StopSignal& stop_;
  check::LaunchChecker& launch_;
  check::GroupChecker group_;
  abi::Callbacks unit_; ///< The unit's own.
  bool breaks_;

  std::vector<Route> routes_; ///< By site.
  std::vector<Item> items_;
  std::vector<std::byte> privateShadows_;
  std::vector<std::byte> value_;
  std::vector<std::byte> shadow_;
  std::vector<Cycles> eventTimes_; ///< The unit knows an event by the time of its end.

  /// It is found between turns, and waits for its work-item to run so that a debugger can stop
  /// there.
  struct Divergence {
    Defect defect;
    results::Remark other;
  };
  std::optional<Divergence> divergence_;
  std::exception_ptr failure_;
};

} // namespace mppasim::exec
