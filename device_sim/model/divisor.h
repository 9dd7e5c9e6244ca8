// Division by a size that a device file gives.
#pragma once

#include "device_sim/model/pe_vectors.h"

namespace mppasim::model {

/// Spares the host a division in the usual case of a power of two.
class Divisor {
public:
  explicit Divisor(std::uint64_t divisor)
      : divisor_(static_cast<std::uint32_t>(divisor)), shift_(std::countr_zero(divisor_)),
        isPowerOfTwo_(std::has_single_bit(divisor_)) {}

  [[nodiscard]] std::uint32_t quotientOf(std::uint32_t number) const {
    if (isPowerOfTwo_) [[likely]]
      return number >> shift_;
    return number / divisor_;
  }
  [[nodiscard]] std::uint32_t remainderOf(std::uint32_t number) const {
    if (isPowerOfTwo_) [[likely]]
      return number & (divisor_ - 1);
    return number % divisor_;
  }
  [[nodiscard, gnu::always_inline]] PeVector remaindersOf(PeVector numbers) const {
    if (isPowerOfTwo_) [[likely]]
      return numbers & (divisor_ - 1);
    return numbers % divisor_;
  }

private:
  std::uint32_t divisor_;
  std::uint8_t shift_;
  bool isPowerOfTwo_;
};

} // namespace mppasim::model
