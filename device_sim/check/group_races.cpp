// The race detector for the work-items of one launch.
//
// Two accesses race if they touch the same byte, at least one writes, they aren't both atomic
// within each other's scope, and neither happens before the other. Each access gets a stamp of its
// epoch, work-item, site and kind. The access history keeps at most two stamps for each granule of
// memory, and a new access is compared with those. An earlier access happens before it if the same
// work-item made it, if a barrier that fences the space has come between, or if it is an async copy
// that was waited for. Only when none of these holds and the kinds conflict is the graph of
// releases and acquires searched (ordering.cpp). If that fails too, it is a race.
//
// What remains is to choose the stamps to keep. A new access replaces one that happens before it
// and conflicts with no more than it does. Otherwise it can often be dropped: work-items run one
// after the other, each up to its next barrier, so whatever would race with the new access also
// races with an earlier one of its kind that is unordered with it. The second stamp is for the
// cases where that fails: the kinds differ, or a barrier or release may yet order one but not the
// other.
#include "device_sim/check/group_checker.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::check {

using results::Finding;
using results::FindingKind;

namespace {

constexpr std::string_view raceCause(bool isSameValue, AccessKind a, AccessKind b) {
  if (isSameValue)
    return "same-value";
  return writes(a) && writes(b) ? "write-write" : "read-write";
}

} // namespace

/// One access, granule by granule.
class GroupChecker::Recorder {
public:
  Recorder(GroupChecker& group, const ItemAccess& access, const Tracked& memory, Stamp stamp,
           Change change)
      : group_(group), launch_(group.launch_), format_(launch_.format()), access_(access),
        memory_(memory),
        space_(memory.global != nullptr ? SharedSpace::Global : SharedSpace::Local), stamp_(stamp),
        change_(change) {}

  /// `granule` counts from the start of the access.
  [[gnu::always_inline]] void settle(AccessHistory::Block& block, Bytes cell, ByteRange granule) {
    const Remembered first = recall(block.first[cell].get(), granule);
    const Remembered second =
        recall(block.second != nullptr ? block.second[cell].get() : 0, granule);
    const bool hasReleases = launch_.ordering().hasReleases();

    if (first.isReplaceable || (access_.kind == AccessKind::Write && !first.coversNew)) {
      if (!first.isTogether || !first.coversNew)
        block.first[cell].set(stamp_);
      if (second.isReplaceable && block.second != nullptr)
        block.second[cell].set(0);
      return;
    }
    // After a barrier that doesn't fence this space, the first reader could write and never meet
    // its own read. A second reader is kept for that.
    const bool firstSuffices =
        first.relation == Relation::OtherGroup ||
        (first.relation == Relation::OtherItem && !group_.kernel_.hasBarriers);
    if (first.coversNew && (first.isTogether || (firstSuffices && !hasReleases)))
      return;
    if (second.coversNew &&
        (second.isTogether || (second.relation != Relation::Before && !hasReleases)))
      return;
    block.second = memory_.history->secondRow(memory_.origin + access_.offset + granule.offset,
                                              hasReleases || !first.coversNew);
    block.second[cell].set(stamp_);
  }

  [[nodiscard]] const Race& race() const { return race_; }

private:
  struct Remembered {
    Relation relation = Relation::Before;
    bool isReplaceable = true;
    bool coversNew = false;
    bool isTogether = false;
  };

  [[gnu::always_inline]] Remembered recall(Stamp earlier, ByteRange granule) {
    if (earlier == 0)
      return {};
    const AccessKind kind = StampFormat::kindOf(earlier);
    Relation relation = relationTo(earlier);
    // Local memory still has the stamps of the unit's earlier groups.
    if (relation == Relation::OtherGroup && space_ == SharedSpace::Local)
      return {};
    if (relation != Relation::Before &&
        (conflict(kind, access_.kind) ||
         (relation == Relation::OtherGroup && isOutOfScope(earlier)))) [[unlikely]] {
      if (relation != Relation::InFlight && wasAcquired(earlier))
        relation = Relation::Before;
      else
        noteRace(earlier, relation, granule);
    }
    return {relation, relation == Relation::Before && covers(access_.kind, kind),
            covers(kind, access_.kind), format_.areTogether(earlier, stamp_)};
  }

  [[nodiscard, gnu::always_inline]] Relation relationTo(Stamp earlier) const {
    if (format_.areTogether(earlier, stamp_))
      return Relation::Before;
    const Epoch epoch = format_.epochOf(earlier);
    if (!launch_.ordering().belongsTo(epoch, group_.order_))
      return Relation::OtherGroup;
    if (group_.lastEvent_ != 0 && group_.isCopy(format_.siteOf(earlier))) {
      const auto copy = std::ranges::find(group_.copies_, epoch, &CopyInFlight::epoch);
      const bool isDone = copy == group_.copies_.end() ||
                          (group_.isCopy(access_.site) && (copy->fences & fenceFor(space_)) != 0);
      return isDone ? Relation::Before : Relation::InFlight;
    }
    return format_.itemOf(earlier) == access_.item ||
                   epoch < group_.order_.fenced[static_cast<unsigned>(space_)]
               ? Relation::Before
               : Relation::OtherItem;
  }

