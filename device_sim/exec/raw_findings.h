// Collects what goes wrong in a launch, cheaply enough for a kernel that does it all the time.
#pragma once

#include "device_sim/exec/launch_plan.h"
#include "device_sim/exec/wave.h"
#include "device_sim/results/finding.h"

#include <functional>
#include <map>
#include <vector>

namespace mppasim::exec {

/// A finding as an engine comes upon it, before it is put in words.
struct RawFinding {
  results::FindingKind kind = results::FindingKind::OutOfBounds;
  std::optional<std::uint32_t> site;
  WorkItem item;
  FatPointer pointer; ///< Of an access.
  Bytes size = 0;     ///< Of an access.
  bool isWrite = false;
};

/// The elements of an access that are in bounds. They are consecutive.
struct ValidPart {
  FatPointer pointer;
  Bytes skipped = 0; ///< The bytes before them.
  Bytes size = 0;
};

/// For a load or store at an identified pointer. Any other site has none.
ValidPart validPartOf(const LaunchPlan& plan, std::uint32_t site, FatPointer pointer);

using FindingHandler = std::function<void(const RawFinding&)>;

std::vector<std::uint64_t> globalIdOf(const WorkItem& item, const model::NdRange& range);
std::string nameOfItem(const WorkItem& item, const model::NdRange& range);
std::string messageOf(const RawFinding& finding, const LaunchPlan& plan);

/// Keeps the first work-item's finding at each site, so the result doesn't depend on the order in
/// which the engine and the host's threads came upon them.
class RawFindings {
public:
  void add(const RawFinding& finding);
  void add(const RawFindings& others);
  [[nodiscard]] bool empty() const { return first_.empty(); }

  /// One of a kind for each source line.
  [[nodiscard]] std::vector<results::Finding> describe(const LaunchPlan& plan) const;

private:
  std::map<std::pair<results::FindingKind, std::optional<std::uint32_t>>, RawFinding> first_;
};

} // namespace mppasim::exec
