#include "device_sim/check/group_checker.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::check {

using results::Finding;
using results::FindingKind;

GroupChecker::GroupChecker(LaunchChecker& launch)
    : launch_(launch), tracked_(plan_.regions.size()), regionAtSite_(kernel_.sites.size()) {}

void GroupChecker::beginItem(unsigned item, const model::Extent& group, unsigned groupSize) {
  if (item != 0)
    return;
  launch_.beginGroup();
  order_ = {.id = launch_.linearGroup(group)};
  order_.phase = launch_.ordering().newEpoch(order_);
  launch_.watchLimits();
  items_.resize(groupSize);
  for (unsigned index = 0; index < groupSize; ++index)
    items_[index] = {.index = index, .epoch = order_.phase};
  callsMade_.assign(groupSize, 0);
  itemsLeft_ = groupSize;
  hasDiverged_ = false;
  firstValues_.clear();
  lastEvent_ = 0;
  for (auto& [index, memory] : local_)
    if (!plan_.infoOf(index).isInternal && !plan_.infoOf(index).isByValue)
      memory.shadow.fill(0, plan_.regions[index].size, false);
}

void GroupChecker::endItem() {
  if (--itemsLeft_ != 0)
    return;
  closeCalls();
  for (const CopyInFlight& copy : copies_)
    if (!hasDiverged_)
      launch_.report({FindingKind::BarrierDivergence, "unwaited-event", copy.site}, idOf(0),
                     [&](Finding& finding) {
                       finding.message = fmt::format(
                           "the work-group of {} ends without having waited for this copy's event",
                           launch_.nameOf(idOf(0)));
                     });
  copies_.clear();
  launch_.endGroup();
}

void GroupChecker::fence(unsigned item, unsigned fences, AtomicOrder order) {
  launch_.ordering().passFence(order_, items_[item], fences, order);
  launch_.watchLimits();
}

void GroupChecker::fenceSubGroup(const exec::Meeting& meeting, unsigned firstItem) {
  launch_.ordering().passSubGroupBarrier(order_, std::span(items_).subspan(firstItem),
                                         meeting.present, meeting.flags);
  launch_.watchLimits();
}

void GroupChecker::requireSameValues(unsigned item, std::uint32_t site, const model::Extent& values,
                                     std::string_view cause, std::string_view what) {
  const auto first = std::ranges::find(firstValues_, site, &FirstValues::site);
  if (first == firstValues_.end())
    firstValues_.push_back({site, item, values});
  else if (first->values != values && !hasDiverged_)
    reportDivergence(cause, site, item,
                     fmt::format("{} than {}", what, launch_.nameOf(idOf(first->item))));
}

void GroupChecker::arriveAtBarrier(unsigned item, std::uint32_t site, unsigned fences) {
  if (!gathering_)
    gathering_ = {site, fences, item};
  if (gathering_->site == site && gathering_->fences != fences)
    reportDivergence("different-arguments", site, item,
                     "gives this barrier other flags than the rest of its work-group");
  gathering_->fences |= fences;
  gathering_->firstItem = std::min(gathering_->firstItem, item);
}

void GroupChecker::leaveBarrier(unsigned item) {
  if (!gathering_ || gathering_->firstItem != item)
    return;
  closeCalls();
  firstValues_.clear();
  std::erase_if(copies_, [](const CopyInFlight& copy) { return copy.isAwaited; });
  launch_.ordering().passBarrier(order_, items_, gathering_->fences);
  launch_.watchLimits();
  lastBarrier_ = std::exchange(gathering_, std::nullopt)->site;
}

GroupChecker::CollectiveCall& GroupChecker::joinCall(unsigned item, std::uint32_t site,
                                                     std::span<const std::uint64_t> operands) {
  const unsigned index = callsMade_[item]++;
  if (index == calls_.size())
    calls_.push_back({site, {operands.begin(), operands.end()}, item});
  CollectiveCall& call = calls_[index];
  ++call.callers;
  if (call.site != site)
    reportDivergence("async-copy", site, item,
                     fmt::format("makes this call, where {} made the one at line {}",
                                 launch_.nameOf(idOf(call.firstItem)),
                                 launch_.sourceOf(call.site).line));
  else if (!std::ranges::equal(call.operands, operands))
    reportDivergence(
        "different-arguments", site, item,
        fmt::format(
            "makes this call with other arguments than {}, but they must be the same for the "
            "whole work-group",
            launch_.nameOf(idOf(call.firstItem))));
  return call;
}

void GroupChecker::closeCalls() {
  for (const CollectiveCall& call : calls_)
    if (call.callers != items_.size())
      reportDivergence("async-copy", call.site, call.firstItem,
                       fmt::format("makes this call, but {} of the {} in its work-group {}",
                                   items_.size() - call.callers, items_.size(),
                                   items_.size() - call.callers == 1 ? "doesn't" : "don't"));
  if (!calls_.empty())
    std::ranges::fill(callsMade_, 0);
  calls_.clear();
}

void GroupChecker::reportDivergence(std::string_view cause, std::uint32_t site, unsigned item,
                                    std::string_view what) {
  if (noteDivergence())
    launch_.reportThat({FindingKind::BarrierDivergence, cause, site}, idOf(item), "{}", what);
}

std::uint64_t GroupChecker::startCopy(unsigned item, std::uint32_t site,
                                      std::span<const std::uint64_t> operands,
                                      std::uint64_t event) {
  CollectiveCall& call = joinCall(item, site, operands);
  if (call.callers == 1) {
    call.event = event != 0 && event <= lastEvent_ ? event : ++lastEvent_;
    copies_.push_back({launch_.ordering().newEpoch(order_), call.event, site});
    launch_.watchLimits();
  }
  return call.event;
}

void GroupChecker::fenceCopies(unsigned item, std::uint32_t site, unsigned fences) {
  if (const std::uint64_t operand = fences; joinCall(item, site, {&operand, 1}).callers == 1)
    for (CopyInFlight& copy : copies_)
      copy.fences |= fences;
}

void GroupChecker::waitForEvent(unsigned item, std::uint32_t site, std::uint64_t event) {
  joinCall(item, site, {&event, 1});
  if (event > lastEvent_)
    reportDivergence("invalid-event", site, item, "waits for an event that no copy has given");
  for (CopyInFlight& copy : copies_)
    copy.isAwaited |= copy.event == event;
}

} // namespace mppasim::check
