#include "tools/mppasim/report/advice/advice.h"

#include "tools/mppasim/report/advice/rules.h"
#include "tools/mppasim/report/analysis/breakdown.h"

#include <fmt/format.h>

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

std::string_view nameOf(Basis basis) {
  return std::array{"replay", "schedule", "counts"}.at(static_cast<std::size_t>(basis));
}

double footprintOf(const trace::Kernel& kernel) {
  double bytes = 0;
  for (const auto& [id, buffer] : kernel.buffers) {
    const trace::LineCost& cost = buffer.cost;
    const Bytes fetched = (cost.firstTouchFaults + cost.prefetches) * kernel.device.pageSize;
    const Bytes used = fetched == 0 ? cost.bytesUsed : std::min(cost.bytesUsed, fetched);
    bytes += static_cast<double>(std::min(kernel.launches * buffer.size, used + cost.bytesCopied));
  }
  return bytes;
}

std::string whyNoAdvice(const trace::Kernel& kernel) {
  const Breakdown all = breakdownOf(kernel);
  const std::map<std::string_view, std::string_view> whatIsLeft{
      {"issue", "fewer or cheaper operations"},
      {"latency", "more independent operations"},
      {"spills", "fewer live values"},
      {"cache", "fewer accesses to global memory"},
      {"link", "moving fewer bytes"},
      {"ddr", "moving fewer bytes"},
      {"idle", "more work-items"},
      {"launch", "more work in a launch"}};
  return fmt::format("No known cure saves 5% of the time of {}. {} What would help is {}.",
                     kernel.shownName, all.bound.reason, whatIsLeft.at(all.bound.name));
}

std::vector<Advice> advise(const trace::TraceFile& trace) {
  std::vector<Advice> advice;
  auto shapes = shapesByKernel(trace);
  for (const trace::Kernel& kernel : trace.kernels()) {
    std::vector<Advice> found;
    adviseOnMemory(kernel, found);
    adviseOnCopies(kernel, shapes[kernel.id], found);
    adviseOnLoops(kernel, found);
    adviseOnShapes(kernel, shapes[kernel.id], found);
    std::ranges::copy_if(found, std::back_inserter(advice), [&](const Advice& piece) {
      return piece.atStake > kernel.time / leastPart;
    });
  }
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
