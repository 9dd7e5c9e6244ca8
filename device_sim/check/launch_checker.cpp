#include "device_sim/check/launch_checker.h"

#include "device_sim/check/unit_checker.h"

#include <algorithm>

namespace mppasim::check {

std::unique_ptr<exec::LaunchChecks> Checker::beginChecks(const exec::LaunchPlan& plan) {
  return std::make_unique<LaunchChecker>(*this, starting_, plan);
}

LaunchChecker::LaunchChecker(Checker& checker, LaunchOrigin origin, const exec::LaunchPlan& plan)
    : checker_(checker), origin_(origin), plan_(plan),
      format_(plan.kernel.sites.size(), model::volume(plan.range.local)) {
  std::map<std::pair<unsigned, std::string_view>, std::uint32_t> lines;
  for (const abi::Site& site : plan.kernel.sites)
    lineOfSite_.push_back(
        lines.try_emplace({site.source.line, site.source.file}, lineOfSite_.size()).first->second);
  if (!plan.kernel.isAsWritten)
    noteUnchecked(
        "optimised",
        "only its optimised code is at hand, so data races and uninitialized values go "
        "unnoticed; it comes from a binary that was built without 'check', or is too large");
}

std::unique_ptr<exec::UnitChecks> LaunchChecker::checkUnit(const exec::UnitMemory& memory,
                                                           std::span<exec::Wave> waves,
                                                           exec::StopSignal& stop) {
  return std::make_unique<UnitChecker>(*this, memory, waves, stop);
}

LaunchChecker::GlobalMemory& LaunchChecker::globalMemory(const abi::BufferArgument& buffer) {
  // An allocation that the runtime hasn't announced holds a program's variables, which start set.
  auto allocation = checker_.allocation(buffer.allocation, buffer.allocationSize, true);
  return global_.try_emplace(buffer.allocation, std::move(allocation), buffer).first->second;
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

LaunchChecker::MergedKey LaunchChecker::merged(const FindingKey& key) const {
  const auto [low, high] =
      std::minmax(lineOfSite_[key.site], lineOfSite_[key.otherSite.value_or(key.site)]);
  return {key.kind, low, high, key.cause, key.name};
}

results::Finding* LaunchChecker::count(const FindingKey& key, ItemId item) {
  const auto [known, isNew] = indexOfKey_.try_emplace(merged(key), findings_.size());
  if (!isNew) {
    ++findings_[known->second].count;
    return nullptr;
  }
  results::Finding& finding = findings_.emplace_back(results::Finding{key.kind, plan_.kernel.name});
  finding.setSource(sourceOf(key.site));
  finding.cause = key.cause;
  finding.program = origin_.program;
  finding.variable = variableIn(key.name);
  finding.workItem = exec::globalIdOf(workItem(item), plan_.range);
  return &finding;
}

void LaunchChecker::announce(results::Finding& finding) {
  // A debugger needs the finding now. Without one it is reported at the launch's end, with its
  // count.
  if (!settings().breaks)
    return;
  mustBreak_ |= checker_.report(finding);
  finding.count = 0;
}

void LaunchChecker::noteUnchecked(std::string_view cause, std::string_view message) const {
  checker_.report({.kind = results::FindingKind::Unchecked,
                   .kernel = plan_.kernel.name,
                   .message = std::string(message),
                   .cause = std::string(cause),
                   .severity = results::Severity::Note});
}

void LaunchChecker::reportPartlyMasked(GlobalMemory& memory) {
  ShadowMemory& shadow = memory.allocation->shadow;
  for (const auto& [offset, word] : memory.partlyMasked) {
    if (shadow.isDefined(offset, word.bytes.size))
      continue;
    shadow.fill(offset, word.bytes.size, true);
    const std::string& name = plan_.infoOf(word.region).name;
    reportThat({results::FindingKind::Uninitialized, "store", word.site, name}, word.item,
               "masks {} of {}, whose other bits are still uninitialized when the launch ends",
               word.bytes, name);
  }
}

/// Only CL_MEM_USE_HOST_PTR lets two allocations overlap. A device may keep a copy of each.
void LaunchChecker::reportHostOverlaps(std::vector<HostUse> uses) {
  std::ranges::sort(uses, {},
                    [](const HostUse& use) { return std::pair(use.memory->data, use.site); });
  for (auto low = uses.begin(); low != uses.end(); ++low) {
    const std::byte* end = low->memory->data + low->memory->allocation->size;
    for (auto high = low + 1; high != uses.end() && high->memory->data < end; ++high) {
      if (!writes(low->kind) && !writes(high->kind))
        continue;
      const auto [writer, other] = writes(low->kind) ? std::pair(low, high) : std::pair(high, low);
      const std::string_view name = writer->memory->namesAtSites.at(writer->site);
      results::Finding finding{results::FindingKind::ApiMisuse, plan_.kernel.name};
      finding.setSource(sourceOf(writer->site));
      finding.cause = "clCreateBuffer";
      finding.variable = variableIn(name);
      finding.message = fmt::format(
          "the kernel writes {} and also uses {}, but CL_MEM_USE_HOST_PTR made the two over the "
          "same host memory; use one buffer, or sub-buffers of one",
          name, other->memory->namesAtSites.at(other->site));
      checker_.reportOnHost(std::move(finding));
    }
  }
}

void LaunchChecker::finish() {
  for (auto& [id, memory] : global_)
    reportPartlyMasked(memory);
  for (results::Finding& finding : findings_)
    if (finding.count != 0)
      checker_.report(std::move(finding));

  std::vector<HostUse> hostUses;
  for (auto& [id, memory] : global_) {
    std::optional<HostUse> strongest;
    for (auto& [use, bytes] :
         memory.screened ? std::move(*memory.screened) : memory.history.footprints(format_)) {
      const auto [site, kind] = use;
      if (!strongest || (writes(kind) && !writes(strongest->kind)))
        strongest = {&memory, site, kind};
      checker_.touch(
          origin_.command, memory.allocation,
          {kind, std::move(bytes), sourceOf(site), std::string(memory.namesAtSites[site])});
    }
    if (strongest)
      hostUses.push_back(*strongest);
  }
  reportHostOverlaps(std::move(hostUses));
}

} // namespace mppasim::check
