// A board, or some of its compute units.
#pragma once

#include "device_sim/model/timeline.h"
#include "runtime/core/object.h"

#include <CL/cl.h>

#include <memory>
#include <span>
#include <vector>

namespace mppasim::core {

class Platform;

class Device final : public Object {
public:
  using Partition = std::vector<cl_device_partition_property>;

  Device(Platform& platform, unsigned board);
  Device(Device& parent, std::span<const unsigned> units, Partition partition);

  [[nodiscard]] Platform& platform() const { return platform_; }
  /// What every board is.
  [[nodiscard]] const config::Device& chip() const;
  [[nodiscard]] unsigned board() const { return board_; }
  /// The numbers that this device's compute units have on the board.
  [[nodiscard]] std::span<const unsigned> units() const { return units_; }
  /// Null for a whole board.
  [[nodiscard]] Device* parent() const { return parent_.get(); }
  [[nodiscard]] const Partition& partition() const { return partition_; }
  /// The board's. Only commands may use it, as they are booked.
  [[nodiscard]] model::Timeline& timeline() const { return *timeline_; }

  /// Whether this is `whole` or was made from it, however indirectly.
  [[nodiscard]] bool isPartOf(const Device& whole) const;

  /// Gives each sub-device the next `counts[i]` units.
  std::vector<Ref<Device>> split(std::span<const std::size_t> counts, const Partition& partition);

private:
  Platform& platform_;
  unsigned board_;
  std::vector<unsigned> units_;
  Ref<Device> parent_;
  Partition partition_;
  std::shared_ptr<model::Timeline> timeline_;
};

using Devices = std::vector<Ref<Device>>;

/// The size of a work-group that has one work-item for each PE, if the chip allows that many.
unsigned fullGroupSize(const config::Device& chip);

bool contains(const Devices& devices, const Device& device);
Devices withoutRepeats(const Devices& devices);

} // namespace mppasim::core
