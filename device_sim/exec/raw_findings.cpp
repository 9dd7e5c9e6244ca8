#include "device_sim/exec/raw_findings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <set>

namespace mppasim::exec {
namespace {

using results::FindingKind;

/// Sorts work-items in the order of dispatch.
auto rankOf(const WorkItem& item) {
  return std::tuple(item.group[2], item.group[1], item.group[0], item.localIndex);
}

std::string describeAccess(const RawFinding& finding, const LaunchPlan& plan) {
  const abi::Region& region = plan.regions[finding.pointer.region];
  const std::string& name = plan.infoOf(finding.pointer.region).name;
  const std::string access =
      fmt::format("{} {} {} byte{}", nameOfItem(finding.item, plan.range),
                  finding.isWrite ? "writes" : "reads", finding.size, finding.size == 1 ? "" : "s");
  const char* outcome = finding.isWrite ? "the write is dropped" : "the read gives zero";
  if (finding.site && validPartOf(plan, *finding.site, finding.pointer).size != 0)
    outcome =
        finding.isWrite ? "the elements outside are dropped" : "the elements outside are zero";

  if (finding.pointer.region == abi::unknownRegion ||
      (region.address != 0 && !region.data &&
       plan.infoOf(finding.pointer.region).space == abi::Space::Global)) {
    const std::uint64_t address = region.address + finding.pointer.offset;
    // Some AArch64 hosts map memory below 2^39.
    const bool isOfHost = address >> 32 != 0 && address < abi::endOfHostAddresses;
    return fmt::format("{} at address {:#x}, which is in no buffer or variable{}; {}", access,
                       address, isOfHost ? ", and in no SVM allocation that is still live" : "",
                       outcome);
  }
  if (const auto image = std::bit_cast<abi::ImageLayout>(region.image); image.channelOrder != 0)
    return fmt::format(
        "{} {} a texel outside {}, which is {}x{}{}; {}", nameOfItem(finding.item, plan.range),
        finding.isWrite ? "writes" : "reads", name, image.width, image.height,
        image.depth * image.arraySize == 1 ? "" : fmt::format("x{}", image.depth * image.arraySize),
        outcome);
  const auto offset = static_cast<std::int64_t>(finding.pointer.offset);
  if (region.address == 0)
    return fmt::format("{} at offset {} of {}, which is NULL; {}", access, offset, name, outcome);
  if (offset >= 0 && finding.size <= region.size &&
      finding.pointer.offset <= region.size - finding.size)
    return fmt::format("{} at offset {} of {}, which is misaligned for an atomic; {}", access,
                       offset, name, outcome);
  return fmt::format("{} at offset {} of {}, which has {} bytes; {}", access, offset, name,
                     region.size, outcome);
}

} // namespace

ValidPart validPartOf(const LaunchPlan& plan, std::uint32_t site, FatPointer pointer) {
  const abi::Site& access = plan.kernel.sites[site];
  const Bytes bound = plan.regions[pointer.region].size;
  ValidPart part{pointer};
  for (Bytes at = 0; access.granule != 0 && at < access.value.size(); at += access.granule) {
    const std::uint64_t offset = pointer.offset + at;
    if (offset >= bound || access.granule > bound - offset)
      continue;
    if (part.size == 0)
      part = {{pointer.region, offset}, at};
    part.size += access.granule;
  }
  return part;
}

std::vector<std::uint64_t> globalIdOf(const WorkItem& item, const model::NdRange& range) {
  const model::Extent local = model::positionIn(range.sizeOfGroup(item.group), item.localIndex);
  const model::Extent id = range.globalIdOf(item.group, local);
  return {id.begin(), id.begin() + range.dimensions};
}

std::string nameOfItem(const WorkItem& item, const model::NdRange& range) {
  const std::vector<std::uint64_t> id = globalIdOf(item, range);
  return id.size() == 1 ? fmt::format("work-item {}", id[0])
                        : fmt::format("work-item ({})", fmt::join(id, ", "));
}

std::string messageOf(const RawFinding& finding, const LaunchPlan& plan) {
  const std::string item = nameOfItem(finding.item, plan.range);
  switch (finding.kind) {
  case FindingKind::BarrierDivergence:
    return item + (plan.kernel.sites[finding.site.value()].kind == abi::SiteKind::Meeting
                       ? " calls a sub-group function that some of its sub-group don't reach"
                       : " waits at a barrier that some of its work-group don't reach");
  case FindingKind::Timeout:
    return "the launch ran out of time with " + item +
           (finding.site ? " in this loop" : " to come");
  default: return describeAccess(finding, plan);
  }
}

void RawFindings::add(const RawFinding& finding) {
  const auto [known, isNew] = first_.try_emplace({finding.kind, finding.site}, finding);
  if (!isNew && rankOf(finding.item) < rankOf(known->second.item))
    known->second = finding;
}

void RawFindings::add(const RawFindings& others) {
  for (const auto& [key, finding] : others.first_)
    add(finding);
}

std::vector<results::Finding> RawFindings::describe(const LaunchPlan& plan) const {
  std::vector<RawFinding> inOrder;
  inOrder.reserve(first_.size());
  for (const auto& [key, finding] : first_)
    inOrder.push_back(finding);
  std::ranges::sort(inOrder, {},
                    [](const RawFinding& f) { return std::tuple(rankOf(f.item), f.site, f.kind); });

  std::vector<results::Finding> findings;
  std::set<std::tuple<FindingKind, std::string, unsigned>> seen;
  for (const RawFinding& finding : inOrder) {
    const SourceLine& where =
        finding.site ? plan.kernel.sites[*finding.site].source : plan.kernel.source;
    if (seen.emplace(finding.kind, where.file, where.line).second)
      findings.push_back(
          {finding.kind, plan.kernel.name, where.file, where.line, messageOf(finding, plan)});
  }
  std::ranges::sort(findings, {},
                    [](const results::Finding& f) { return std::tie(f.file, f.line, f.kind); });
  return findings;
}

} // namespace mppasim::exec
