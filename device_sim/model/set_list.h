// The sets of a cache that are in use.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace mppasim::model {

/// Some of a cache's sets, listed so that visiting them takes no longer than filling them did.
struct SetList {
  explicit SetList(std::size_t sets) : isMember(sets) {}

  void add(std::uint32_t index) {
    if (std::exchange(isMember[index], 1) == 0) [[unlikely]]
      members.push_back(index);
  }
  /// Visits the sets in the order in which they were added, and empties the list.
  [[gnu::always_inline]] void takeEach(auto visit) {
    for (const std::uint32_t index : members) {
      isMember[index] = 0;
      [[clang::always_inline]] visit(index);
    }
    members.clear();
  }

  std::vector<std::uint32_t> members;
  std::vector<char> isMember;
};

} // namespace mppasim::model
