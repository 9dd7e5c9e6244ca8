#include "runtime/core/device.h"

#include "runtime/core/platform.h"

#include <algorithm>
#include <numeric>

namespace mppasim::core {

Device::Device(Platform& platform, unsigned board)
    : platform_(platform), board_(board), units_(chip().computeUnits),
      timeline_(std::make_shared<model::Timeline>(chip())) {
  std::iota(units_.begin(), units_.end(), 0U);
}

Device::Device(Device& parent, std::span<const unsigned> units, Partition partition)
    : platform_(parent.platform_), board_(parent.board_), units_(units.begin(), units.end()),
      parent_(parent), partition_(std::move(partition)), timeline_(parent.timeline_) {}

const config::Device& Device::chip() const { return platform_.settings().device; }

bool Device::isPartOf(const Device& whole) const {
  return this == &whole || (parent_ && parent_->isPartOf(whole));
}

Devices Device::split(std::span<const std::size_t> counts, const Partition& partition) {
  Devices parts;
  std::span<const unsigned> rest = units_;
  for (const std::size_t count : counts) {
    parts.push_back(make<Device>(*this, rest.first(count), partition));
    rest = rest.subspan(count);
  }
  return parts;
}

unsigned fullGroupSize(const config::Device& chip) {
  return std::min(chip.pesPerUnit, chip.maxWorkGroupSize);
}

bool contains(const Devices& devices, const Device& device) {
  return std::ranges::find(devices, &device, &Ref<Device>::get) != devices.end();
}

Devices withoutRepeats(const Devices& devices) {
  Devices distinct;
  for (const Ref<Device>& device : devices)
    if (!contains(distinct, *device))
      distinct.push_back(device);
  return distinct;
}

} // namespace mppasim::core
