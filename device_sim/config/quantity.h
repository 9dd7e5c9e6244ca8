// Numbers with units, as in "8 KiB", "12.8 GB/s" and "500 ms".
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace mppasim::config {

enum class Quantity : std::uint8_t {
  Count,
  Size,     ///< Bytes. K, KB and KiB all mean 1024, as they do for memories.
  Rate,     ///< Bytes a second. GB/s means 10^9, as it does for links; GiB/s means 2^30.
  Duration, ///< Milliseconds. A bare number means seconds.
  Set,      ///< A bit for each of `Bounds::choices`. Only `Bounds` reads and writes these.
};

/// Empty unless `text` is a decimal number, with an optional unit in any case, that comes to a
/// whole number of 64 bits.
std::optional<std::uint64_t> parseQuantity(std::string_view text, Quantity quantity);

/// Exact: `parseQuantity` gives `value` back.
std::string formatQuantity(std::uint64_t value, Quantity quantity);

struct Bounds {
  Quantity quantity = Quantity::Count;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  std::span<const std::string_view> choices; ///< If any, values are written as these words.

  /// Throws SettingsError with a message that starts with `subject`.
  [[nodiscard]] std::uint64_t parse(std::string_view text, std::string_view subject) const;
  /// `parse` gives `value` back.
  [[nodiscard]] std::string format(std::uint64_t value) const;
};

} // namespace mppasim::config
