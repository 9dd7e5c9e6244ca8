#include "device_sim/support/box.h"

#include <algorithm>
#include <cstring>
#include <functional>

namespace mppasim {
namespace {

void fillRow(std::span<std::byte> row, std::span<const std::byte> pattern) {
  // What is filled doubles until it is a block that stays in the host's cache.
  constexpr std::size_t cachedBlock = 16384;
  if (row.empty())
    return;
  std::ranges::copy(pattern, row.begin());
  std::size_t block = pattern.size();
  for (std::size_t filled = block; filled < row.size();) {
    const std::size_t count = std::min(block, row.size() - filled);
    std::memcpy(&row[filled], row.data(), count);
    filled += count;
    if (block < cachedBlock)
      block = filled;
  }
}

} // namespace

void copyBox(const PitchedPointer& from, const PitchedPointer& to, const BoxSize& shape) {
  // The host may read a CL_MEM_USE_HOST_PTR buffer into the very memory that it uses.
  for (std::size_t z = 0; z < shape.slices; ++z)
    for (std::size_t y = 0; y < shape.rows; ++y)
      std::memmove(to.row(y, z), from.row(y, z), shape.rowBytes);
}

void fillBox(const PitchedPointer& place, const BoxSize& shape,
             std::span<const std::byte> pattern) {
  for (std::size_t z = 0; z < shape.slices; ++z)
    for (std::size_t y = 0; y < shape.rows; ++y)
      fillRow({place.row(y, z), shape.rowBytes}, pattern);
}

bool boxesOverlap(const PitchedPointer& first, const PitchedPointer& second, const BoxSize& shape) {
  const auto rowOf = [&](const PitchedPointer& place, std::size_t index) {
    return place.row(index % shape.rows, index / shape.rows);
  };
  const auto isBefore = [&](const std::byte* row, const std::byte* other) {
    return std::less_equal<>()(row + shape.rowBytes, other);
  };
  // Both lists of rows are sorted, so one merging pass meets every pair that could overlap.
  const std::size_t rowCount = shape.rows * shape.slices;
  for (std::size_t i = 0, j = 0; i < rowCount && j < rowCount;) {
    if (isBefore(rowOf(first, i), rowOf(second, j)))
      ++i;
    else if (isBefore(rowOf(second, j), rowOf(first, i)))
      ++j;
    else
      return true;
  }
  return false;
}

} // namespace mppasim
