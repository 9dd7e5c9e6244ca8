// The commands that are known to have ended at some point: what "happens before" it.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

namespace mppasim::check {

struct CommandId {
  std::uint64_t lane = 0;   ///< command_order.cpp explains lanes.
  std::uint64_t number = 0; ///< From 1, in its lane.

  auto operator<=>(const CommandId&) const = default;
};

/// It holds ranges, so all of an in-order queue's past takes one entry.
class CommandSet {
public:
  struct Range {
    CommandId first;
    CommandId last; ///< Of the same lane.
  };

  void add(CommandId command) { add(Range{command, command}); }
  void add(const CommandSet& others);
  [[nodiscard]] bool contains(CommandId command) const;
  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }

private:
  void add(Range range);

  std::vector<Range> ranges_; ///< In order, and apart.
};

} // namespace mppasim::check
