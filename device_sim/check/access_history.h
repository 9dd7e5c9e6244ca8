// The accesses to a piece of memory that a later one could race with.
#pragma once

#include "device_sim/check/access_kind.h"
#include "device_sim/check/byte_set.h"
#include "device_sim/check/ordering.h"
#include "device_sim/support/zeroed_array.h"

#include <bit>
#include <cstring>
#include <map>
#include <memory_resource>

namespace mppasim::check {

/// An access in 48 bits: from the top its epoch, work-item, site and kind. 0 is none.
using Stamp = std::uint64_t;

/// A launch gives the fields only the bits that it needs, and the epoch the rest.
class StampFormat {
public:
  StampFormat(std::size_t sites, std::uint64_t groupSize)
      : itemShift_(kindBits + std::bit_width(sites)),
        epochShift_(itemShift_ + std::bit_width(groupSize - 1)) {}

  [[nodiscard]] Epoch lastEpoch() const { return ((Stamp{1} << 48) - 1) >> epochShift_; }
  [[nodiscard]] Stamp make(Epoch epoch, unsigned item, std::uint32_t site, AccessKind kind) const {
    return epoch << epochShift_ | Stamp{item} << itemShift_ | Stamp{site} << kindBits |
           static_cast<Stamp>(kind);
  }
  [[nodiscard]] Epoch epochOf(Stamp stamp) const { return stamp >> epochShift_; }
  [[nodiscard]] unsigned itemOf(Stamp stamp) const {
    return below(stamp, epochShift_) >> itemShift_;
  }
  [[nodiscard]] std::uint32_t siteOf(Stamp stamp) const {
    return below(stamp, itemShift_) >> kindBits;
  }
  static AccessKind kindOf(Stamp stamp) { return static_cast<AccessKind>(below(stamp, kindBits)); }
  /// Whether both stamps have the same site and kind, or both are empty.
  [[nodiscard]] bool haveSameUse(Stamp a, Stamp b) const {
    return below(a ^ b, itemShift_) == 0 && (a == 0) == (b == 0);
  }
  /// Whether one work-item made both accesses in one epoch.
  [[nodiscard]] bool areTogether(Stamp a, Stamp b) const { return (a ^ b) >> itemShift_ == 0; }

private:
  static constexpr unsigned kindBits = 2;
  static Stamp below(Stamp stamp, unsigned bit) { return stamp & ((Stamp{1} << bit) - 1); }

  unsigned itemShift_;
  unsigned epochShift_;
};

/// Shadow memory of stamps, which are allocated for a block when it is first touched. A block has a
/// row with one stamp for each *granule*: the largest piece, from 1 to 16 bytes, that no access so
/// far has cut. A smaller access splits the block's granules, and copies their stamps. Where one
/// stamp isn't enough (see group_races.cpp), the block gets a second row.
class AccessHistory {
public:
  class Cell {
  public:
    [[nodiscard]] Stamp get() const { return low() | Stamp{parts_[2]} << 32; }
    void set(Stamp stamp) { std::memcpy(parts_.data(), &stamp, sizeof parts_); }

  private:
    [[nodiscard]] std::uint32_t low() const {
      std::uint32_t bits = 0;
      std::memcpy(&bits, parts_.data(), sizeof bits);
      return bits;
    }
    std::array<std::uint16_t, 3> parts_;
  };

  struct Block {
    Cell* first;
    Cell* second; ///< May be null.
    unsigned granuleShift;
  };

  explicit AccessHistory(Bytes size);

  /// With granules small enough for the range, which must lie in one block.
  Block blockFor(Bytes offset, Bytes size) {
    const std::size_t index = offset / blockSize;
    const unsigned shift = std::countr_zero(offset | size | 16);
    if (first_[index].isEmpty() || first_[index].tag() > shift) [[unlikely]]
      refine(index, shift);
    return {first_[index].cells(), second_ ? second_[index].cells() : nullptr, first_[index].tag()};
  }

  /// Gives null rows unless the range is exactly one granule of a block that has been touched.
  [[nodiscard]] Block blockIfWholeGranule(Bytes offset, Bytes size) const {
    const std::size_t index = offset / blockSize;
    const Row row = first_[index];
    if (size != 1U << row.tag() || (offset & (size - 1)) != 0)
      return {};
    return {row.cells(), second_ ? second_[index].cells() : nullptr, row.tag()};
  }

  /// Unless `mustLast`, the row is freed by `dropPassingRows`, once no group is running.
  Cell* secondRow(Bytes offset, bool mustLast);
  void dropPassingRows();

  /// The bytes for each site and kind.
  using Footprints = std::map<std::pair<std::uint32_t, AccessKind>, ByteSet>;
  Footprints footprints(const StampFormat& format);

private:
  /// A pointer to a row, with a small number in its low bits.
  class Row {
  public:
    Row(Cell* cells, unsigned tag) : bits_(reinterpret_cast<std::uintptr_t>(cells) | tag) {}
    [[nodiscard]] bool isEmpty() const { return bits_ == 0; }
    [[nodiscard]] Cell* cells() const { return reinterpret_cast<Cell*>(bits_ & ~tagMask); }
    [[nodiscard]] unsigned tag() const { return bits_ & tagMask; }

    static constexpr std::uintptr_t tagMask = 7;

  private:
    std::uintptr_t bits_;
  };

  void refine(std::size_t index, unsigned shift);
  Cell* newRow(unsigned shift);
  void deleteRow(Cell* cells, unsigned shift);

  std::size_t blockCount_;
  std::pmr::unsynchronized_pool_resource pool_;
  ZeroedArray<Row> first_;  ///< The tag is the granule's shift.
  ZeroedArray<Row> second_; ///< The tag says whether it must last.
  std::vector<std::uint32_t> touched_;
  std::vector<std::uint32_t> passing_;
};

} // namespace mppasim::check
