#include "device_sim/model/dispatch.h"
#include "tools/mppasim/report/advice/rules.h"
#include "tools/mppasim/report/analysis/breakdown.h"
#include "tools/mppasim/report/analysis/retiming.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace mppasim::tools {
namespace {

/// A shape that loses less than this part of its time isn't worth changing.
constexpr double leastLoss = 0.05;
constexpr std::uint64_t leastLaunches = 8;

/// The time that a kernel's shapes lose in all, and the shape that loses most.
struct Loss {
  double time = 0;
  const ShapeUse* worst = nullptr;
};

/// `partLost` gives the part of a shape's working time that a better one would save.
Loss lossOf(const trace::Kernel& kernel, std::span<const ShapeUse> shapes, const auto& partLost) {
  Loss loss;
  double most = 0;
  for (const ShapeUse& shape : shapes) {
    // A task is meant to be one work-item.
    const double part = model::volume(shape.range.global) > 1 ? partLost(shape) : 0;
    const Nanoseconds starting = shape.launches * kernel.device.latencies.launch;
    if (part < leastLoss || shape.time <= starting)
      continue;
    const double lost = part * static_cast<double>(shape.time - starting);
    loss.time += lost;
    if (lost > most) {
      most = lost;
      loss.worst = &shape;
    }
  }
  return loss;
}

std::string extentText(const model::Extent& extent, const ShapeUse& shape) {
  return fmt::to_string(
      fmt::join(std::span(extent).first(std::clamp(shape.range.dimensions, 1U, 3U)), " x "));
}

std::uint64_t groupsOfBusiestUnit(const ShapeUse& shape, config::Split split) {
  return model::dispatch(shape.range.groups(), shape.unitsOffered, split).mostGroupsOnAUnit();
}

Advice idleUnits(const ShapeUse& shape, config::Split split) {
  const model::Extent groups = shape.range.groups();
  const unsigned units = shape.unitsOffered;
  Advice advice{.kind = "idle-units",
                .title = split == config::Split::Columns
                             ? "The first dimension leaves compute units idle"
                             : "The number of work-groups leaves compute units idle"};
  if (model::volume(groups) <= units) {
    advice.evidence = fmt::format("The launch has {}, and so uses {} of {} units.",
                                  counted(model::volume(groups), "work-group", "work-groups"),
                                  shape.unitsUsed, units);
    advice.cure = fmt::format("Split the work into {} work-groups or a multiple of that, or run "
                              "other kernels beside it on an out-of-order queue.",
                              units);
  } else if (split == config::Split::All) {
    advice.evidence = fmt::format(
        "Of {} work-groups, the busiest of {} units gets {} where an even share is {:.1f}.",
        model::volume(groups), units, groupsOfBusiestUnit(shape, split),
        ratio(model::volume(groups), units));
    advice.cure = fmt::format("Make the number of work-groups a multiple of {}.", units);
  } else {
    advice.evidence = fmt::format(
        "Only the first dimension is divided among the units. Of {} work-groups, {} of {} units "
        "get any, and the busiest gets {} where an even share is {:.1f}.",
        extentText(groups, shape), shape.unitsUsed, units, groupsOfBusiestUnit(shape, split),
        ratio(model::volume(groups), units));
    advice.cure = fmt::format("Make the number of work-groups in the first dimension a multiple of "
                              "{}: put the longest dimension first, or flatten the range.",
                              units);
  }
  return advice;
}

Advice smallGroups(const ShapeUse& shape, unsigned pes) {
  const std::uint64_t items = model::volume(shape.range.local);
  return {.kind = "small-groups",
          .title = fmt::format("Work-groups under {} leave PEs idle", pes),
          .evidence = fmt::format("The local size is {}. A unit runs one group at a time, so {} of "
                                  "its {} PEs never have work.",
                                  extentText(shape.range.local, shape), pes - items, pes),
          .cure = fmt::format("Launch it with {} work-items in a group. If the global size is no "
                              "multiple of that, round it up and let the extra work-items return.",
                              pes)};
}

Advice unevenWork(const TimeParts& parts) {
  return {.kind = "uneven-work",
          .title = "Some PEs have more work than others",
          .evidence =
              fmt::format("A PE computes for {} on average, but the slowest of each group "
                          "and the slowest unit take {}.",
                          timeText(parts.compute), timeText(parts.compute + parts.imbalance)),
          .cure = "Give each work-item the same mix of long and short pieces: pair the first with "
                  "the last, deal them out in turn, or sort them by their length."};
}

Advice groupMapping(const trace::Kernel& kernel) {
  return {.kind = "group-mapping",
          .title = "Each PE could run work-groups of its own",
          .evidence =
              fmt::format("The groups are too small for a unit's {} PEs, and the launch ran "
                          "faster with a group on each PE.",
                          kernel.device.pesPerUnit),
          .cure = "If the groups must stay as they are, run them in LW mode: "
                  "--set dispatch.group_on=pe.",
          .basis = Basis::Replay};
}

Advice launches(const trace::Kernel& kernel) {
  return {.kind = "launches",
          .title = "The launches are too short",
          .evidence = fmt::format("Each of {} launches takes {} to start, of {} in all.",
                                  kernel.launches, timeText(kernel.device.latencies.launch),
                                  timeText(kernel.time / kernel.launches)),
          .cure = "Do the work of many launches in one: with a larger range if they are "
                  "independent, and else with a loop in the kernel."};
}

/// No rearrangement of its work gets a kernel below this while it moves as many bytes.
Nanoseconds timeOfTraffic(const trace::Kernel& kernel) {
  const Demands demands = demandsOf(kernel);
  const double unitsInUse =
      ratio(kernel.unitLaunches, kernel.launches * kernel.device.computeUnits);
  return partsOf(kernel).launch +
         static_cast<Nanoseconds>(
             std::max(unitsInUse * std::max(demands.linkIn, demands.linkOut), demands.ddr));
}

} // namespace

