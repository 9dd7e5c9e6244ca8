// Checks the work-group that a compute unit is running, and then its next.
#pragma once

#include "device_sim/check/atomic_shadows.h"
#include "device_sim/check/launch_checker.h"

namespace mppasim::check {

/// A work-item's access to local or global memory, which is in bounds.
struct ItemAccess {
  unsigned item = 0; ///< Its index in the group.
  std::uint32_t site = 0;
  std::uint32_t region = 0;
  Bytes offset = 0;
  Bytes size = 0;
  AccessKind kind = AccessKind::Read;
};

/// What a write replaces, and with what. Null where that doesn't matter.
struct Change {
  const std::byte* before = nullptr;
  const std::byte* after = nullptr;
};

/// What an atomic did. A compare-and-swap that failed is a load.
struct AtomicEffect {
  abi::AtomicOp op = abi::AtomicOp::Load;
  std::uint64_t old = 0;
  ShadowedWord operand;
};

class GroupChecker {
public:
  explicit GroupChecker(LaunchChecker& launch);

  /// A group's first work-item begins first.
  void beginItem(unsigned item, const model::Extent& group, unsigned groupSize);
  void endItem();
  [[nodiscard]] ItemId idOf(unsigned item) const { return {order_.id, item}; }

  // Memory, in group_memory.cpp.

  /// Gives the shadow, for which it may use `spare`.
  const std::byte* load(const ItemAccess& access, std::byte* spare);
  /// `source` names where unset bits came from. If it is empty, they may pass, as padding does.
  void store(const ItemAccess& access, const Change& change, const std::byte* shadow,
             std::string_view source);
  /// After a struct's copy, for its members.
  void requireCopiedValue(const ItemAccess& access);
  /// After the atomic. Gives its result's shadow.
  std::uint64_t atomic(ItemAccess access, const void* object, AtomicEffect effect,
                       std::string_view source);
  /// A part of the async copy that was started last, before it is made.
  void copy(const ItemAccess& to, const ItemAccess& from, Change change);

  // Synchronisation, in group_checker.cpp.

  void orderNextAtomic(AtomicOrder order) { nextAtomic_ = order; }
  /// An atomic of OpenCL 1.x tells a work-item nothing if it drops the result.
  void dropResultOfNextAtomic() {
    if (nextAtomic_.form == abi::as_written::AtomicForm::Legacy)
      nextAtomic_.form = abi::as_written::AtomicForm::Update;
  }
  void fence(unsigned item, unsigned fences, AtomicOrder order);
  void fenceSubGroup(const exec::Meeting& meeting, unsigned firstItem);
  /// Reports the work-item if another has given the site other values before the coming barrier.
  void requireSameValues(unsigned item, std::uint32_t site, const model::Extent& values,
                         std::string_view cause, std::string_view what);
  void arriveAtBarrier(unsigned item, std::uint32_t site, unsigned fences);
  void leaveBarrier(unsigned item);
  /// Gives whether it is the group's first divergence, since the others only follow from it.
  bool noteDivergence() { return !std::exchange(hasDiverged_, true); }

  /// Gives the copy's event, which is `event` unless that is 0.
  std::uint64_t startCopy(unsigned item, std::uint32_t site,
                          std::span<const std::uint64_t> operands, std::uint64_t event);
  /// Later copies come after the earlier ones, in the spaces of `fences`.
  void fenceCopies(unsigned item, std::uint32_t site, unsigned fences);
  void waitForEvent(unsigned item, std::uint32_t site, std::uint64_t event);

private:
  /// A region, once it has been used.
  struct Tracked {
    ShadowMemory* shadow = nullptr;
    AccessHistory* history = nullptr; ///< Null for an internal region.
    LaunchChecker::GlobalMemory* global = nullptr;
    Bytes origin = 0;
    bool isGuarded = false; ///< Some accesses are forbidden.
  };

  struct LocalMemory {
    LocalMemory(Bytes size, bool isDefined) : shadow(size, isDefined), history(size) {}
    ShadowMemory shadow;
    AccessHistory history;
  };

  /// A call that all work-items must make alike.
  struct CollectiveCall {
    std::uint32_t site;
    std::vector<std::uint64_t> operands;
    unsigned firstItem;
    unsigned callers = 0;
    std::uint64_t event = 0;
  };

  struct CopyInFlight {
    Epoch epoch;
    std::uint64_t event;
    std::uint32_t site;
    bool isAwaited = false;
    unsigned fences = 0; ///< The spaces in which later copies wait for it.
  };

  /// How an earlier access stands to the one at hand.
  enum class Relation : std::uint8_t { Before, OtherGroup, OtherItem, InFlight };

  struct Race {
    Stamp earlier = 0;
    Relation relation = Relation::Before;
    ByteRange bytes;
    bool isSameValue = false;
  };

  Tracked& tracked(std::uint32_t region) {
    if (tracked_[region].shadow == nullptr) [[unlikely]]
      track(region);
    return tracked_[region];
  }
  void track(std::uint32_t region);
  void admit(const ItemAccess& access, Tracked& memory, Epoch epoch, const Change& change = {});
  /// Gives whether that was all that `record` would do.
  bool recordIfSimple(const ItemAccess& access, const Tracked& memory, Stamp stamp);
  void noteRegionOfSite(const ItemAccess& access, const Tracked& memory);
  void checkGuards(const ItemAccess& access, const Tracked& memory);
  void reportUnsetInGlobal(const ItemAccess& access, std::string_view source, Tracked& memory);

  // Races, in group_races.cpp.
  [[nodiscard]] bool isCopy(std::uint32_t site) const {
    const abi::SiteKind kind = kernel_.sites[site].kind;
    return kind == abi::SiteKind::CopyIn || kind == abi::SiteKind::CopyOut;
  }
  class Recorder;
  void record(const ItemAccess& access, const Tracked& memory, Stamp stamp, const Change& change);
  void reportRace(const ItemAccess& access, const Race& race);
  [[nodiscard]] std::string explainRace(const ItemAccess& access, const Race& race) const;

  CollectiveCall& joinCall(unsigned item, std::uint32_t site,
                           std::span<const std::uint64_t> operands);
  void closeCalls();
  void reportDivergence(std::string_view cause, std::uint32_t site, unsigned item,
                        std::string_view what);

  LaunchChecker& launch_;
  const exec::LaunchPlan& plan_ = launch_.plan();
  const abi::KernelLayout& kernel_ = plan_.kernel;
  StampFormat format_ = launch_.format();
  std::vector<Tracked> tracked_;
  std::map<std::uint32_t, LocalMemory> local_;
  std::vector<std::uint32_t> regionAtSite_; ///< The last one that the site was seen to use.

  GroupOrder order_;
  std::vector<ItemOrder> items_;
  unsigned itemsLeft_ = 0;
  AtomicOrder nextAtomic_;
  bool hasDiverged_ = false;

  struct Barrier {
    std::uint32_t site;
    unsigned fences;
    unsigned firstItem; ///< It runs first, so its leaving ends the barrier for the whole group.
  };
  std::optional<Barrier> gathering_;
  std::uint32_t lastBarrier_ = 0;

  struct FirstValues {
    std::uint32_t site;
    unsigned item;
    model::Extent values;
  };
  std::vector<FirstValues> firstValues_; ///< For `requireSameValues`.

  std::vector<CollectiveCall> calls_; ///< Since the last barrier.
  std::vector<unsigned> callsMade_;   ///< By each work-item.
  std::vector<CopyInFlight> copies_;
  std::uint64_t lastEvent_ = 0;
};

} // namespace mppasim::check
