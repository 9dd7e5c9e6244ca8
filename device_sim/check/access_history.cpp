#include "device_sim/check/access_history.h"

#include <algorithm>

namespace mppasim::check {

AccessHistory::AccessHistory(Bytes size)
    : blockCount_(size / blockSize + 1), first_(makeZeroedArray<Row>(blockCount_)) {}

AccessHistory::Cell* AccessHistory::newRow(unsigned shift) {
  const std::size_t bytes = (blockSize >> shift) * sizeof(Cell);
  return static_cast<Cell*>(std::memset(pool_.allocate(bytes, Row::tagMask + 1), 0, bytes));
}

void AccessHistory::deleteRow(Cell* cells, unsigned shift) {
  pool_.deallocate(cells, (blockSize >> shift) * sizeof(Cell), Row::tagMask + 1);
}

void AccessHistory::refine(std::size_t index, unsigned shift) {
  const Row old = first_[index];
  const auto split = [&](Cell* coarse) {
    Cell* fine = newRow(shift);
    if (coarse == nullptr)
      return fine;
    for (Bytes cell = 0; cell < blockSize >> shift; ++cell)
      fine[cell] = coarse[cell >> (old.tag() - shift)];
    deleteRow(coarse, old.tag());
    return fine;
  };
  if (old.isEmpty())
    touched_.push_back(static_cast<std::uint32_t>(index));
  if (second_ && !second_[index].isEmpty())
    second_[index] = {split(second_[index].cells()), second_[index].tag()};
  first_[index] = {split(old.cells()), shift};
}

AccessHistory::Cell* AccessHistory::secondRow(Bytes offset, bool mustLast) {
  if (!second_)
    second_ = makeZeroedArray<Row>(blockCount_);
  const std::size_t index = offset / blockSize;
  Row& row = second_[index];
  if (row.isEmpty()) {
    row = {newRow(first_[index].tag()), 0};
    passing_.push_back(static_cast<std::uint32_t>(index));
  }
  if (mustLast)
    row = {row.cells(), 1};
  return row.cells();
}

void AccessHistory::dropPassingRows() {
  for (const std::uint32_t index : passing_) {
    if (second_[index].tag() != 0)
      continue;
    deleteRow(second_[index].cells(), first_[index].tag());
    second_[index] = {nullptr, 0};
  }
  passing_.clear();
}

AccessHistory::Footprints AccessHistory::footprints(const StampFormat& format) {
  Footprints all;
  auto recent = all.end();
  std::ranges::sort(touched_);
  for (const std::uint32_t index : touched_) {
    const unsigned shift = first_[index].tag();
    const std::size_t cells = blockSize >> shift;
    for (const Cell* row : {first_[index].cells(), second_ ? second_[index].cells() : nullptr}) {
      for (std::size_t start = 0, end = 0; row != nullptr && start < cells; start = end) {
        const Stamp stamp = row[start].get();
        do
          ++end;
        while (end < cells && format.haveSameUse(row[end].get(), stamp));
        if (stamp == 0)
          continue;
        const std::pair use(format.siteOf(stamp), StampFormat::kindOf(stamp));
        if (recent == all.end() || recent->first != use)
          recent = all.try_emplace(use).first;
        recent->second.addBlocks(index, 1, maskOfBytes(start << shift, (end - start) << shift));
      }
    }
  }
  return all;
}

} // namespace mppasim::check
