#include "device_sim/check/byte_set.h"

#include <algorithm>
#include <bit>

namespace mppasim::check {

void ByteSet::addBlocks(std::uint64_t first, std::uint64_t count, std::uint64_t mask) {
  if (!runs_.empty() && runs_.back().end > first) {
    const std::uint64_t merged = runs_.back().mask | mask;
    if (--runs_.back().end == runs_.back().first)
      runs_.pop_back();
    addBlocks(first++, 1, merged);
    --count;
  }
  if (count == 0)
    return;
  if (!runs_.empty() && runs_.back().end == first && runs_.back().mask == mask)
    runs_.back().end += count;
  else
    runs_.push_back({first, first + count, mask});
}

void ByteSet::add(ByteRange range) {
  while (range.size != 0) {
    const Bytes within = range.offset % blockSize;
    const Bytes each = std::min(range.size, blockSize - within);
    const std::uint64_t count = each == blockSize ? range.size / blockSize : 1;
    addBlocks(range.offset / blockSize, count, maskOfBytes(within, each));
    range = {range.offset + count * each, range.size - count * each};
  }
}

void ByteSet::forEachRange(const std::function<void(ByteRange)>& visit) const {
  for (const Run& run : runs_) {
    if (run.mask == maskOfBytes(0, blockSize)) {
      visit({run.first * blockSize, (run.end - run.first) * blockSize});
      continue;
    }
    for (std::uint64_t block = run.first; block < run.end; ++block) {
      for (std::uint64_t rest = run.mask; rest != 0;) {
        const Bytes start = std::countr_zero(rest);
        const Bytes size = std::countr_one(rest >> start);
        visit({block * blockSize + start, size});
        rest ^= maskOfBytes(start, size);
      }
    }
  }
}

std::uint64_t ByteSet::maskAt(std::uint64_t block) const {
  const auto run = std::ranges::upper_bound(runs_, block, {}, &Run::end);
  return run != runs_.end() && run->first <= block ? run->mask : 0;
}

std::optional<ByteRange> ByteSet::firstInCommon(const ByteSet& other) const {
  for (auto ours = runs_.begin(), theirs = other.runs_.begin();
       ours != runs_.end() && theirs != other.runs_.end();
       ++(ours->end < theirs->end ? ours : theirs)) {
    std::uint64_t block = std::max(ours->first, theirs->first);
    const std::uint64_t common = ours->mask & theirs->mask;
    if (block >= std::min(ours->end, theirs->end) || common == 0)
      continue;
    const int start = std::countr_zero(common);
    ByteRange range{block * blockSize + start,
                    static_cast<Bytes>(std::countr_one(common >> start))};
    while (range.offset + range.size == ++block * blockSize)
      range.size += std::countr_one(maskAt(block) & other.maskAt(block));
    return range;
  }
  return std::nullopt;
}

bool ByteSet::includes(const ByteSet& other) const {
  auto ours = runs_.begin();
  for (const Run& wanted : other.runs_) {
    for (std::uint64_t block = wanted.first; block < wanted.end; block = ours->end) {
      while (ours != runs_.end() && ours->end <= block)
        ++ours;
      if (ours == runs_.end() || ours->first > block || (wanted.mask & ~ours->mask) != 0)
        return false;
    }
  }
  return true;
}

} // namespace mppasim::check
