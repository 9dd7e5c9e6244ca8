// Findings as SARIF 2.1.0, with all that GitHub's code scanning requires of it.
#pragma once

#include "device_sim/results/finding.h"

#include <span>
#include <string>

namespace mppasim::results {

/// Every result needs a file, so those of the host are put at the start of `program`. `gaps` says
/// what the check has missed.
std::string sarifLog(std::span<const Finding> findings, const std::string& program,
                     std::span<const std::string> gaps);

} // namespace mppasim::results
