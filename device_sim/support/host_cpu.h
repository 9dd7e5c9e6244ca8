// All that is particular to the host's instruction set. A port to another starts and ends here.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

namespace mppasim::host {

using Shorts [[gnu::vector_size(32)]] = std::uint16_t;

#if defined(__x86_64__)

/// An attribute for functions on `Shorts`, which may run if `host::hasWideVectors()`.
#define MPPASIM_WIDE_VECTORS gnu::target("avx2,bmi,bmi2")

inline bool hasWideVectors() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

/// Each of `flags` is 0 or all ones.
[[MPPASIM_WIDE_VECTORS, gnu::always_inline]] inline unsigned countSet(Shorts flags) {
  using Chars [[gnu::vector_size(32)]] = char;
  return __builtin_popcount(__builtin_ia32_pmovmskb256(__builtin_bit_cast(Chars, flags))) / 2;
}

/// A feature of every CPU that the host's code runs on.
constexpr const char* baseline = "+64bit";

#elif defined(__aarch64__)

#define MPPASIM_WIDE_VECTORS gnu::target("simd")

inline bool hasWideVectors() { return true; }
inline unsigned countSet(Shorts flags) { return __builtin_reduce_add(flags & 1); }
constexpr const char* baseline = "+neon";

#else
#error                                                                                             \
    "mppasim runs on x86-64 and AArch64: device_sim/support/host_cpu.* is what another host needs"
#endif

template <typename Action>
[[MPPASIM_WIDE_VECTORS]] auto withWideVectors(const Action& action) {
  [[clang::always_inline]] return action();
}
/// Compiles `action` twice, and runs the form that suits this host.
[[gnu::always_inline]] inline auto withBestVectors(const auto& action) {
  return hasWideVectors() ? withWideVectors(action) : action();
}

/// What the CPU that code is made for can do.
struct Features {
  unsigned mathVectorBits = 0; ///< The width of SLEEF's functions, or 0 for scalar ones only.
  bool hasFastGather = false;  ///< Faster than a load for each lane, which AMD's isn't.
  bool masksBytes = false;     ///< Masked stores also work for 8- and 16-bit elements.
};

// Features and attributes are in LLVM's words.
Features featuresOf(const std::function<bool(const char*)>& has);
/// Whether generated code may have instructions of this feature.
bool kernelsMayUse(std::string_view feature);
/// The function attribute that lets LLVM use the widest registers.
constexpr std::pair widestVectors{"prefer-vector-width", "512"};

/// SLEEF's name for a function such as `sin` of an accuracy such as `u10`, on `lanes` of `bits`.
std::string sleefSymbol(std::string_view function, std::string_view accuracy, unsigned bits,
                        unsigned lanes);

} // namespace mppasim::host
