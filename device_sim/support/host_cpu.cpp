#include "device_sim/support/host_cpu.h"

#include <fmt/core.h>

namespace mppasim::host {

Features featuresOf(const std::function<bool(const char*)>& has) {
  const unsigned avx2Bits = has("+avx2,+fma") ? 256 : 0;
  return {.mathVectorBits = has("+avx512f") ? 512 : avx2Bits,
          .hasFastGather = has("+avx2,+fast-gather") || has("+avx512f"),
          .masksBytes = has("+avx512bw")};
}

bool kernelsMayUse(std::string_view feature) {
  return feature.starts_with("avx") || feature.starts_with("sse") || feature.starts_with("bmi") ||
         feature.starts_with("fma");
}

/// SLEEF's `finz` functions give the same bits at every width, but need the host to have FMA.
std::string sleefSymbol(std::string_view function, std::string_view accuracy, unsigned bits,
                        unsigned lanes) {
  const bool hasFma = __builtin_cpu_supports("fma") && hasWideVectors();
  const char* scalar = hasFma ? "purecfma" : "purec";
  const char* vector = bits * lanes == 512 ? "avx512f" : "avx2";
  return fmt::format("Sleef_{}_{}{}{}_{}{}", hasFma ? "finz" : "cinz", function,
                     bits == 32 ? 'f' : 'd', lanes, accuracy, lanes == 1 ? scalar : vector);
}

} // namespace mppasim::host
