#include "runtime/core/residency.h"

#include <algorithm>
#include <limits>

namespace mppasim::core {
namespace {

using model::Interval;

/// Bytes that cross one link together, once they are all there.
struct Shipment {
  Bytes bytes = 0;
  Nanoseconds available = 0;

  void add(Bytes more, Nanoseconds since) {
    bytes += more;
    available = std::max(available, since);
  }
};

using ShipmentsByBoard = std::map<unsigned, Shipment>;

/// Each board has a link of its own, so these overlap.
Interval shipToHost(const ShipmentsByBoard& shipments, const Booking& booking) {
  Interval whole{std::numeric_limits<Nanoseconds>::max(), booking.ready};
  for (const auto& [board, shipment] : shipments) {
    const Interval part =
        booking.transfer(board, Route::ToHost, shipment.bytes, shipment.available);
    whole = {std::min(whole.start, part.start), std::max(whole.end, part.end)};
  }
  return {std::min(whole.start, whole.end), whole.end};
}

} // namespace

void Residency::update(const MemoryUse& use, auto visit) {
  const std::scoped_lock lock(mutex_);
  allocations_[use.memory->view().allocation].update(use, visit);
}

Nanoseconds Residency::fetch(unsigned board, const MemoryUse& use, Booking booking,
                             bool wasAskedFor) {
  const bool startsOnHost = use.memory->startsOnHost();
  Nanoseconds complete = booking.ready;
  ShipmentsByBoard down;
  Shipment up;
  update(use, [&](const Copies& copies, Bytes bytes, Bytes) {
    if (copies.empty()) {
      up.add(wasAskedFor || startsOnHost ? bytes : 0, 0);
    } else if (copies.contains(board)) {
      complete = std::max(complete, copies.at(board));
    } else if (copies.contains(host)) {
      booking.isMigration = true;
      up.add(bytes, copies.at(host));
    } else {
      booking.isMigration = true;
      down[copies.begin()->first].add(bytes, copies.begin()->second);
      up.add(bytes, 0);
    }
  });

  const Nanoseconds atHost = shipToHost(down, booking).end;
  const Nanoseconds atBoard =
      up.bytes == 0
          ? booking.ready
          : booking.transfer(board, Route::ToBoard, up.bytes, std::max(up.available, atHost)).end;

  update(use, [&](Copies& copies, Bytes, Bytes) {
    if (!copies.empty() && !copies.contains(board))
      copies.insert({{host, atHost}, {board, atBoard}});
    else if (copies.empty() && startsOnHost)
      copies = {{host, 0}, {board, atBoard}};
  });
  return std::max(complete, atBoard);
}

Interval Residency::download(unsigned board, const MemoryUse& use, const Booking& booking) {
  ShipmentsByBoard down;
  Nanoseconds alreadyThere = 0;
  update(use, [&](const Copies& copies, Bytes bytes, Bytes) {
    if (copies.empty() || copies.contains(board))
      down[board].add(bytes, copies.empty() ? 0 : copies.at(board));
    else if (copies.contains(host))
      alreadyThere = std::max(alreadyThere, copies.at(host));
    else
      down[copies.begin()->first].add(bytes, copies.begin()->second);
  });
  const Interval shipped = shipToHost(down, booking);
  return {shipped.start, std::max(shipped.end, alreadyThere)};
}

void Residency::leaveOnlyAt(unsigned place, const MemoryUse& use, Nanoseconds since) {
  update(use, [&](Copies& copies, Bytes, Bytes) { copies = {{place, since}}; });
}

void Residency::forget(std::uint64_t allocation) {
  const std::scoped_lock lock(mutex_);
  allocations_.erase(allocation);
}

} // namespace mppasim::core
