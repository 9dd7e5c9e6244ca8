#include "device_sim/model/group_shapes.h"

#include "device_sim/model/dispatch.h"

#include <algorithm>
#include <tuple>

namespace mppasim::model {
namespace {

struct RatedShape {
  Extent local;
  std::uint64_t turns = 0; ///< The work-items of the busiest PE.
  std::size_t units = 0;
};

std::vector<std::uint64_t> divisorsOf(std::uint64_t number, std::uint64_t most) {
  std::vector<std::uint64_t> divisors{1};
  for (std::uint64_t divisor = 2; divisor <= std::min(number, most); ++divisor)
    if (number % divisor == 0)
      divisors.push_back(divisor);
  return divisors;
}

std::uint64_t rounds(std::uint64_t count, unsigned atOnce) { return (count + atOnce - 1) / atOnce; }

RatedShape rated(const config::Device& device, const Extent& global, const Extent& local,
                 unsigned computeUnits) {
  const Dispatch plan = dispatch(NdRange{.global = global, .local = local}.groups(), computeUnits,
                                 device.dispatch.split);
  return {local,
          rounds(plan.mostGroupsOnAUnit(), groupsAtOnce(device, 0)) *
              rounds(volume(local), device.pesPerGroup()),
          plan.chunks.size()};
}

} // namespace

std::vector<Extent> groupShapes(const config::Device& device, const Extent& global,
                                std::uint64_t mostItems, unsigned computeUnits) {
  std::vector<RatedShape> shapes;
  for (const std::uint64_t x : divisorsOf(global[0], mostItems))
    for (const std::uint64_t y : divisorsOf(global[1], mostItems / x))
      for (const std::uint64_t z : divisorsOf(global[2], mostItems / x / y))
        shapes.push_back(rated(device, global, {x, y, z}, computeUnits));

  const std::uint64_t fewest = std::ranges::min(shapes, {}, &RatedShape::turns).turns;
  std::ranges::sort(shapes, std::greater(), [&](const RatedShape& shape) {
    const std::uint64_t excess = std::max(shape.turns - fewest, fewest / 8);
    return std::tuple(UINT64_MAX - excess, shape.units, shape.local);
  });
  std::vector<Extent> locals(shapes.size());
  std::ranges::transform(shapes, locals.begin(), &RatedShape::local);
  return locals;
}

std::string extentText(const Extent& extent, unsigned dimensions) {
  std::string text = std::to_string(extent[0]);
  for (unsigned axis = 1; axis < dimensions; ++axis)
    text += 'x' + std::to_string(extent.at(axis));
  return text;
}

} // namespace mppasim::model
