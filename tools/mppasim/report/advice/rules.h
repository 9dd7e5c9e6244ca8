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

// `advice` holds what the families before have found in the same kernel.

/// In memory_rules.cpp: what a kernel's lines do with pages.
void adviseOnMemory(const trace::Kernel& kernel, std::vector<Advice>& advice);
/// In copy_rules.cpp: its async copies, its local memory, and the stalls that nothing else
/// explains.
void adviseOnCopies(const trace::Kernel& kernel, std::span<const ShapeUse> shapes,
                    std::vector<Advice>& advice);
/// In loop_rules.cpp: how it computes.
void adviseOnLoops(const trace::Kernel& kernel, std::vector<Advice>& advice);
/// In shape_rules.cpp: how its work is spread over launches, units and PEs.
void adviseOnShapes(const trace::Kernel& kernel, std::span<const ShapeUse> shapes,
                    std::vector<Advice>& advice);
/// In order_rule.cpp: commands that wait for no reason.
std::optional<Advice> adviseOnOrder(const trace::TraceFile& trace);

/// At most so many different bytes are touched, summed over the launches.
double footprintOf(const trace::Kernel& kernel);

} // namespace mppasim::tools
