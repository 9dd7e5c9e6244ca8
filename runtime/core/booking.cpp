#include "runtime/core/booking.h"

#include "runtime/core/context.h"
#include "runtime/core/platform.h"

#include <algorithm>

namespace mppasim::core {

model::Interval Booking::transfer(unsigned board, Route route, Bytes bytes,
                                  Nanoseconds available) const {
  using model::Direction;
  model::Timeline& timeline = context.platform().devices()[board]->timeline();
  const Nanoseconds start = std::max(ready, available);
  const Direction direction = route == Route::ToHost ? Direction::ToHost : Direction::ToDevice;
  const model::Interval interval = route == Route::InDdr
                                       ? timeline.moveInDdr(start, bytes)
                                       : timeline.transfer(start, bytes, direction);
  context.observers().notify(
      &results::Observer::transferred,
      results::TransferRecord{sequence, board, route, isMigration, bytes, interval});
  return interval;
}

} // namespace mppasim::core
