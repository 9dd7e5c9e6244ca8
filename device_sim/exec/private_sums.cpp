#include "device_sim/exec/private_sums.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace mppasim::exec {
namespace {

constexpr Bytes largestSummed = 1 << 20;

bool isWorthSumming(const LaunchPlan& plan, std::uint32_t index) {
  const abi::Region& region = plan.regions[index];
  const abi::BufferArgument& buffer = plan.buffers[index];
  if (!plan.infoOf(index).isOnlyAddedTo || buffer.allocation == 0 || buffer.isInHostMemory ||
      reinterpret_cast<std::uintptr_t>(region.data) % sizeof(std::uint32_t) != 0)
    return false;
  // Every unit goes through all of its sums, which must be little beside the launch's own work.
  return region.size <= std::min(largestSummed, model::volume(plan.range.global)) &&
         std::ranges::count(plan.buffers, buffer.allocation, &abi::BufferArgument::allocation) == 1;
}

} // namespace

PrivateSums::PrivateSums(const LaunchPlan& plan) : plan_(plan) {
  for (std::uint32_t index = 0; index < plan.kernel.regions.size(); ++index) {
    if (isWorthSumming(plan, index)) {
      sums_.resize(index + 1);
      sums_.back().resize(plan.regions[index].size / sizeof(std::uint32_t));
    }
  }
}

void PrivateSums::handIn() {
  for (std::size_t region = 0; region < sums_.size(); ++region) {
    auto* word = reinterpret_cast<std::uint32_t*>(plan_.regions[region].data);
    for (std::uint32_t& sum : sums_[region]) {
      if (sum != 0)
        std::atomic_ref(*word).fetch_add(std::exchange(sum, 0));
      ++word;
    }
  }
}

} // namespace mppasim::exec
