// What the groups of a checked launch have in common: global memory, the order of events, and the
// findings. One thread runs all the groups, so the results never depend on the host.
#pragma once

#include "device_sim/check/access_history.h"
#include "device_sim/check/checker.h"

#include <fmt/format.h>

#include <tuple>
#include <utility>

template <>
struct fmt::formatter<mppasim::check::ByteRange> : formatter<std::string_view> {
  auto format(mppasim::check::ByteRange range, format_context& context) const {
    return formatter<std::string_view>::format(describeBytes(range), context);
  }
};

namespace mppasim::check {

struct ItemId {
  std::uint64_t group = 0; ///< Linear, as is the index.
  unsigned index = 0;

  bool operator==(const ItemId&) const = default;
};

/// Findings with the same key are one, with a count.
struct FindingKey {
  results::FindingKind kind;
  std::string_view cause;
  std::uint32_t site;
  std::string_view name;                  ///< Of a region or scalar.
  std::optional<std::uint32_t> otherSite; ///< Of a race.
};

class LaunchChecker final : public exec::LaunchChecks {
public:
  /// The first `atomic_and` or `atomic_or` that left some of a word's bits unset.
  struct MaskedWord {
    ItemId item;
    std::uint32_t site;
    std::uint32_t region;
    ByteRange bytes;
  };

  struct GlobalMemory {
    GlobalMemory(std::shared_ptr<Allocation> whole, const abi::BufferArgument& buffer)
        : allocation(std::move(whole)), data(buffer.allocationData),
          history(buffer.allocationSize) {}

    std::shared_ptr<Allocation> allocation;
    const std::byte* data;
    AccessHistory history;
    std::optional<AccessHistory::Footprints> screened; ///< Takes the place of the history's.
    std::map<std::uint32_t, std::string_view> namesAtSites;
    /// By offset. Other masks may set the rest, so they are only reported at the launch's end.
    std::map<Bytes, MaskedWord> partlyMasked;
  };

  /// An address in a work-item's private memory.
  struct PrivatePointer {
    ItemId owner;
    std::uint64_t address;
  };

  LaunchChecker(Checker& checker, LaunchOrigin origin, const exec::LaunchPlan& plan);

  std::unique_ptr<exec::UnitChecks> checkUnit(const exec::UnitMemory& memory,
                                              std::span<exec::Wave> waves,
                                              exec::StopSignal& stop) override;
  /// Hands the findings and the bytes that were touched to the checker.
  void finish() override;

  [[nodiscard]] const exec::LaunchPlan& plan() const { return plan_; }
  [[nodiscard]] const config::CheckSettings& settings() const { return checker_.settings(); }
  [[nodiscard]] const StampFormat& format() const { return format_; }
  Ordering& ordering() { return ordering_; }
  GlobalMemory& globalMemory(const abi::BufferArgument& buffer);
  /// Those that were stored to local or global memory, by where on the host they were stored.
  auto& privatePointers() { return privatePointers_; }

  void noteScope(std::uint32_t atomicSite, abi::as_written::Scope scope) {
    using enum abi::as_written::Scope;
    hasNarrowScope_[atomicSite] = scope != Device && scope != AllDevices;
  }
  /// Whether the site's latest atomic was for no more than its own work-group.
  [[nodiscard]] bool hasNarrowScope(std::uint32_t site) const { return hasNarrowScope_[site]; }

  /// False once the launch has outgrown the stamps or the graph.
  [[nodiscard]] bool tracksRaces() const { return tracksRaces_; }
  /// Call it after each new epoch.
  void watchLimits();
  void beginGroup() { ++runningGroups_; }
  void endGroup();

  [[nodiscard]] std::uint64_t linearGroup(const model::Extent& group) const;
  [[nodiscard]] std::string nameOf(ItemId item) const {
    return exec::nameOfItem(workItem(item), plan_.range);
  }
  [[nodiscard]] const SourceLine& sourceOf(std::uint32_t site) const {
    return plan_.kernel.sites[site].source;
  }

  /// Counts a finding. Only if its key is new does `describe` write its message and remarks.
  template <typename Describe>
  void report(const FindingKey& key, ItemId item, Describe describe) {
    if (results::Finding* finding = count(key, item)) {
      describe(*finding);
      announce(*finding);
    }
  }
  /// The same for a plain message, which is the work-item's name and then `what`.
  template <typename... Parts>
  void reportThat(const FindingKey& key, ItemId item, fmt::format_string<Parts...> what,
                  Parts&&... parts) {
    report(key, item, [&](results::Finding& finding) {
      finding.message = nameOf(item) + ' ' + fmt::format(what, std::forward<Parts>(parts)...);
    });
  }
  [[nodiscard]] bool hasReported(const FindingKey& key) const {
    return indexOfKey_.contains(merged(key));
  }
  /// Whether the work-item should stop in the debugger, which it is then expected to do.
  bool takeBreak() { return std::exchange(mustBreak_, false); }

private:
  using MergedKey = std::tuple<results::FindingKind, std::uint32_t, std::uint32_t, std::string_view,
                               std::string_view>;

  [[nodiscard]] MergedKey merged(const FindingKey& key) const;
  [[nodiscard]] exec::WorkItem workItem(ItemId item) const {
    return {model::positionIn(groups_, item.group), item.index};
  }
  /// An allocation's use by the launch: a write if there is one.
  struct HostUse {
    const GlobalMemory* memory;
    std::uint32_t site;
    AccessKind kind;
  };
  void reportHostOverlaps(std::vector<HostUse> uses);
  results::Finding* count(const FindingKey& key, ItemId item);
  void reportPartlyMasked(GlobalMemory& memory);
  void announce(results::Finding& finding);
  void noteUnchecked(std::string_view cause, std::string_view message) const;

  Checker& checker_;
  LaunchOrigin origin_;
  const exec::LaunchPlan& plan_;
  model::Extent groups_ = plan_.range.groups();
  StampFormat format_;
  Ordering ordering_;
  bool tracksRaces_ = true;
  unsigned runningGroups_ = 0;
  std::map<std::uint64_t, GlobalMemory> global_;
  std::unordered_map<const std::byte*, PrivatePointer> privatePointers_;
  std::vector<bool> hasNarrowScope_ = std::vector<bool>(plan_.kernel.sites.size());

  std::vector<std::uint32_t> lineOfSite_; ///< The first site on the same line.
  std::map<MergedKey, std::size_t> indexOfKey_;
  std::vector<results::Finding> findings_;
  bool mustBreak_ = false;
};

} // namespace mppasim::check
