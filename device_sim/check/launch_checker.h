// What the groups of a checked launch have in common: global memory, the order of events, and the
// findings. One thread runs all the groups, so the results never depend on the host.
#pragma once

#include "device_sim/check/access_history.h"
#include "device_sim/check/checker.h"
#include "device_sim/model/nd_range.h"

#include <tuple>
#include <utility>

namespace mppasim::check {

struct CheckedSite {
  const SourceLine* source = nullptr;
  bool isCopy = false;
};

/// A buffer or variable.
struct CheckedRegion {
  std::string_view name;
  Bytes size = 0;
  bool isLocal = false;
  bool isInternal = false;    ///< Only built-ins use it, and they know what they do.
  bool startsDefined = false; ///< In local memory.
  bool holdsStructs = false;  ///< Likewise.
  // In global memory.
  std::uint64_t allocation = 0;
  Bytes allocationSize = 0;
  Bytes origin = 0;
  bool mayBeRead = true;
  bool mayBeWritten = true;
};

struct CheckedLaunch {
  std::string_view kernel;
  model::NdRange range;
  std::vector<CheckedSite> sites;
  std::vector<CheckedRegion> regions;
  bool hasBarriers = false;
  bool isAsWritten = false; ///< Else it is optimised, and its races may be the compiler's doing.
};

struct ItemId {
  std::uint64_t group = 0; ///< Linear, as is the index.
  unsigned index = 0;
};

/// Findings with the same key are one, with a count.
struct FindingKey {
  results::FindingKind kind;
  std::string_view cause;
  std::uint32_t site;
  std::string_view name;                  ///< Of a region or scalar.
  std::optional<std::uint32_t> otherSite; ///< Of a race.
};

class LaunchChecker {
public:
  struct GlobalMemory {
    GlobalMemory(std::shared_ptr<Allocation> whole, Bytes size)
        : allocation(std::move(whole)), history(size) {}

    std::shared_ptr<Allocation> allocation;
    AccessHistory history;
    std::map<std::uint32_t, std::string_view> namesAtSites;
  };

  LaunchChecker(Checker& checker, CheckedLaunch launch);

  [[nodiscard]] const CheckedLaunch& launch() const { return launch_; }
  [[nodiscard]] const config::CheckSettings& settings() const { return checker_.settings(); }
  [[nodiscard]] const StampFormat& format() const { return format_; }
  Ordering& ordering() { return ordering_; }
  GlobalMemory& globalMemory(const CheckedRegion& region);

  /// False once the launch has outgrown the stamps or the graph.
  [[nodiscard]] bool tracksRaces() const { return tracksRaces_; }
  /// Call it after each new epoch.
  void watchLimits();
  void beginGroup() { ++runningGroups_; }
  void endGroup();

  [[nodiscard]] std::uint64_t linearGroup(const model::Extent& group) const;
  [[nodiscard]] std::string nameOf(ItemId item) const;
  [[nodiscard]] const SourceLine& sourceOf(std::uint32_t site) const {
    return *launch_.sites[site].source;
  }

  /// Only for the first of its like is `describe` called, to write the message and any remarks.
  template <typename Describe>
  void report(const FindingKey& key, ItemId item, Describe describe) {
    if (results::Finding* finding = count(key, item)) {
      describe(*finding);
      announce(*finding);
    }
  }
  [[nodiscard]] bool hasReported(const FindingKey& key) const {
    return places_.contains(merged(key));
  }
  /// Whether the work-item should stop in the debugger, which it is then expected to do.
  bool takeBreak() { return std::exchange(mustBreak_, false); }

  /// Hands the findings and the bytes that were touched to the checker.
  void finish();

private:
  using MergedKey = std::tuple<results::FindingKind, std::uint32_t, std::uint32_t, std::string_view,
                               std::string_view>;

  [[nodiscard]] MergedKey merged(const FindingKey& key) const;
  [[nodiscard]] std::vector<std::uint64_t> globalIdOf(ItemId item) const;
  results::Finding* count(const FindingKey& key, ItemId item);
  void announce(results::Finding& finding);
  void noteUnchecked(std::string_view cause, std::string_view message) const;

  Checker& checker_;
  CheckedLaunch launch_;
  model::Extent groups_ = launch_.range.groups();
  StampFormat format_;
  Ordering ordering_;
  bool tracksRaces_ = true;
  unsigned runningGroups_ = 0;
  std::map<std::uint64_t, GlobalMemory> global_;

  std::vector<std::uint32_t> lineOfSite_; ///< The first site on the same line.
  std::map<MergedKey, std::size_t> places_;
  std::vector<results::Finding> findings_;
  bool mustBreak_ = false;
};

} // namespace mppasim::check
