#include "device_sim/codegen/wave_mapping.h"

#include <algorithm>

namespace mppasim::codegen {

WaveMapping WaveMapping::of(const model::Extent& localSize, unsigned pesPerUnit) {
  const auto items = static_cast<unsigned>(model::volume(localSize));
  const unsigned width = std::min(items, pesPerUnit);
  WaveMapping shape;
  if (items == width)
    shape.wholeGroup = localSize;
  shape.lanes = firstLanes(width);
  shape.lastWaveIsShort = items % width != 0;
  shape.runsGroups = !shape.lastWaveIsShort;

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
      shape.localIdSteps[dimension] = steps;
  }
  return shape;
}

std::string WaveMapping::key() const {
  std::string text =
      std::to_string(lanes) + (lastWaveIsShort ? " short" : "") + (runsGroups ? " groups" : "");
  const auto add = [&](const auto& numbers) {
    text += ';';
    if (numbers)
      for (const auto number : *numbers)
        text += ' ' + std::to_string(number);
  };
  add(wholeGroup);
  std::ranges::for_each(localIdSteps, add);
  return text;
}

} // namespace mppasim::codegen