void adviseOnShapes(const trace::Kernel& kernel, std::span<const ShapeUse> shapes,
                    std::vector<Advice>& advice) {
  const config::Device& device = kernel.device;
  const TimeParts parts = partsOf(kernel);
  const Nanoseconds most = kernel.time - std::min(timeOfTraffic(kernel), kernel.time);
  const auto add = [&](Advice piece, Nanoseconds atStake) {
    piece.kernel = kernel.id;
    piece.place = kernel.place;
    piece.atStake = atStake;
    advice.push_back(std::move(piece));
  };
  const auto within = [&](const Loss& loss) {
    return std::min(static_cast<Nanoseconds>(loss.time), most);
  };

  if (kernel.launches >= leastLaunches)
    add(launches(kernel), parts.launch - parts.launch / kernel.launches);

  const Loss onUnits = lossOf(kernel, shapes, [&](const ShapeUse& shape) {
    const std::uint64_t groups = model::volume(shape.range.groups());
    // A small launch out of order leaves the other units to its neighbours.
    if (groups <= shape.unitsOffered && !shape.isInOrder)
      return 0.0;
    return 1 -
           ratio(groups, groupsOfBusiestUnit(shape, device.dispatch.split) * shape.unitsOffered);
  });
  if (onUnits.worst != nullptr)
    add(idleUnits(*onUnits.worst, device.dispatch.split), within(onUnits));
  // Uneven numbers of groups are imbalance too, and have their own cure.
  if (2 * onUnits.time < static_cast<double>(parts.imbalance))
    add(unevenWork(parts),
        timeSaved(kernel, Relief{.computeCycles =
                                     static_cast<double>(kernel.computeCycles) *
                                     ratio(parts.imbalance, parts.compute + parts.imbalance)}));

  if (device.dispatch.groupOn == config::Scope::Pe)
    return; // Then a small group leaves no PE idle.
  const unsigned pes = std::min(device.pesPerUnit, device.maxWorkGroupSize);
  const Loss onPes = lossOf(kernel, shapes, [&](const ShapeUse& shape) {
    // With few work-items, larger groups would only leave units idle instead.
    const auto rounds = [&](std::uint64_t itemsInGroup) {
      const std::uint64_t atOnce = itemsInGroup * shape.unitsOffered;
      return (model::volume(shape.range.global) + atOnce - 1) / atOnce;
    };
    return 1 - ratio(rounds(pes), rounds(model::volume(shape.range.local)));
  });
  if (onPes.worst != nullptr)
    add(smallGroups(*onPes.worst, pes), within(onPes));
  add(groupMapping(kernel), kernel.experiments.timeSaved("dispatch.group_on=pe"));
}

} // namespace mppasim::tools
