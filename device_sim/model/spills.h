// What a block costs when its values don't fit the PE's registers.
#pragma once

#include "device_sim/model/operations.h"

namespace mppasim::model {

/// The most registers that are live at once, if the operations run in the program's order.
unsigned registersNeeded(const Block& block);

/// The block with the stores to the stack and the reloads that make it fit `device.registers`.
Block withSpills(const Block& block, const config::Device& device);

} // namespace mppasim::model
