#include "device_sim/exec/defects.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

namespace mppasim::exec {
namespace {

using results::FindingKind;

std::string nameOfItem(const WorkItem& item, const model::NdRange& range) {
  const model::Extent local = model::positionIn(range.sizeOfGroup(item.group), item.localIndex);
  std::string ids;
  for (unsigned d = 0; d < range.dimensions; ++d)
    ids += fmt::format("{}{}", d == 0 ? "" : ", ",
                       range.offset[d] + item.group[d] * range.local[d] + local[d]);
  return range.dimensions == 1 ? "work-item " + ids : "work-item (" + ids + ")";
}

std::string describeAccess(const Defect& defect, const LaunchPlan& plan) {
  const abi::Region& region = plan.regions[defect.place.region];
  const std::string& name = plan.infoOf(defect.place.region).name;
  const std::string access =
      fmt::format("{} {} {} byte{}", nameOfItem(defect.item, plan.range),
                  defect.isWrite ? "writes" : "reads", defect.size, defect.size == 1 ? "" : "s");
  const char* outcome = defect.isWrite ? "the write is dropped" : "the read gives zero";

  if (defect.place.region == abi::unknownRegion ||
      (region.address != 0 && !region.data &&
       plan.infoOf(defect.place.region).space == abi::Space::Global)) {
    const std::uint64_t address = region.address + defect.place.offset;
    const bool isOfHost = address >> 40 != 0 && address < abi::endOfHostAddresses;
    return fmt::format("{} at address {:#x}, which is in no buffer or variable{}; {}", access,
                       address, isOfHost ? ", and in no SVM allocation that is still live" : "",
                       outcome);
  }
  if (const auto image = std::bit_cast<abi::ImageLayout>(region.image); image.channelOrder != 0)
    return fmt::format(
        "{} {} a texel outside {}, which is {}x{}{}; {}", nameOfItem(defect.item, plan.range),
        defect.isWrite ? "writes" : "reads", name, image.width, image.height,
        image.depth * image.arraySize == 1 ? "" : fmt::format("x{}", image.depth * image.arraySize),
        outcome);
  const auto offset = static_cast<std::int64_t>(defect.place.offset);
  if (region.address == 0)
    return fmt::format("{} at offset {} of {}, which is NULL; {}", access, offset, name, outcome);
  if (offset >= 0 && defect.size <= region.size && defect.place.offset <= region.size - defect.size)
    return fmt::format("{} at offset {} of {}, which is misaligned for an atomic; {}", access,
                       offset, name, outcome);
  return fmt::format("{} at offset {} of {}, which has {} bytes; {}", access, offset, name,
                     region.size, outcome);
}

} // namespace

std::string messageOf(const Defect& defect, const LaunchPlan& plan) {
  const std::string item = nameOfItem(defect.item, plan.range);
  switch (defect.kind) {
  case FindingKind::BarrierDivergence:
    return item + " waits at a barrier that some of its work-group don't reach";
  case FindingKind::Timeout:
    return "the launch ran out of time with " + item + (defect.site ? " in this loop" : " to come");
  default: return describeAccess(defect, plan);
  }
}

void Defects::add(const Defect& defect) {
  const auto [known, isNew] = first_.try_emplace({defect.kind, defect.site}, defect);
  if (!isNew && defect.item < known->second.item)
    known->second = defect;
}

void Defects::add(const Defects& others) {
  for (const auto& [key, defect] : others.first_)
    add(defect);
}

std::vector<results::Finding> Defects::describe(const LaunchPlan& plan) const {
  std::vector<Defect> inOrder;
  inOrder.reserve(first_.size());
  for (const auto& [key, defect] : first_)
    inOrder.push_back(defect);
  std::ranges::sort(inOrder, {}, [](const Defect& d) { return std::tie(d.item, d.site, d.kind); });

  std::vector<results::Finding> findings;
  std::set<std::tuple<FindingKind, std::string, unsigned>> seen;
  for (const Defect& defect : inOrder) {
    const SourceLine& where =
        defect.site ? plan.kernel.sites[*defect.site].source : plan.kernel.source;
    if (seen.emplace(defect.kind, where.file, where.line).second)
      findings.push_back(
          {defect.kind, plan.kernel.name, where.file, where.line, messageOf(defect, plan)});
  }
  std::ranges::sort(findings, {},
                    [](const results::Finding& f) { return std::tie(f.file, f.line, f.kind); });
  return findings;
}

} // namespace mppasim::exec
