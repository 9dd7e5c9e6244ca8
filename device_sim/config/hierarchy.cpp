#include "device_sim/config/hierarchy.h"

#include <algorithm>

namespace mppasim::config {

std::vector<Level> outerLevels(const Device& device) {
  std::vector<Level> levels;
  for (Level level : {device.level2, device.level3}) {
    if (level.size == 0)
      continue;
    level.blockSize =
        std::max(level.blockSize, levels.empty() ? device.pageSize : levels.back().blockSize);
    const Bytes blocks = std::max<Bytes>(level.size / level.blockSize, 1);
    const Bytes sets = std::max<Bytes>(blocks / level.ways, 1);
    level.ways = static_cast<unsigned>(blocks / sets);
    level.size = sets * level.ways * level.blockSize;
    levels.push_back(level);
  }
  return levels;
}

} // namespace mppasim::config
