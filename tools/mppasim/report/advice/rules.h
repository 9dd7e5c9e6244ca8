// The families of advice. Each gives all that it finds, however little is at stake.
#pragma once

#include "tools/mppasim/report/advice/advice.h"

namespace mppasim::tools {

/// A kernel's launches over one index space.
struct ShapeUse {
  model::NdRange range;
  unsigned unitsOffered = 0;
  unsigned unitsUsed = 0;
  bool isInOrder = true; ///< Their queue is.
  std::uint64_t launches = 0;
  Nanoseconds time = 0;
};

/// In memory_rules.cpp: what a kernel's lines do with pages.
void adviseOnMemory(const trace::Kernel& kernel, std::span<const ShapeUse> shapes,
                    std::vector<Advice>& advice);
/// In shape_rules.cpp: how its work is spread over units and PEs.
void adviseOnShapes(const trace::Kernel& kernel, std::span<const ShapeUse> shapes,
                    std::vector<Advice>& advice);
/// In order_rule.cpp: commands that wait for no reason.
std::optional<Advice> adviseOnOrder(const trace::TraceFile& trace);

/// No rearrangement of its work gets a kernel below this while it moves as many bytes.
Nanoseconds timeOfTraffic(const trace::Kernel& kernel, double units);

} // namespace mppasim::tools
