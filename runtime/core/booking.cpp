#include "runtime/core/booking.h"

#include "runtime/core/platform.h"
#include "runtime/core/simulator.h"

#include <algorithm>

namespace mppasim::core {

model::Interval Booking::transfer(unsigned board, Route route, Bytes bytes,
                                  Nanoseconds available) const {
  using model::Direction;
  model::Timeline& timeline = Platform::instance()->devices()[board]->timeline();
  const Nanoseconds from = std::max(ready, available);
  const Direction direction = route == Route::ToHost ? Direction::ToHost : Direction::ToDevice;
  const model::Interval interval = route == Route::InDdr
                                       ? timeline.moveInDdr(from, bytes)
                                       : timeline.transfer(from, bytes, direction);
  Simulator::instance().log.record(
      results::TransferRecord{sequence, board, route, isMigration, bytes, interval});
  return interval;
}

} // namespace mppasim::core
