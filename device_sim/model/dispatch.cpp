#include "device_sim/model/dispatch.h"

#include <algorithm>

namespace mppasim::model {
namespace {

std::uint64_t startOfPart(std::uint64_t total, unsigned index, unsigned parts) {
  return static_cast<std::uint64_t>(__uint128_t{total} * index / parts);
}

} // namespace

Extent Chunk::firstGroup() const {
  if (skipped < end[0] - begin[0]) // A tiny launch notices the divisions.
    return {begin[0] + skipped, begin[1], begin[2]};
  const Extent within =
      positionIn({end[0] - begin[0], end[1] - begin[1], end[2] - begin[2]}, skipped);
  return {begin[0] + within[0], begin[1] + within[1], begin[2] + within[2]};
}

Chunk Chunk::part(unsigned index, unsigned parts) const {
  if (parts == 1)
    return *this;
  const std::uint64_t first = startOfPart(count, index, parts);
  return {unit, begin, end, skipped + first, startOfPart(count, index + 1, parts) - first};
}

std::uint64_t Dispatch::mostGroupsOnAUnit() const {
  return chunks.empty() ? 0 : std::ranges::max(chunks, {}, &Chunk::count).count;
}

Dispatch dispatch(const Extent& groups, unsigned computeUnits, config::Split split) {
  Dispatch result;
  if (std::ranges::min(groups) == 0)
    return result;

  result.chunks.reserve(computeUnits);
  // Testing the sides first keeps the product from overflowing.
  result.takesFreeUnits =
      std::ranges::max(groups) <= computeUnits && volume(groups) <= computeUnits;
  if (result.takesFreeUnits) {
    for (unsigned n = 0; n < volume(groups); ++n)
      result.chunks.push_back({n, {}, groups, n, 1});
    return result;
  }

  for (unsigned n = 0; n < computeUnits; ++n) {
    if (split == config::Split::All) {
      result.chunks.push_back(Chunk{n, {}, groups, 0, volume(groups)}.part(n, computeUnits));
      continue;
    }
    const std::uint64_t first = startOfPart(groups[0], n, computeUnits);
    const std::uint64_t end = startOfPart(groups[0], n + 1, computeUnits);
    if (first != end)
      result.chunks.push_back({.unit = n,
                               .begin = {first, 0, 0},
                               .end = {end, groups[1], groups[2]},
                               .count = (end - first) * groups[1] * groups[2]});
  }
  return result;
}

unsigned groupsAtOnce(const config::Device& device, Bytes localMemory) {
  if (device.dispatch.groupOn == config::Scope::Unit)
    return 1;
  if (localMemory == 0)
    return device.pesPerUnit;
  return static_cast<unsigned>(
      std::clamp<Bytes>(device.localMemory / localMemory, 1, device.pesPerUnit));
}

} // namespace mppasim::model
