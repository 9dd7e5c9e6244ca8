// Reads the counts of a line or a PE from a row.
#pragma once

#include "device_sim/trace/file/costs.h"
#include "device_sim/trace/file/database.h"

namespace mppasim::trace {

template <typename Cost>
Cost readCost(Query& row, std::uint64_t weight = 1) {
  Cost cost;
  for (const Column<Cost>& column : Cost::columns()) {
    row.read(cost.*column.field);
    cost.*column.field *= weight;
  }
  return cost;
}

} // namespace mppasim::trace
