// What an atomic does to the unset bits of its object.
#pragma once

#include "device_sim/abi/kernel_layout.h"

namespace mppasim::check {

/// A word, and the bits of it that are unset.
struct ShadowedWord {
  std::uint64_t value = 0;
  std::uint64_t unset = 0;

  [[nodiscard]] std::uint64_t least() const { return value & ~unset; }
  [[nodiscard]] std::uint64_t greatest() const { return value | unset; }
};

/// The rules are those that codegen/check/shadows.cpp has for the plain operations. A
/// compare-and-swap is taken to have succeeded.
inline std::uint64_t unsetAfterAtomic(abi::AtomicOp op, Bytes size, ShadowedWord old,
                                      ShadowedWord operand) {
  using enum abi::AtomicOp;
  const std::uint64_t all = ~std::uint64_t{0} >> (64 - 8 * size);
  const std::uint64_t either = old.unset | operand.unset;
  if (either == 0)
    return 0;
  if (op == Min || op == Max)
    for (ShadowedWord* word : {&old, &operand})
      word->value ^= all / 2 + 1; // This orders signed numbers as unsigned ones.
  const bool isOldLess = old.greatest() <= operand.least();
  const bool isOldGreater = old.least() >= operand.greatest();

  switch (op) {
  case Load: return old.unset;
  case Exchange:
  case CompareExchange: return operand.unset;
  case And: return either & old.greatest() & operand.greatest();
  case Or: return either & ~old.least() & ~operand.least();
  case Xor: return either;
  case Add:
    return all &
           (either | ((old.least() + operand.least()) ^ (old.greatest() + operand.greatest())));
  case Subtract:
    return all &
           (either | ((old.least() - operand.greatest()) ^ (old.greatest() - operand.least())));
  case Min:
  case UnsignedMin: return isOldLess ? old.unset : isOldGreater ? operand.unset : all;
  case Max:
  case UnsignedMax: return isOldGreater ? old.unset : isOldLess ? operand.unset : all;
  case Take: break;
  }
  return all;
}

} // namespace mppasim::check
