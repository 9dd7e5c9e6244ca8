#include "device_sim/model/dispatch.h"
#include "tools/mppasim/report/advice/rules.h"
#include "tools/mppasim/text/figures.h"

#include <fmt/format.h>

#include <algorithm>

namespace mppasim::tools {
namespace {

/// A shape that loses less than this part of its time isn't worth changing.
constexpr double leastLoss = 0.05;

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

} // namespace

void adviseOnShapes(const trace::Kernel& kernel, std::span<const ShapeUse> shapes,
                    std::vector<Advice>& advice) {
  const config::Device& device = kernel.device;
  const Nanoseconds floor = std::min(timeOfTraffic(kernel, device.computeUnits), kernel.time);
  const auto add = [&](Advice piece, const Loss& loss) {
    piece.kernel = kernel.id;
    piece.place = kernel.place;
    piece.atStake = std::min(static_cast<Nanoseconds>(loss.time), kernel.time - floor);
    advice.push_back(std::move(piece));
  };

  const Loss onUnits = lossOf(kernel, shapes, [&](const ShapeUse& shape) {
    const std::uint64_t groups = model::volume(shape.range.groups());
    // A small launch out of order leaves the other units to its neighbours.
    if (groups <= shape.unitsOffered && !shape.isInOrder)
      return 0.0;
    return 1 -
           ratio(groups, groupsOfBusiestUnit(shape, device.dispatch.split) * shape.unitsOffered);
  });
  if (onUnits.worst != nullptr)
    add(idleUnits(*onUnits.worst, device.dispatch.split), onUnits);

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
    add(smallGroups(*onPes.worst, pes), onPes);
}

} // namespace mppasim::tools
