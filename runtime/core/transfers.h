// The commands that move data, and what each costs in simulated time.
#pragma once

#include "runtime/core/event.h"
#include "runtime/core/memory.h"
#include "runtime/core/region.h"

namespace mppasim::core {

/// A place in a memory object, which it keeps alive.
struct DevicePlace {
  Ref<Memory> memory;
  PitchedPointer place;
};

Work readWork(Device& device, DevicePlace from, const PitchedPointer& to, const BoxSize& shape);
Work writeWork(Device& device, const PitchedPointer& from, DevicePlace to, const BoxSize& shape);
Work copyWork(Device& device, DevicePlace from, DevicePlace to, const BoxSize& shape);
Work fillWork(Device& device, DevicePlace to, const BoxSize& shape, std::vector<std::byte> pattern);

// Data stays in one place on the host, so these only take time.

Work mapWork(Device& device, Ref<Memory> memory, const Mapping& mapping);
Work unmapWork(Device& device, Ref<Memory> memory, const Mapping& mapping);

} // namespace mppasim::core
