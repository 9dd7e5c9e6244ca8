#include "tools/mppasim/report/advice/advice.h"

#include "tools/mppasim/report/advice/rules.h"

#include <algorithm>
#include <list>

namespace mppasim::tools {
namespace {

/// Advice must be worth this part of its kernel's time.
constexpr Nanoseconds leastPart = 20;

std::map<trace::Id, std::vector<ShapeUse>> shapesByKernel(const trace::TraceFile& trace) {
  std::map<trace::Id, std::vector<ShapeUse>> shapes;
  trace::Query row(
      trace.database(),
      "SELECT kernel, dimensions, global_x, global_y, global_z, "
      "max(local_x, 1), max(local_y, 1), max(local_z, 1), max(units_offered, 1), units_used, "
      "parent IS NULL AND in_order, count(*), sum(launch.end_ns - launch.start_ns) "
      "FROM launch JOIN command ON command.id = launch.command "
      "JOIN queue ON queue.id = command.queue GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11");
  trace::Id kernel = 0;
  for (ShapeUse use;
       row.next(kernel, use.range.dimensions, use.range.global, use.range.local, use.unitsOffered,
                use.unitsUsed, use.isInOrder, use.launches, use.time);)
    shapes[kernel].push_back(use);
  return shapes;
}

} // namespace

Nanoseconds timeOfTraffic(const trace::Kernel& kernel, double units) {
  const config::Device& device = kernel.device;
  const model::Counters& counters = kernel.counters;
  const double onLinks = static_cast<double>(std::max(counters.bytesIn, counters.bytesOut)) * 1e3 /
                         units /
                         static_cast<double>(device.bandwidths.linkPerCycle * device.clockMhz);
  const double inDdr = static_cast<double>(counters.bytesIn + counters.bytesOut) * 1e9 /
                       static_cast<double>(device.bandwidths.ddrPerSecond);
  return kernel.launches * device.latencies.launch +
         static_cast<Nanoseconds>(std::max(onLinks, inDdr));
}

std::vector<Advice> advise(const trace::TraceFile& trace) {
  std::vector<Advice> advice;
  auto shapes = shapesByKernel(trace);
  for (const trace::Kernel& kernel : trace.kernels()) {
    adviseOnMemory(kernel, shapes[kernel.id], advice);
    adviseOnShapes(kernel, shapes[kernel.id], advice);
  }
  std::erase_if(advice, [&](const Advice& piece) {
    return piece.atStake <= trace.kernel(piece.kernel).time / leastPart;
  });
  if (std::optional<Advice> piece = adviseOnOrder(trace))
    advice.push_back(std::move(*piece));

  // A list's sort is stable, so ties at one line keep the order of the rules.
  std::list<Advice> ranked(advice.begin(), advice.end());
  ranked.sort([](const Advice& a, const Advice& b) {
    return std::tie(b.atStake, a.kernel, a.place) < std::tie(a.atStake, b.kernel, b.place);
  });
  return {ranked.begin(), ranked.end()};
}

} // namespace mppasim::tools
