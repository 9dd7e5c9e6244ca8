// The dispatch rule and the page cache in their plainest form, sharing no code with the simulator.
#pragma once

#include "tests/support/test_device.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

namespace mppasim::test {

struct OracleDevice {
  std::size_t pageSize = 8192;
  std::size_t pagesPerPe = 10;
  std::size_t computeUnits = 16;
  std::size_t pesPerUnit = 16;
  std::size_t ways = 0; ///< If any, pages are the lines of a write-through cache.
  bool isLru = ways != 0;
  bool splitsAll = false;
  bool hasGroupsOnPes = false;
};

inline void PrintTo(const OracleDevice& device, std::ostream* out) {
  *out << device.computeUnits << 'x' << device.pesPerUnit << "PEs-" << device.pagesPerPe << 'x'
       << device.pageSize << 'B';
  if (device.ways != 0)
    *out << '-' << device.ways << "ways";
  *out << (device.isLru ? "-lru" : "") << (device.splitsAll ? "-all" : "")
       << (device.hasGroupsOnPes ? "-lw" : "");
}

using Figures = std::map<std::string, std::uint64_t>;

/// One PE. Buffers are numbered as the caller likes, and positions count 4-byte words.
class OraclePe {
public:
  OraclePe(const OracleDevice& device, Figures& figures) : device_(device), figures_(figures) {}

  void read(int buffer, std::size_t word, std::size_t count = 1) {
    touch(buffer, word, count, "page_faults", false);
  }
  void write(int buffer, std::size_t word, std::size_t count = 1) {
    if (device_.ways != 0)
      figures_["bytes_out"] += 4 * count;
    else
      touch(buffer, word, count, "page_faults", true);
  }
  void prefetch(int buffer, std::size_t word, std::size_t count) {
    touch(buffer, word, count, "prefetches", false);
  }
  void flush() {
    while (!pages_.empty())
      evict();
  }

private:
  struct Page {
    int buffer;
    std::size_t number;
    bool written;
  };

  void touch(int buffer, std::size_t word, std::size_t count, const char* figure, bool writes) {
    const std::size_t pageWords = device_.pageSize / 4;
    for (auto number = word / pageWords; number <= (word + count - 1) / pageWords; ++number) {
      const auto held = std::ranges::find_if(
          pages_, [&](const Page& page) { return page.buffer == buffer && page.number == number; });
      if (held != pages_.end()) {
        held->written |= writes;
        if (device_.isLru && std::string(figure) != "prefetches")
          std::rotate(held, held + 1, pages_.end());
        continue;
      }
      if (device_.ways != 0)
        makeRoomInSet(number);
      else if (pages_.size() == device_.pagesPerPe)
        evict();
      pages_.push_back({buffer, number, writes});
      ++figures_[figure];
      figures_["bytes_in"] += device_.pageSize;
    }
  }

  /// Right for kernels that read one buffer, wherever it lies.
  void makeRoomInSet(std::size_t number) {
    const std::size_t sets = device_.pagesPerPe / device_.ways;
    const auto isInSet = [&](const Page& page) { return page.number % sets == number % sets; };
    if (std::cmp_equal(std::ranges::count_if(pages_, isInSet), device_.ways))
      pages_.erase(std::ranges::find_if(pages_, isInSet));
  }

  void evict() {
    if (pages_.front().written) {
      ++figures_["write_backs"];
      figures_["bytes_out"] += device_.pageSize;
    }
    pages_.pop_front();
  }

  const OracleDevice& device_;
  Figures& figures_;
  std::deque<Page> pages_; ///< Oldest first.
};

/// What the work-item with a linear id does between two barriers.
using Phase = std::function<void(OraclePe&, std::size_t id)>;

/// Which of `parts` even runs of `count` things has the one at `index`.
inline std::size_t partWith(std::size_t index, std::size_t count, std::size_t parts) {
  std::size_t part = 0;
  while (index >= count * (part + 1) / parts)
    ++part;
  return part;
}

inline Figures expectedFigures(const OracleDevice& device, Range range,
                               const std::vector<Phase>& phases) {
  range.global.resize(3, 1);
  range.local.resize(3, 1);
  const std::vector<std::size_t>& global = range.global;
  const std::vector<std::size_t>& local = range.local;
  const std::array groups{global[0] / local[0], global[1] / local[1], global[2] / local[2]};
  const std::size_t groupCount = groups[0] * groups[1] * groups[2];

  std::map<std::size_t, std::vector<std::array<std::size_t, 3>>> groupsOfUnit;
  for (std::size_t i = 0; i < groupCount; ++i) {
    const std::array group{i % groups[0], i / groups[0] % groups[1], i / groups[0] / groups[1]};
    std::size_t unit = i;
    if (groupCount > device.computeUnits)
      unit = device.splitsAll ? partWith(i, groupCount, device.computeUnits)
                              : partWith(group[0], groups[0], device.computeUnits);
    groupsOfUnit[unit].push_back(group);
  }

  Figures figures{{"page_faults", 0}, {"write_backs", 0}, {"prefetches", 0},
                  {"bytes_in", 0},    {"bytes_out", 0},   {"units_used", groupsOfUnit.size()}};
  for (const auto& [unit, chunk] : groupsOfUnit) {
    std::vector<OraclePe> pes(device.pesPerUnit, OraclePe(device, figures));
    for (const auto& group : chunk)
      for (const Phase& phase : phases)
        for (std::size_t i = 0; i < local[0] * local[1] * local[2]; ++i) {
          const std::size_t x = group[0] * local[0] + i % local[0];
          const std::size_t y = group[1] * local[1] + i / local[0] % local[1];
          const std::size_t z = group[2] * local[2] + i / local[0] / local[1];
          const std::size_t pe = device.hasGroupsOnPes
                                     ? partWith(&group - chunk.data(), chunk.size(), pes.size())
                                     : i % pes.size();
          phase(pes[pe], (z * global[1] + y) * global[0] + x);
        }
    for (OraclePe& pe : pes)
      pe.flush();
  }
  return figures;
}

} // namespace mppasim::test
