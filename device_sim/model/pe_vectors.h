// Values and masks for 16 PEs at once.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace mppasim::model {

/// A bit for each of a unit's first PEs.
using PeMask = std::uint32_t;
constexpr unsigned pesInMask = 16;

/// How a word for each PE is stored.
using PeWords = std::array<std::uint32_t, pesInMask>;
/// How they are computed with. Compilers don't reliably vectorise loops over the array.
using PeVector [[gnu::vector_size(sizeof(PeWords))]] = std::uint32_t;
using SignedPeVector [[gnu::vector_size(sizeof(PeWords))]] = std::int32_t;
using PeCycles [[gnu::vector_size(2 * sizeof(PeWords))]] = std::uint64_t;

[[gnu::always_inline]] inline PeVector vectorOf(const PeWords& words) {
  return __builtin_bit_cast(PeVector, words);
}
[[gnu::always_inline]] inline PeWords wordsOf(PeVector vector) {
  return __builtin_bit_cast(PeWords, vector);
}
[[gnu::always_inline]] inline PeCycles cyclesAt(const std::uint64_t* first) {
  PeCycles cycles;
  std::memcpy(&cycles, first, sizeof cycles);
  return cycles;
}
/// Leaves zeros.
[[gnu::always_inline]] inline PeCycles takeCycles(std::uint64_t* first) {
  const PeCycles cycles = cyclesAt(first);
  std::memset(first, 0, sizeof cycles);
  return cycles;
}
[[gnu::always_inline]] inline PeCycles widened(PeVector vector) {
  return __builtin_convertvector(vector, PeCycles);
}
[[gnu::always_inline]] inline void addEach(std::uint64_t* first, PeCycles more) {
  const PeCycles sums = cyclesAt(first) + more;
  std::memcpy(first, &sums, sizeof sums);
}

constexpr PeWords peBits = [] {
  PeWords bits{};
  for (unsigned pe = 0; pe < pesInMask; ++pe)
    bits[pe] = 1U << pe;
  return bits;
}();

/// All ones for each of `pes`, and 0 for the others, as a comparison of vectors gives.
[[gnu::always_inline]] inline PeVector flagsOf(PeMask pes) {
  return (vectorOf(peBits) & pes) == vectorOf(peBits);
}
[[gnu::always_inline]] inline PeVector select(PeVector flags, PeVector ifSet, PeVector otherwise) {
  return SignedPeVector(flags) < 0 ? ifSet : otherwise;
}
[[gnu::always_inline]] inline PeMask maskOf(PeVector flags) {
  using Bits = bool __attribute__((ext_vector_type(pesInMask)));
  return __builtin_bit_cast(std::uint16_t,
                            __builtin_convertvector(SignedPeVector(flags) < 0, Bits));
}

[[gnu::always_inline]] inline void forEachPe(PeMask pes, auto visit) {
  for (; pes != 0; pes &= pes - 1) [[clang::always_inline]]
    visit(static_cast<unsigned>(std::countr_zero(pes)));
}

/// Whether it looks as if `forEachAlike` would visit many PEs, one by one.
[[gnu::always_inline]] inline bool seemScattered(PeMask pes, const PeWords& words) {
  const PeMask alike = pes & maskOf(vectorOf(words) == words[std::countr_zero(pes)]);
  const PeMask others = pes ^ alike;
  return std::has_single_bit(alike) && others != 0 &&
         std::has_single_bit(others & maskOf(vectorOf(words) == words[std::countr_zero(others)]));
}

/// Calls `visit` with each set of `pes` that have the same word, and with that word.
[[gnu::always_inline]] inline void forEachAlike(PeMask pes, const PeWords& words, auto visit) {
  while (pes != 0) {
    const std::uint32_t word = words[std::countr_zero(pes)];
    const PeMask alike = pes & maskOf(vectorOf(words) == word);
    pes ^= alike;
    [[clang::always_inline]] visit(alike, word);
  }
}

} // namespace mppasim::model
