// A value for each byte of an allocation, stored as runs of equal ones.
#pragma once

#include "runtime/core/memory_use.h"

#include <iterator>
#include <map>

namespace mppasim::core {

template <typename Value>
class RangeMap {
public:
  /// Calls `visit(value, bytes, offset)` for each run within the use's box. It may change the
  /// value.
  void update(const MemoryUse& use, auto visit) {
    const auto& [rowBytes, rows, slices] = use.shape;
    const std::byte* base = use.memory->view().allocationData;
    const auto updateFrom = [&](const std::byte* start, std::size_t size) {
      const auto offset = static_cast<std::size_t>(start - base);
      updateRange(offset, offset + size, visit);
    };
    if (use.shape.bytes() == 0)
      return;
    if (use.place.row(rows - 1, slices - 1) + rowBytes == use.place.start + use.shape.bytes())
      return updateFrom(use.place.start, use.shape.bytes());
    for (std::size_t z = 0; z < slices; ++z)
      for (std::size_t y = 0; y < rows; ++y)
        updateFrom(use.place.row(y, z), rowBytes);
  }

  void updateRange(std::size_t begin, std::size_t end, const auto& visit) {
    const auto first = splitAt(begin);
    const auto last = splitAt(end);
    for (auto run = first; run != last; ++run)
      visit(run->second, std::next(run)->first - run->first, run->first);

    const auto stop = std::next(last);
    for (auto run = first == runs_.begin() ? std::next(first) : first; run != stop;)
      run = run->second == std::prev(run)->second ? runs_.erase(run) : std::next(run);
  }

  /// Calls `visit(value, bytes)` for each run but the last, which is endless and `Value{}`.
  void forEach(auto visit) const {
    for (auto run = runs_.begin(); std::next(run) != runs_.end(); ++run)
      visit(run->second, std::next(run)->first - run->first);
  }

private:
  using Runs = std::map<std::size_t, Value>;

  Runs::iterator splitAt(std::size_t offset) {
    const auto next = runs_.upper_bound(offset);
    return runs_.try_emplace(next, offset, std::prev(next)->second);
  }

  Runs runs_{{0, Value{}}}; ///< By their first bytes.
};

} // namespace mppasim::core
