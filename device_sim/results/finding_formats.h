// Findings as people and their tools read them.
#pragma once

#include "device_sim/results/finding.h"

#include <span>
#include <string>

namespace mppasim::results {

/// In the manner of a compiler, with the source lines. Ends with a new line.
std::string diagnosticText(const Finding& finding);

/// One object of the `--json` file.
std::string findingJson(const Finding& finding);

/// A whole SARIF 2.1.0 log.
std::string sarifLog(std::span<const Finding> findings);

} // namespace mppasim::results
