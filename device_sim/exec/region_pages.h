// Converts between pages and the offsets of an access in the first 2 GiB of its region.
#pragma once

#include "device_sim/abi/wave_state.h"
#include "device_sim/model/probe.h"

#include <algorithm>
#include <limits>

namespace mppasim::exec {

/// Counting from the region's first page keeps the arithmetic in 32 bits.
class RegionPages {
public:
  RegionPages(const abi::Region& region, unsigned shift, Bytes accessSize)
      : shift_(shift), base_(static_cast<model::Page>(region.pagedAt >> shift)),
        lead_(static_cast<std::uint32_t>(region.pagedAt - (Bytes{base_} << shift))),
        tail_(static_cast<std::uint32_t>(accessSize - 1)),
        size_(std::min<Bytes>(region.size, std::numeric_limits<std::int32_t>::max())) {}

  // An offset is a single number, or a `model::PeVector`.
  [[nodiscard, gnu::always_inline]] auto firstPageOf(auto offset) const {
    return base_ + ((lead_ + offset) >> shift_);
  }
  [[nodiscard, gnu::always_inline]] auto lastPageOf(auto offset) const {
    return firstPageOf(offset + tail_);
  }
  [[nodiscard]] model::Page lowest() const { return base_; }
  [[nodiscard]] model::Page highest() const { return firstPageOf(size_ - 1); }

  [[nodiscard, gnu::always_inline]] model::PeVector startOf(model::PeVector page) const {
    return __builtin_elementwise_max((page - base_) << shift_, model::PeVector{} + lead_) - lead_;
  }
  /// How many offsets keep the access within these pages, and in bounds.
  [[nodiscard, gnu::always_inline]] model::PeVector startsBetween(model::PeVector first,
                                                                  model::PeVector last) const {
    const model::PeVector end = ((last - base_ + 1) << shift_) - lead_;
    return __builtin_elementwise_min(end, model::PeVector{} + size_) - tail_ - startOf(first);
  }

private:
  unsigned shift_;
  model::Page base_;
  std::uint32_t lead_;
  std::uint32_t tail_;
  std::uint32_t size_;
};

} // namespace mppasim::exec
