// The work-items of a sub-group have a PE each, and on the chip run side by side. Here they take
// turns, a line at a time, and the one in focus goes first. So when the debugger stops it at a
// line, the others are at that line too, or as far on their own paths.
//
// The debugger never calls into the process, which fails on some hosts. It moves the focus by
// writing to `debuggedGroup`, and then lets the process go on until the new work-item arrives.
#include "device_sim/exec/group_debugger.h"

#include "device_sim/results/run_json.h"

#include <fmt/ranges.h>

#include <deque>

namespace mppasim::exec {

DebuggedGroup debuggedGroup;

GroupDebugger::GroupDebugger(const LaunchPlan& plan, std::span<Wave> waves, PagesOfPe pagesOf)
    : plan_(plan), waves_(waves), pagesOf_(std::move(pagesOf)),
      group_(plan.range.groupOf(plan.debuggedItem)) {}

void GroupDebugger::begin() {
  const model::Extent& size = waves_.front().localSize;
  for (Wave& wave : waves_.first(model::volume(size))) {
    items_.push_back({&wave.status, 0, wave.spills, pagesOf_(wave.firstPe)});
    if (plan_.range.globalIdOf(group_, wave.localId) == plan_.debuggedItem)
      debuggedGroup = {.focus = wave.firstItem};
  }
  description_ = describe();
  debuggedGroup.description = description_.c_str();
  debuggedGroup.items = items_.data();
}

void GroupDebugger::groupHasEnded() {
  if (!items_.empty())
    debuggedGroup = {};
  items_.clear();
}

std::string GroupDebugger::describe() const {
  const auto list = [&](const model::Extent& id) {
    return fmt::format("[{}]", fmt::join(std::span(id).first(plan_.range.dimensions), ","));
  };
  std::vector<std::string> items;
  for (const Wave& wave : waves_.first(items_.size()))
    items.push_back(fmt::format(R"({{"global_id":{},"local_id":{}}})",
                                list(plan_.range.globalIdOf(group_, wave.localId)),
                                list(wave.localId)));
  std::vector<std::string> regions;
  for (std::uint32_t index = 0; index < plan_.regions.size(); ++index)
    if (const abi::Region& region = plan_.regions[index];
        region.size != 0 && plan_.kernel.isPaged(plan_.infoOf(index).space))
      regions.push_back(fmt::format(R"({{"name":{},"start":{},"size":{}}})",
                                    results::jsonString(plan_.infoOf(index).name), region.pagedAt,
                                    region.size));
  return fmt::format(
      R"({{"group_id":{},"items":[{}],"regions":[{}],"page_size":{},"pages_per_pe":{}}})",
      list(group_), fmt::join(items, ","), fmt::join(regions, ","), plan_.device.pageSize,
      plan_.device.pagesPerPe);
}

abi::LineTurn GroupDebugger::atLine(Wave& wave, std::uint32_t line) {
  if (wave.groupId != group_)
    return abi::LineTurn::Pass;
  if (items_.empty())
    begin();
  items_[wave.firstItem].line = line;
  return pause(wave);
}

abi::LineTurn GroupDebugger::afterStop(Wave& wave) {
  hasLostFocus_ = debuggedGroup.focus != wave.firstItem;
  return hasLostFocus_ ? pause(wave) : abi::LineTurn::Pass;
}

abi::LineTurn GroupDebugger::pause(Wave& wave) {
  wave.status = Wave::Status::AtLine;
  wave.fiber->pause();
  wave.status = Wave::Status::Ready;
  debuggedGroup.running = wave.firstItem;
  if (debuggedGroup.focus != wave.firstItem)
    return abi::LineTurn::Pass;
  return std::exchange(debuggedGroup.mustStop, 0) != 0 ? abi::LineTurn::Arrive
                                                       : abi::LineTurn::Show;
}

void GroupDebugger::interleave(std::span<Wave* const> waves) {
  std::deque<Wave*> due;
  for (;;) {
    if (due.empty())
      std::ranges::copy_if(waves, std::back_inserter(due),
                           [](const Wave* wave) { return wave->status == Wave::Status::AtLine; });
    if (due.empty())
      return;
    auto next = std::ranges::find(due, debuggedGroup.focus, &Wave::firstItem);
    if (next == due.end())
      next = due.begin();
    (*next)->fiber->resume();
    if (!std::exchange(hasLostFocus_, false))
      due.erase(next);
  }
}

} // namespace mppasim::exec
