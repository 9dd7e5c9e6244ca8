#include "device_sim/model/code_profile.h"

#include <algorithm>

namespace mppasim::model {

std::string limitOf(const BlockProfile& block) {
  const Alternatives& other = block.alternatives;
  const auto isMostOfIt = [&](Cycles part) { return 5 * part >= 4 * block.cycles; };
  if (!isMostOfIt(other.withoutSpills))
    return "spills";
  if (isMostOfIt(other.slots) && other.slots >= block.recurrence)
    return block.busiestSlot.empty() ? "calls" : "the " + block.busiestSlot + " slots";
  if (isMostOfIt(block.recurrence))
    return "a chain of " + std::to_string(block.recurrence) + " cycles from turn to turn";
  return "latencies within a turn";
}

double peakFloatOperations(const config::Device& device) {
  const config::IssueSlots& slots = device.slots;
  const unsigned multipliers = slots.multiply;
  unsigned perCycle = multipliers + slots.floatAdd;
  if (slots.floatAdd == 0)
    perCycle += slots.readPort == 0 ? multipliers : std::min(multipliers, slots.readPort);
  const Bytes elements = std::max<Bytes>(device.widths.vector / sizeof(float), 1);
  return 1e6 * device.clockMhz * device.computeUnits * device.pesPerUnit * perCycle *
         static_cast<double>(elements) / static_cast<double>(device.costs.floatOp);
}

} // namespace mppasim::model
