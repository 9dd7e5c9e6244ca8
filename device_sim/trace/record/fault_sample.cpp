#include "device_sim/trace/record/fault_sample.h"

#include <algorithm>
#include <limits>

namespace mppasim::trace {

void FaultSample::reset(std::size_t capacity) {
  capacity_ = capacity;
  highestRank_ = std::numeric_limits<std::uint32_t>::max();
  faults_.clear();
}

void FaultSample::offer(std::span<const SampledFault> faults) {
  const std::scoped_lock lock(mutex_);
  faults_.insert(faults_.end(), faults.begin(), faults.end());
  if (faults_.size() >= 2 * capacity_)
    thinTo(capacity_);
}

std::span<SampledFault> FaultSample::take(std::size_t most) {
  const std::scoped_lock lock(mutex_);
  thinTo(std::min(most, capacity_));
  return faults_;
}

void FaultSample::thinTo(std::size_t size) {
  if (faults_.size() <= size)
    return;
  const auto firstDropped = faults_.begin() + static_cast<std::ptrdiff_t>(size);
  std::ranges::nth_element(faults_, firstDropped, {}, [](const SampledFault& fault) {
    return std::uint64_t{fault.rank} << 32 | std::uint64_t{fault.chunk} << 16 | fault.pe;
  });
  highestRank_ = firstDropped->rank;
  faults_.resize(size);
}

} // namespace mppasim::trace
