// The ways in which host code for one kernel can differ.
#pragma once

#include "device_sim/codegen/wave_mapping.h"

#include <map>

namespace mppasim::codegen {

/// What the kernel's images and samplers are in a launch. Code that knows them is a fraction of the
/// size of code for all formats.
struct Specialization {
  struct Format {
    std::uint64_t channelOrder = 0;
    std::uint64_t channelType = 0;

    auto operator<=>(const Format&) const = default;
  };

  std::map<std::uint32_t, Format> images;  ///< By region.
  std::map<Bytes, std::uint32_t> samplers; ///< By offset in `WaveState::arguments`.

  [[nodiscard]] bool empty() const { return images.empty() && samplers.empty(); }
  auto operator<=>(const Specialization&) const = default;
};

struct CodeKind {
  std::optional<WaveMapping> wave; ///< For the lockstep engine if there is one, else for fibers.
  bool isDetailed = false;         ///< As `LaunchProbe::wantsDetail` asks.
  bool isOptimised = true;         ///< If not, it is made in a small fraction of the time.
  Specialization specialization;

  /// Differs for any two kinds.
  [[nodiscard]] std::string key() const;

  auto operator<=>(const CodeKind&) const = default;
};

} // namespace mppasim::codegen
