// The source text that a module carries in its debug information.
#pragma once

#include "device_sim/results/finding.h"
#include "runtime/compiler/compiler.h"

namespace mppasim::compiler {

/// Each file under the name that the module's line numbers use. An old binary has none.
std::vector<Header> embeddedSources(const Module& module);

/// Where a variable is declared. It has only a line, so this looks for the file with its name
/// there.
SourceLine declarationOf(const Variable& variable, const Module& module);

} // namespace mppasim::compiler
