#include "device_sim/codegen/code_kind.h"

#include <fmt/format.h>

namespace mppasim::codegen {

std::string CodeKind::key() const {
  std::string key =
      fmt::format("{} {} {}", wave ? wave->key() : "work-item", isDetailed, isOptimised);
  for (const auto& [region, format] : specialization.images)
    key += fmt::format(" image {} {} {}", region, format.channelOrder, format.channelType);
  for (const auto& [offset, flags] : specialization.samplers)
    key += fmt::format(" sampler {} {}", offset, flags);
  return key;
}

} // namespace mppasim::codegen
