// A set of offsets that is small for ranges and for regular strides.
#pragma once

#include "device_sim/config/device.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace mppasim::check {

struct ByteRange {
  Bytes offset = 0;
  Bytes size = 0;
};

/// The checker counts memory in blocks, with a bit of a mask for each byte.
constexpr Bytes blockSize = 64;

constexpr std::uint64_t maskOfBytes(Bytes first, Bytes count) {
  return (count == blockSize ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1) << first;
}

class ByteSet {
public:
  // Bytes must be added in rising order of their blocks.
  void addBlocks(std::uint64_t first, std::uint64_t count, std::uint64_t mask);
  void add(ByteRange range);

  /// The first range of bytes that are in both.
  [[nodiscard]] std::optional<ByteRange> firstInCommon(const ByteSet& other) const;
  [[nodiscard]] bool includes(const ByteSet& other) const;
  /// A range may start where the one before it ends.
  void forEachRange(const std::function<void(ByteRange)>& visit) const;
  /// What it takes of the host's memory.
  [[nodiscard]] Bytes weight() const { return runs_.size() * sizeof(Run); }

  bool operator==(const ByteSet&) const = default;

private:
  struct Run {
    std::uint64_t first;
    std::uint64_t end;
    std::uint64_t mask; ///< Of each of its blocks.

    bool operator==(const Run&) const = default;
  };

  [[nodiscard]] std::uint64_t maskAt(std::uint64_t block) const;

  std::vector<Run> runs_;
};

} // namespace mppasim::check
