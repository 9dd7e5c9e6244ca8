// The end of the summary: why a run went wrong, and what a port to the real chip has to change.
#pragma once

#include "device_sim/config/settings.h"
#include "device_sim/results/journal_reader.h"

#include <string>

namespace mppasim::tools {

/// `hasFailed` says that the program ended with an error. Empty if there is nothing to say.
std::string diagnose(const config::Settings& settings, const results::JournalReader& run,
                     bool hasFailed);

} // namespace mppasim::tools
