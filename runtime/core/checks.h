// The runtime's part of `mppasim check`: it tells the checker of memory, commands and errors.
#pragma once

#include "device_sim/check/checker.h"
#include "runtime/core/event.h"

#include <string_view>

namespace mppasim::core {

/// Null unless the program is being checked.
check::Checker* checker();

/// Records a finding that any run would make, subject to the checker's suppressions.
void reportFinding(results::Finding finding);

/// For a new memory object that is no view.
void startChecking(const Memory& memory);

/// After a command has run. `past` holds all that it had to wait for.
void checkCommand(const Event& command, check::CommandId id, std::uint64_t sequence,
                  const check::CommandSet& past);

/// Reports a failed call if the failure is the program's fault, and says whether it did.
bool reportMisuse(std::string_view function, cl_int code, std::string_view codeName,
                  const std::exception& error);

} // namespace mppasim::core
