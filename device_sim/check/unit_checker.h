// Connects a unit of the fibers engine, and its checked code, to the checker.
#pragma once

#include "device_sim/abi/check_state.h"
#include "device_sim/check/group_checker.h"

#include <span>

namespace mppasim::check {

using exec::FatPointer;
using exec::RawFinding;
using exec::Wave;

/// It wraps the waves' callbacks. The unit still does each access, and keeps the time.
class UnitChecker final : public exec::UnitChecks {
public:
  UnitChecker(LaunchChecker& launch, const exec::UnitMemory& memory, std::span<Wave> waves,
              exec::StopSignal& stop);

  void report(const RawFinding& raw) override;
  void fenceSubGroup(const exec::Meeting& meeting, unsigned firstItem) override {
    group_.fenceSubGroup(meeting, firstItem);
  }
  void copy(std::uint32_t site, FatPointer to, std::optional<FatPointer> from, Bytes size) override;

private:
  struct Item : abi::CheckState {
    UnitChecker* checker = nullptr;
    bool isWaitingForCopies = false;
    /// The latest pointer to private memory that it has loaded, if that is another work-item's.
    std::optional<LaunchChecker::PrivatePointer> borrowed;
  };

  template <auto member>
  struct Hook;

  void begin(Wave& wave, std::uint32_t site);
  void end(Wave& wave, std::uint32_t site);
  std::byte* load(Wave& wave, std::uint32_t site, std::uint32_t region, std::uint64_t offset);
  void store(Wave& wave, std::uint32_t site, std::uint32_t region, std::uint64_t offset,
             abi::ShadowOrigin origin);
  void useUnset(Wave& wave, std::uint32_t site, std::uint32_t use, abi::ShadowOrigin origin);
  void mark(Wave& wave, std::uint32_t site, std::uint64_t mark, std::uint64_t first,
            std::uint64_t second, std::uint64_t third, std::uint64_t fourth);
  void barrier(Wave& wave, std::uint32_t site, abi::LaneMask mask, std::uint32_t fences);
  void serve(Wave& wave, std::uint32_t site, abi::LaneMask mask);
  void serveAtomic(Wave& wave, std::uint32_t site);
  void serveEventCall(Wave& wave, std::uint32_t site);
  void serveCopy(Wave& wave, std::uint32_t site);

  /// Caches what the accesses of a site need to know, for the region that it used last.
  struct Route {
    std::uint32_t region = abi::unknownRegion;
    AccessKind kind = AccessKind::Read;
    bool isPrivate = false;
    bool isPiece = false;
    Bytes size = 0;
    Bytes limit = 0; ///< Offsets below it are in bounds.
    std::uint64_t address = 0;
    std::uint64_t alignmentMask = 0;
  };

  /// Identifies the pointer and checks its alignment. Null if it is out of bounds.
  const Route* locate(const Wave& wave, std::uint32_t site, FatPointer& pointer);
  bool reroute(const Wave& wave, std::uint32_t site, FatPointer& pointer);
  std::byte* loadValidPart(const Wave& wave, std::uint32_t site, FatPointer pointer);
  void storeValidPart(const Wave& wave, std::uint32_t site, FatPointer pointer);
  std::byte* privateShadowAt(const Wave& wave, FatPointer pointer) const;
  [[nodiscard]] std::string_view nameOfOrigin(abi::ShadowOrigin origin) const;
  [[nodiscard]] ItemId idOf(const Wave& wave) const { return group_.idOf(wave.firstItem); }
  void reportMisaligned(const Wave& wave, std::uint32_t site, FatPointer pointer);
  // A variable has one address in all work-items, so a pointer doesn't say whose it is.
  void notePointerStore(const Wave& wave, FatPointer slot);
  void notePointerLoad(const Wave& wave, FatPointer slot);
  void checkOwner(const Wave& wave, std::uint32_t site, FatPointer pointer);
  void checkBroadcast(const Wave& wave, std::uint32_t site, const model::Extent& id);
  void checkColourType(const Wave& wave, std::uint32_t site, std::uint32_t image,
                       abi::as_written::ColourType type, bool isWrite);
  void checkSample(const Wave& wave, std::uint32_t site, std::uint32_t image, std::uint64_t sampler,
                   std::uint64_t axis, float coordinate);
  /// Has the work-item stop in the debugger if there was a finding.
  void passOnBreak(Item& item);
  void noteDivergence(const RawFinding& raw);
  void reportDivergence(const Wave& wave, std::uint32_t site, std::uint32_t fences,
                        bool waitsForCopies);

  const exec::LaunchPlan& plan_;
  const exec::UnitMemory& memory_;
  std::span<Wave> waves_;
  exec::StopSignal& stop_;
  LaunchChecker& launch_;
  GroupChecker group_;
  abi::Callbacks unit_; ///< The unit's own callbacks, which the wrappers go on to call.
  bool breaks_;

  std::vector<Route> routes_; ///< By site.
  std::vector<Item> items_;
  std::vector<std::byte> privateShadows_;
  std::vector<std::byte> value_;
  std::vector<std::byte> shadow_;
  std::vector<Cycles> eventTimes_; ///< The unit knows an event by the time of its end.

  /// The other side of a divergent barrier. That is found between turns, but only reported when a
  /// work-item runs again, so that a debugger can stop in it.
  std::optional<results::Remark> divergence_;
};

} // namespace mppasim::check
