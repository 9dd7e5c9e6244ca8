#include "device_sim/support/host_cpu.h"

#include <fmt/format.h>

namespace mppasim::host {
namespace {

/// SLEEF's `finz` functions give the same bits at every width and on every host that has FMA.
std::string nameInSleef(std::string_view function, std::string_view accuracy, unsigned bits,
                        unsigned lanes, bool hasFma, const char* vectors) {
  const char* scalars = hasFma ? "purecfma" : "purec";
  return fmt::format("Sleef_{}_{}{}{}_{}{}", hasFma ? "finz" : "cinz", function,
                     bits == 32 ? 'f' : 'd', lanes, accuracy, lanes == 1 ? scalars : vectors);
}

} // namespace

#if defined(__x86_64__)

Features featuresOf(const std::function<bool(const char*)>& has) {
  const unsigned avx2Bits = has("+avx2,+fma") ? 256 : 0;
  return {.mathVectorBits = has("+avx512f") ? 512 : avx2Bits,
          .hasFastGather = has("+avx2,+fast-gather"),
          .masksBytes = has("+avx512bw")};
}

bool kernelsMayUse(std::string_view feature) {
  return feature.starts_with("avx") || feature.starts_with("sse") || feature.starts_with("bmi") ||
         feature.starts_with("fma");
}

std::string sleefSymbol(std::string_view function, std::string_view accuracy, unsigned bits,
                        unsigned lanes) {
  return nameInSleef(function, accuracy, bits, lanes,
                     __builtin_cpu_supports("fma") && __builtin_cpu_supports("avx2"),
                     bits * lanes == 512 ? "avx512f" : "avx2");
}

#elif defined(__aarch64__)

Features featuresOf(const std::function<bool(const char*)>& /*has*/) {
  return {.mathVectorBits = 128};
}

bool kernelsMayUse(std::string_view feature) {
  return feature.starts_with("sve") || feature == "fullfp16";
}

std::string sleefSymbol(std::string_view function, std::string_view accuracy, unsigned bits,
                        unsigned lanes) {
  return nameInSleef(function, accuracy, bits, lanes, true, "advsimd");
}

#endif

} // namespace mppasim::host
