// How a kernel reads an image.
#pragma once

#include "device_sim/abi/shared_layouts.h"
#include "runtime/core/context.h"

namespace mppasim::core {

struct SamplerModes {
  bool normalizedCoordinates = true;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
  cl_filter_mode filter = CL_FILTER_NEAREST;

  /// As OpenCL C's CLK_ flags, in which the addressing modes have the same order as in the API.
  [[nodiscard]] std::uint32_t kernelFlags() const {
    return (normalizedCoordinates ? abi::NormalizedCoordinates : 0U) |
           ((addressing - CL_ADDRESS_NONE) << 1) |
           (filter == CL_FILTER_NEAREST ? abi::NearestFilter : abi::LinearFilter);
  }
};

class Sampler final : public ContextObject {
public:
  using Properties = std::vector<cl_sampler_properties>;

  Sampler(Context& context, SamplerModes modes, Properties properties)
      : ContextObject(context), modes_(modes), properties_(std::move(properties)) {}

  [[nodiscard]] const SamplerModes& modes() const { return modes_; }
  [[nodiscard]] const Properties& properties() const { return properties_; }

private:
  SamplerModes modes_;
  Properties properties_;
};

} // namespace mppasim::core
