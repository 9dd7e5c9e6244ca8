#include "tools/mppasim/report/advice/rules.h"
#include "tools/mppasim/report/analysis/retiming.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mppasim::tools {
namespace {

/// Double buffering hides all but the first of a group's tiles, and makes at least so many.
constexpr double fewestTiles = 4;

const trace::Line& lineWithMost(const trace::Kernel& kernel, const auto& figure) {
  return *std::ranges::max_element(kernel.lines, {}, figure);
}

const trace::Line& longestWait(const trace::Kernel& kernel) {
  return lineWithMost(kernel, [](const trace::Line& line) { return line.cost.copyWaitCycles; });
}

std::uint64_t groupsOf(std::span<const ShapeUse> shapes) {
  std::uint64_t groups = 0;
  for (const ShapeUse& shape : shapes)
    groups += shape.launches * model::volume(shape.range.groups());
  return groups;
}

std::optional<Advice> copyWait(const trace::Kernel& kernel, std::uint64_t groups) {
  const trace::Line& line = longestWait(kernel);
  const config::Device& device = kernel.device;
  const trace::LineCost& all = kernel.cost;
  const double copying = ratio(all.bytesCopied, device.bandwidths.linkPerCycle) +
                         static_cast<double>(all.copyWaits * device.latencies.nocRoundTrip);
  const double hidden = std::max(copying - static_cast<double>(all.copyWaitCycles), 0.0);
  // Computing that no copy goes on behind yet.
  const double free = static_cast<double>(kernel.computeCycles) - hidden * kernel.pesInGroup;
  if (2 * hidden > copying || free <= 0)
    return std::nullopt;

  const double waits = ratio(line.cost.copyWaits, groups);
  const double cycles =
      std::min((1 - 1 / std::max(waits, fewestTiles)) *
                   static_cast<double>(line.cost.copyWaitCycles * kernel.pesInGroup),
               free);
  return Advice{.kind = "copy-wait",
                .place = line.place,
                .title = "The PEs do nothing while they wait for a copy",
                .evidence = fmt::format("A work-group waits here {}, for {:.0f} cycles each.",
                                        counted(std::llround(waits), "time", "times"),
                                        ratio(line.cost.copyWaitCycles, line.cost.copyWaits)),
                .cure =
                    "Double-buffer: keep two tiles in __local memory, start the copy of the next, "
                    "and compute on this one before you wait.",
                .atStake = timeSaved(kernel, {.stallCycles = cycles, .overlaps = true})};
}

/// Square tiles that are n times as wide are copied 1/n times as often.
std::optional<Advice> smallTiles(const trace::Kernel& kernel, std::uint64_t groups) {
  const trace::Line& line = longestWait(kernel);
  const auto copied = static_cast<double>(kernel.cost.bytesCopied);
  const double tiles = ratio(kernel.cost.bytesCopied, line.cost.copyWaits);
  const double repeats = copied / std::max(footprintOf(kernel), 1.0);
  const double growth =
      std::min({std::sqrt(static_cast<double>(kernel.device.localMemory) / 2 / tiles), repeats,
                std::sqrt(ratio(groups, kernel.launches * kernel.device.computeUnits))});
  if (growth < 2)
    return std::nullopt;

  const Relief relief{.stallCycles = static_cast<double>(kernel.copyStalls * kernel.pesInGroup),
                      .bytesIn = copied};
  return Advice{
      .kind = "small-tiles",
      .place = line.place,
      .title = "Small tiles are copied again and again",
      .evidence = fmt::format("A group copies {} at a time into its {} of local memory, and the "
                              "kernel copies its data about {:.0f} times over.",
                              bytesText(static_cast<Bytes>(tiles)),
                              bytesText(kernel.device.localMemory), repeats),
      .cure = fmt::format("Make the tiles {:.0f} times as large in each direction, with more "
                          "results for each work-item.",
                          std::floor(growth)),
      .atStake = timeSaved(kernel, relief.times(1 - 1 / std::floor(growth)))};
}

Advice bankConflict(const trace::Kernel& kernel) {
  const trace::Code& code = kernel.code;
  std::map<trace::SourceLocation, std::uint64_t> accesses{{kernel.place, 0}};
  for (std::size_t block = 0; block < code.blocks.size(); ++block)
    for (const model::LineShare& share : code.blocks[block].lines)
      accesses[code.locate(share.place)] += code.runs[block] * share.localAccesses;
  const config::Device& device = kernel.device;
  return {
      .kind = "bank-conflict",
      .place =
          std::ranges::max_element(accesses, {}, [](const auto& it) { return it.second; })->first,
      .title = "The PEs queue for banks of local memory",
      .evidence = fmt::format("Local memory has {} banks, which take turns every {}. This line "
                              "makes most of the accesses.",
                              device.local.banks.count, bytesText(device.local.interleave)),
      .cure = fmt::format("Keep the work-items' addresses an odd multiple of {} apart: pad each "
                          "one's row, or start each at another place in it.",
                          bytesText(device.local.interleave)),
      .atStake = kernel.experiments.timeSaved("local.banks=0"),
      .basis = Basis::Replay};
}

/// With tiles in local memory, each byte crosses the link about once, while the PEs compute.
Advice staging(const trace::Kernel& kernel) {
  const trace::Line& line = lineWithMost(kernel, &trace::Line::stalledNs);
  const model::Counters& counters = kernel.counters;
  const auto moved = static_cast<double>(counters.bytesIn + counters.bytesOut);
  const double spared = std::max(1 - footprintOf(kernel) / std::max(moved, 1.0), 0.0);
  const Cycles waits = kernel.cost.stallCycles - kernel.copyStalls;
  return {.kind = "staging",
          .place = line.place,
          .title = "The PEs wait for global memory",
          .evidence = fmt::format("The kernel stalls for {} of its time, most at this line, and "
                                  "moves {}.",
                                  percentText(kernel.stalled, kernel.time),
                                  bytesText(counters.bytesIn + counters.bytesOut)),
          .cure = "Work on tiles in __local memory, and copy the next one with "
                  "async_work_group_copy while the PEs compute.",
          .atStake = timeSaved(kernel, {.stallCycles = static_cast<double>(waits),
                                        .bytesIn = spared * static_cast<double>(counters.bytesIn),
                                        .bytesOut = spared * static_cast<double>(counters.bytesOut),
                                        .overlaps = true})};
}

} // namespace

void adviseOnCopies(const trace::Kernel& kernel, std::span<const ShapeUse> shapes,
                    std::vector<Advice>& advice) {
  const auto add = [&](std::optional<Advice> piece) {
    if (!piece)
      return;
    piece->kernel = kernel.id;
    advice.push_back(std::move(*piece));
  };
  if (kernel.lines.empty())
    return;
  if (kernel.cost.copyWaits != 0) {
    add(copyWait(kernel, groupsOf(shapes)));
    add(smallTiles(kernel, groupsOf(shapes)));
  }
  add(bankConflict(kernel));

  Nanoseconds explained = 0;
  for (const Advice& piece : advice)
    explained += piece.atStake;
  const trace::LineCost& cost = kernel.cost;
  if (Advice piece = staging(kernel);
      piece.atStake > 2 * explained && 2 * cost.indirectFaults <= cost.faults() &&
      cost.bytesUsed > cost.bytesCopied &&
      cost.bytesUsed > kernel.unitLaunches * kernel.device.pageSize &&
      5 * kernel.stalled > kernel.time)
    add(std::move(piece));
}

} // namespace mppasim::tools
