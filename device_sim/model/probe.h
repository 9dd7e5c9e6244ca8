// How a tool watches a launch's use of global memory. Both engines tell it the same things.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/nd_range.h"
#include "device_sim/model/pe_vectors.h"

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace mppasim::model {

class UnitClock;

/// Pages are numbered within a launch, from 1.
using Page = std::uint32_t;
constexpr Page noPage = 0;

/// Some neighbouring PEs, all in one aligned block of 16. Bit `i` stands for PE `first + i`.
struct PeSet {
  unsigned first = 0;
  std::uint32_t mask = 1;

  [[nodiscard]] unsigned size() const { return std::popcount(mask); }
};

/// A place in a kernel that may use memory.
struct ProbedSite {
  std::string_view file;
  unsigned line = 0;
  bool isIndirect = false; ///< Its address comes from memory or a hash.
};

/// A buffer or variable.
struct ProbedRegion {
  std::string_view name;
  std::optional<unsigned> parameter;
  std::uint64_t allocation = 0; ///< Of a region in global memory; else 0.
  Bytes origin = 0;             ///< Within the allocation.
  Bytes size = 0;
  /// Where its first byte lies: `pagedAt / pageSize` is its first page. Regions may share pages.
  Bytes pagedAt = 0;
};

/// Its texts last as long as the kernel's program.
struct ProbedLaunch {
  ProbedSite kernel;
  std::vector<ProbedSite> sites;
  std::vector<ProbedRegion> regions;
  Page pageCount = 0;
  unsigned pes = 0; ///< How many of a unit's PEs have work.
};

/// The access that a unit's events are attributed to.
struct Cause {
  std::uint32_t site = 0;
  std::uint32_t region = 0;
  const Extent* group = nullptr;
  unsigned itemOnPe0 = 0; ///< PE `p` runs the work-item with the linear local id `itemOnPe0 + p`.
};

/// Traffic that doesn't go through a PE's cache. That includes stores if caches write through,
/// and loads if there are none.
enum class Bypass : std::uint8_t { Atomic, CopyIn, CopyOut, CopyWait, Store, Load };

/// Watches one unit's chunk of a launch, on the thread that runs it. A PE's events come in its own
/// order, but how those of different PEs interleave or are batched is up to the engine. A `stall`
/// is what each of the PEs waits, leaving aside the queue for the link.
class UnitProbe {
public:
  virtual ~UnitProbe() = default;

  /// Comes before the clock is charged for it.
  virtual void fault(const Cause&, PeSet, Page, Page /*evicted*/, Cycles /*stall*/) {}
  /// The same for PEs that each fault on their own page. Bit `i` of the set has element `i`.
  virtual void faultEach(const Cause& cause, PeSet pes, const PeWords* pages,
                         const PeWords* evicted, Cycles stall) {
    forEachPe(pes.mask, [&](unsigned index) {
      fault(cause, {pes.first + index}, (*pages)[index], (*evicted)[index], stall);
    });
  }
  /// A write-back is told when it becomes certain: at the first write to a page that is held.
  virtual void writeBack(const Cause&, PeSet, Page, Cycles /*stall*/) {}
  virtual void writeBackEach(const Cause& cause, PeSet pes, const PeWords* pages, Cycles stall) {
    forEachPe(pes.mask, [&](unsigned index) {
      writeBack(cause, {pes.first + index}, (*pages)[index], stall);
    });
  }
  virtual void prefetch(const Cause&, PeSet, Page, Page /*evicted*/, Cycles /*stall*/) {}
  /// The first use of a prefetched page.
  virtual void awaitPrefetch(const Cause&, PeSet, Page, Cycles /*stall*/) {}
  /// A barrier or the launch's end takes the page from these PEs.
  virtual void flush(PeSet, Page) {}
  virtual void bypass(const Cause&, PeSet, Bypass, Bytes /*each*/, Cycles /*stall*/) {}
  /// Loads or stores used this much in all. Only complete for `LaunchProbe::wantsDetail`.
  virtual void use(std::uint32_t /*site*/, std::uint32_t /*region*/, Bytes) {}
  /// So many work-items ran a block of the `CodeProfile`. Only for `LaunchProbe::wantsDetail`.
  virtual void ran(std::uint32_t /*block*/, std::uint64_t /*times*/) {}
  /// After the last event.
  virtual void finish() {}
};

class LaunchProbe {
public:
  virtual ~LaunchProbe() = default;

  /// Asks for slower code, which counts its accesses and keeps the clock exact at each fault.
  [[nodiscard]] virtual bool wantsDetail() const { return false; }
  /// `chunks` units will take part.
  virtual void begin(const ProbedLaunch& launch, std::size_t chunks) = 0;
  /// Called once for each chunk, from any thread. `chunk` indexes `LaunchCost::units`. The result
  /// and `clock` must last until `UnitProbe::finish`.
  virtual UnitProbe& probeFor(std::size_t chunk, const UnitClock& clock) = 0;
};

/// The probes that watch one unit. It passes each event on to all of them, with its cause.
class Probes {
public:
  void attach(std::span<LaunchProbe* const> launch, std::size_t chunk, const UnitClock& clock) {
    probes_.clear();
    firstPe = 0;
    for (LaunchProbe* probe : launch)
      probes_.push_back(&probe->probeFor(chunk, clock));
  }

  /// Whether anyone is watching.
  explicit operator bool() const { return !probes_.empty(); }

  /// As in `tell(&UnitProbe::flush, pes, page)`. An event that takes a cause is given `cause`.
  template <typename... Parameters>
  void tell(void (UnitProbe::*event)(Parameters...), auto... arguments) const {
    for (UnitProbe* probe : probes_) {
      if constexpr (sizeof...(arguments) == sizeof...(Parameters))
        (probe->*event)(onUnit(arguments)...);
      else
        (probe->*event)(cause, onUnit(arguments)...);
    }
  }

  Cause cause;
  unsigned firstPe = 0; ///< As `UnitClock::firstPe`. Probes hear of the unit's real PEs.

private:
  static auto onUnit(auto argument) { return argument; }
  [[nodiscard]] PeSet onUnit(PeSet pes) const { return {pes.first + firstPe, pes.mask}; }

  std::vector<UnitProbe*> probes_;
};

} // namespace mppasim::model
