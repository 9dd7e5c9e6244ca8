// Places a board's commands in simulated time, so that independent ones overlap where they can.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/model/launch_cost.h"

#include <cstdint>
#include <span>
#include <vector>

namespace mppasim::model {

struct Interval {
  Nanoseconds start = 0;
  Nanoseconds end = 0;

  [[nodiscard]] Nanoseconds length() const { return end - start; }
  bool operator==(const Interval&) const = default;
};

/// The busy times of something that serves one command at a time.
class Calendar {
public:
  /// The first start, from `ready` on, with `length` free after it.
  [[nodiscard]] Nanoseconds firstFit(Nanoseconds ready, Nanoseconds length) const;
  Interval book(Nanoseconds ready, Nanoseconds length);

private:
  std::vector<Interval> busy_; ///< From `forgotten_` on, sorted and disjoint.
  unsigned forgotten_ = 0;     ///< The first ones no longer count, and are erased in batches.
  Nanoseconds gapsEnd_ = 0;    ///< No gap between them ends later.
};

struct LaunchTiming {
  Interval interval;
  Nanoseconds stalled = 0; ///< The part of the interval that memory added.
};

/// When and where a unit's chunk of a launch runs.
struct UnitBooking {
  unsigned unit = 0; ///< On the board.
  Interval interval;
};

enum class Direction : std::uint8_t { ToDevice, ToHost };

/// The result depends on the order of the calls, which must therefore not depend on host timing.
/// Not thread-safe.
class Timeline {
public:
  explicit Timeline(config::Device device);

  /// `units` are the board's units that the command may use: all, or those of a sub-device.
  /// `UnitCost::unit` indexes them. `bookings` gets one for each chunk.
  LaunchTiming launch(Nanoseconds ready, const LaunchCost& cost, std::span<const unsigned> units,
                      std::vector<UnitBooking>* bookings = nullptr);
  /// A transfer over the host link.
  Interval transfer(Nanoseconds ready, Bytes bytes, Direction direction);
  /// A copy or fill inside the DDR. A copy's `traffic` is twice its size.
  Interval moveInDdr(Nanoseconds ready, Bytes traffic);

private:
  config::Device device_;
  std::vector<Calendar> units_;
  Calendar ddr_;
  Calendar toDevice_;
  Calendar toHost_;
};

} // namespace mppasim::model
