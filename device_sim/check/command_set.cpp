#include "device_sim/check/command_set.h"

#include <algorithm>

namespace mppasim::check {

void CommandSet::add(Range range) {
  // The ranges that it overlaps or touches become one with it.
  const auto first = std::ranges::lower_bound(
      ranges_, CommandId{range.first.lane, range.first.number - 1}, {}, &Range::last);
  const auto end = std::ranges::upper_bound(
      first, ranges_.end(), CommandId{range.last.lane, range.last.number + 1}, {}, &Range::first);
  if (first == end) {
    ranges_.insert(first, range);
    return;
  }
  *first = {std::min(first->first, range.first), std::max((end - 1)->last, range.last)};
  ranges_.erase(first + 1, end);
}

void CommandSet::add(const CommandSet& others) {
  if (ranges_.empty())
    ranges_ = others.ranges_;
  else if (&others != this)
    for (const Range& range : others.ranges_)
      add(range);
}

bool CommandSet::contains(CommandId command) const {
  const auto range = std::ranges::lower_bound(ranges_, command, {}, &Range::last);
  return range != ranges_.end() && range->first <= command;
}

} // namespace mppasim::check
