#include "device_sim/codegen/wave_mapping.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace mppasim::codegen {

WaveMapping WaveMapping::of(const model::Extent& localSize, unsigned pesPerUnit) {
  const auto items = static_cast<unsigned>(model::volume(localSize));
  const unsigned width = std::min(items, pesPerUnit);
  WaveMapping mapping;
  if (items == width)
    mapping.wholeGroup = localSize;
  mapping.lanes = firstLanes(width);
  mapping.lastWaveIsShort = items % width != 0;
  mapping.runsGroups = !mapping.lastWaveIsShort;

  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const auto stepOf = [&](unsigned item) {
      return static_cast<std::int64_t>(
          model::positionIn(localSize, item)[dimension] -
          model::positionIn(localSize, item - item % width)[dimension]);
    };
    LaneOffsets steps{};
    for (unsigned lane = 0; lane < width; ++lane)
      steps[lane] = stepOf(lane);
    bool wavesAgree = true;
    for (unsigned item = width; item < items && wavesAgree; ++item)
      wavesAgree = stepOf(item) == steps[item % width];
    if (wavesAgree)
      mapping.localIdSteps[dimension] = steps;
  }
  return mapping;
}

std::string WaveMapping::key() const {
  std::string text = fmt::format("{} {} {} {}", lanes, lastWaveIsShort, runsGroups,
                                 fmt::join(wholeGroup.value_or(model::Extent{}), ","));
  for (const std::optional<LaneOffsets>& steps : localIdSteps)
    text += steps ? fmt::format(" {}", fmt::join(*steps, ",")) : " varying";
  return text;
}

} // namespace mppasim::codegen
