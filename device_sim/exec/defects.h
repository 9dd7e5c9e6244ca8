// Collects what goes wrong in a launch, cheaply enough for a kernel that does it all the time.
#pragma once

#include "device_sim/exec/unit_memory.h"
#include "device_sim/results/finding.h"

#include <compare>
#include <map>
#include <vector>

namespace mppasim::exec {

struct WorkItem {
  model::Extent group{};
  unsigned localIndex = 0;

  bool operator==(const WorkItem&) const = default;
  /// By the order of dispatch.
  std::strong_ordering operator<=>(const WorkItem& other) const {
    return std::tie(group[2], group[1], group[0], localIndex) <=>
           std::tie(other.group[2], other.group[1], other.group[0], other.localIndex);
  }
};

struct Defect {
  results::FindingKind kind = results::FindingKind::OutOfBounds;
  std::optional<std::uint32_t> site;
  WorkItem item;
  FatPointer place; ///< Of an access.
  Bytes size = 0;   ///< Of an access.
  bool isWrite = false;
};

std::string messageOf(const Defect& defect, const LaunchPlan& plan);

/// Keeps the first work-item's defect at each site, so the result doesn't depend on the order in
/// which the engine and the host's threads came upon them.
class Defects {
public:
  void add(const Defect& defect);
  void add(const Defects& others);
  [[nodiscard]] bool empty() const { return first_.empty(); }

  /// One of a kind for each source line.
  [[nodiscard]] std::vector<results::Finding> describe(const LaunchPlan& plan) const;

private:
  std::map<std::pair<results::FindingKind, std::optional<std::uint32_t>>, Defect> first_;
};

} // namespace mppasim::exec
