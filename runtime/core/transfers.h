// The commands that move data, and what each costs in simulated time.
#pragma once

#include "device_sim/support/box.h"
#include "runtime/core/event.h"
#include "runtime/core/memory.h"

namespace mppasim::core {

/// A pointer into a memory object, which it keeps alive.
struct DevicePointer {
  Ref<Memory> memory;
  PitchedPointer place;
};

Work readWork(Device& device, DevicePointer from, const PitchedPointer& to, const BoxSize& shape);
Work writeWork(Device& device, const PitchedPointer& from, DevicePointer to, const BoxSize& shape);
Work copyWork(Device& device, DevicePointer from, DevicePointer to, const BoxSize& shape);
Work fillWork(Device& device, DevicePointer to, const BoxSize& shape,
              std::vector<std::byte> pattern);

// Data stays in one place on the host, so these only take time.

Work mapWork(Device& device, Ref<Memory> memory, const Mapping& mapping);
Work unmapWork(Device& device, Ref<Memory> memory, const Mapping& mapping);

} // namespace mppasim::core
