// The loops in which a kernel computes.
#pragma once

#include "device_sim/trace/file/trace_file.h"

namespace mppasim::tools {

/// Its figures leave out the loops inside it.
struct HotLoop {
  trace::SourceLocation place;
  bool isInnermost = false;
  std::uint64_t turns = 0; ///< By all work-items.
  double cycles = 0;       ///< Likewise.
  double computeNs = 0;
  std::vector<std::size_t> blocks;
  const model::BlockProfile* main = nullptr; ///< The block that takes most cycles.

  [[nodiscard]] double cyclesPerTurn() const { return cycles / static_cast<double>(turns); }
};

/// Those that ran, the longest first.
std::vector<HotLoop> loopsOf(const trace::Kernel& kernel);

} // namespace mppasim::tools