  /// Atomics of two work-groups are atomic to each other only if both have the device's scope.
  [[nodiscard]] bool isOutOfScope(Stamp earlier) const {
    return isAtomic(access_.kind) &&
           (writes(access_.kind) || writes(StampFormat::kindOf(earlier))) &&
           (launch_.hasNarrowScope(access_.site) ||
            launch_.hasNarrowScope(format_.siteOf(earlier)));
  }

  [[gnu::cold]] bool wasAcquired(Stamp earlier) {
    const Knowledge known = group_.items_[access_.item].known;
    if (known == 0)
      return false;
    // A search that fails is long, so a race that is known already isn't looked into again.
    return launch_.hasReported(
               {FindingKind::DataRace, raceCause(false, StampFormat::kindOf(earlier), access_.kind),
                access_.site, group_.plan_.infoOf(access_.region).name, format_.siteOf(earlier)}) ||
           launch_.ordering().knows(known, format_.epochOf(earlier), format_.itemOf(earlier),
                                    space_);
  }

  [[gnu::cold]] void noteRace(Stamp earlier, Relation relation, ByteRange granule) {
    const bool isSameValue = change_.before != nullptr &&
                             StampFormat::kindOf(earlier) == AccessKind::Write &&
                             std::memcmp(change_.before + granule.offset,
                                         change_.after + granule.offset, granule.size) == 0;
    if (isSameValue && !launch_.settings().reportsSameValue)
      return;
    const Bytes offset = access_.offset + granule.offset;
    if (race_.earlier == earlier && race_.bytes.offset + race_.bytes.size == offset) {
      race_.bytes.size += granule.size;
      race_.isSameValue &= isSameValue;
    } else if (race_.earlier == 0 || (race_.isSameValue && !isSameValue)) {
      race_ = {earlier, relation, {offset, granule.size}, isSameValue};
    }
  }

  GroupChecker& group_;
  LaunchChecker& launch_;
  const StampFormat& format_;
  const ItemAccess& access_;
  const Tracked& memory_;
  SharedSpace space_;
  Stamp stamp_;
  Change change_;
  Race race_;
};

void GroupChecker::record(const ItemAccess& access, const Tracked& memory, Stamp stamp,
                          const Change& change) {
  Recorder recorder(*this, access, memory, stamp, change);
  for (Bytes done = 0; done < access.size;) {
    const Bytes at = memory.origin + access.offset + done;
    const Bytes end = done + std::min(access.size - done, blockSize - at % blockSize);
    AccessHistory::Block block = memory.history->blockFor(at, end - done);
    const Bytes granule = Bytes{1} << block.granuleShift;
    for (Bytes cell = at % blockSize >> block.granuleShift; done < end; ++cell, done += granule) {
      if (block.first[cell].get() == 0)
        block.first[cell].set(stamp);
      else
        recorder.settle(block, cell, {done, granule});
    }
  }
  if (recorder.race().earlier != 0 && kernel_.isAsWritten) [[unlikely]]
    reportRace(access, recorder.race());
}

void GroupChecker::reportRace(const ItemAccess& access, const Race& race) {
  const abi::RegionInfo& region = plan_.infoOf(access.region);
  const std::uint32_t otherSite = format_.siteOf(race.earlier);
  const AccessKind otherKind = StampFormat::kindOf(race.earlier);
  const auto actor = [&](std::uint32_t site, ItemId item) {
    return (isCopy(site) ? "an async copy by the group of " : "") + launch_.nameOf(item);
  };

  const FindingKey key{FindingKind::DataRace, raceCause(race.isSameValue, otherKind, access.kind),
                       access.site, region.name, otherSite};
  launch_.report(key, idOf(access.item), [&](Finding& finding) {
    const std::string other =
        actor(otherSite, {launch_.ordering().groupOf(format_.epochOf(race.earlier)),
                          format_.itemOf(race.earlier)});
    finding.message =
        fmt::format("{} {} {} of {} in {} memory, which {} {}{}",
                    actor(access.site, idOf(access.item)), verbFor(access.kind), race.bytes,
                    region.name, region.space == abi::Space::Local ? "local" : "global", other,
                    verbFor(otherKind), race.isSameValue ? " with the same value" : "");
    finding.remarks.push_back(
        {launch_.sourceOf(otherSite),
         fmt::format("{} {} here; {}", other, verbFor(otherKind), explainRace(access, race))});
  });
}

std::string GroupChecker::explainRace(const ItemAccess& access, const Race& race) const {
  if (isAtomic(access.kind) && isAtomic(StampFormat::kindOf(race.earlier)))
    return "it is in another work-group, so both atomics need memory_scope_device";
  if (race.relation == Relation::OtherGroup)
    return "it is in another work-group, and no barrier orders those";
  if (race.relation == Relation::InFlight)
    return "the copy is in flight until wait_group_events returns";
  if (format_.epochOf(race.earlier) >= order_.phase || order_.phase == order_.first)
    return "no barrier lies between the two";
  return fmt::format(
      "the barrier between the two, at line {}, lacks {}", launch_.sourceOf(lastBarrier_).line,
      tracked_[access.region].global == nullptr ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE");
}

} // namespace mppasim::check
