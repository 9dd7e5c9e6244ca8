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

/// Equal for findings that probably have one cause: the same thing is wrong with the same variable
/// in one kernel. Empty for a finding that stands alone.
std::string sharedCauseOf(const Finding& finding);

/// A line for each cause, with its places and its count.
std::string findingList(std::span<const Finding> findings);

} // namespace mppasim::results
