// The table that `mppasim run` prints after the command has ended.
#pragma once

#include "device_sim/config/device.h"
#include "device_sim/results/journal_reader.h"

#include <string>

namespace mppasim::tools {

/// A row for each kernel, in the order of their first launches.
std::string summarise(const config::Device& device, const results::JournalReader& run);

} // namespace mppasim::tools
