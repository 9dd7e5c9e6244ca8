// Boxes of bytes in pitched memory: what every read, write, copy and fill moves.
#pragma once

#include <cstddef>
#include <span>

namespace mppasim {

struct BoxSize {
  std::size_t rowBytes = 0;
  std::size_t rows = 1;
  std::size_t slices = 1;

  [[nodiscard]] std::size_t bytes() const { return rowBytes * rows * slices; }
};

/// Where a box lies. Its rows don't overlap, and follow each other in memory.
struct PitchedPointer {
  std::byte* start = nullptr;
  std::size_t rowPitch = 0;
  std::size_t slicePitch = 0;

  [[nodiscard]] std::byte* row(std::size_t y, std::size_t z) const {
    return start + (y * rowPitch) + (z * slicePitch);
  }
};

/// The bytes from a box's first to its last.
inline std::size_t extentOf(const PitchedPointer& place, const BoxSize& shape) {
  if (shape.bytes() == 0)
    return 0;
  return (shape.rows - 1) * place.rowPitch + (shape.slices - 1) * place.slicePitch + shape.rowBytes;
}

void copyBox(const PitchedPointer& from, const PitchedPointer& to, const BoxSize& shape);
/// The pattern's size divides that of a row.
void fillBox(const PitchedPointer& place, const BoxSize& shape, std::span<const std::byte> pattern);
bool boxesOverlap(const PitchedPointer& first, const PitchedPointer& second, const BoxSize& shape);

} // namespace mppasim
