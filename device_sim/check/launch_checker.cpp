#include "device_sim/check/launch_checker.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::check {

LaunchChecker::LaunchChecker(Checker& checker, CheckedLaunch launch)
    : checker_(checker), launch_(std::move(launch)),
      format_(launch_.sites.size(), model::volume(launch_.range.local)) {
  std::map<std::pair<unsigned, std::string_view>, std::uint32_t> lines;
  for (const CheckedSite& site : launch_.sites)
    lineOfSite_.push_back(
        lines.try_emplace({site.source->line, site.source->file}, lineOfSite_.size())
            .first->second);
  if (!launch_.isAsWritten)
    noteUnchecked(
        "optimised",
        "only its optimised code is at hand, so data races and uninitialized values go "
        "unnoticed; it comes from a binary that was built without 'check', or is too large");
}

LaunchChecker::GlobalMemory& LaunchChecker::globalMemory(const CheckedRegion& region) {
  auto known = global_.find(region.allocation);
  if (known == global_.end())
    // What the runtime hasn't announced is a program's variables, which start with values.
    known = global_
                .try_emplace(region.allocation,
                             checker_.allocation(region.allocation, region.allocationSize, true),
                             region.allocationSize)
                .first;
  return known->second;
}

void LaunchChecker::watchLimits() {
  if ((ordering_.lastEpoch() < format_.lastEpoch() && !ordering_.isFull()) ||
      !std::exchange(tracksRaces_, false))
    return;
  noteUnchecked("too-long",
                "it synchronises so often that the rest of the launch isn't checked for races");
}

void LaunchChecker::endGroup() {
  if (--runningGroups_ == 0)
    for (auto& [id, memory] : global_)
      memory.history.dropPassingRows();
}

std::uint64_t LaunchChecker::linearGroup(const model::Extent& group) const {
  return (group[2] * groups_[1] + group[1]) * groups_[0] + group[0];
}

std::vector<std::uint64_t> LaunchChecker::globalIdOf(ItemId item) const {
  const model::NdRange& range = launch_.range;
  const model::Extent group = model::positionIn(range.groups(), item.group);
  const model::Extent local = model::positionIn(range.sizeOfGroup(group), item.index);
  std::vector<std::uint64_t> id(range.dimensions);
  for (unsigned d = 0; d < range.dimensions; ++d)
    id[d] = range.offset[d] + group[d] * range.local[d] + local[d];
  return id;
}

std::string LaunchChecker::nameOf(ItemId item) const {
  const std::vector<std::uint64_t> id = globalIdOf(item);
  return id.size() == 1 ? fmt::format("work-item {}", id[0])
                        : fmt::format("work-item ({})", fmt::join(id, ", "));
}

LaunchChecker::MergedKey LaunchChecker::merged(const FindingKey& key) const {
  const auto [low, high] =
      std::minmax(lineOfSite_[key.site], lineOfSite_[key.otherSite.value_or(key.site)]);
  return {key.kind, low, high, key.cause, key.name};
}

results::Finding* LaunchChecker::count(const FindingKey& key, ItemId item) {
  const auto [place, isNew] = places_.try_emplace(merged(key), findings_.size());
  if (!isNew) {
    ++findings_[place->second].count;
    return nullptr;
  }
  results::Finding& finding =
      findings_.emplace_back(results::Finding{key.kind, std::string(launch_.kernel)});
  finding.setSource(sourceOf(key.site));
  finding.cause = key.cause;
  finding.variable = variableIn(key.name);
  finding.workItem = globalIdOf(item);
  return &finding;
}

void LaunchChecker::announce(results::Finding& finding) {
  // Otherwise it waits for the launch's end, when its count is known.
  if (!settings().breaks)
    return;
  mustBreak_ |= checker_.report(finding);
  finding.count = 0;
}

void LaunchChecker::noteUnchecked(std::string_view cause, std::string_view message) const {
  checker_.report({.kind = results::FindingKind::Unchecked,
                   .kernel = std::string(launch_.kernel),
                   .message = std::string(message),
                   .cause = std::string(cause),
                   .severity = results::Severity::Note});
}

void LaunchChecker::finish() {
  for (results::Finding& finding : findings_)
    if (finding.count != 0)
      checker_.report(std::move(finding));
  for (auto& [id, memory] : global_) {
    for (auto& [use, bytes] : memory.history.footprints(format_)) {
      const auto [site, kind] = use;
      checker_.touch(memory.allocation, {kind, std::move(bytes), sourceOf(site),
                                         std::string(memory.namesAtSites[site])});
    }
  }
  checker_.endLaunch(launch_.kernel);
}

} // namespace mppasim::check
