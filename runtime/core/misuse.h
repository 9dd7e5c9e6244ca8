// The findings of `mppasim check` that only the runtime can see: failed calls and leaks.
#pragma once

#include <CL/cl.h>

#include <exception>
#include <string_view>

namespace mppasim::core {

class Platform;
struct Simulator;

/// Reports a failed call if the failure is the program's fault, and says whether it did.
bool reportMisuse(Platform& platform, std::string_view function, cl_int code,
                  std::string_view codeName, const std::exception& error);

/// For a process that is ending.
void reportLeaks(Simulator& simulator);

} // namespace mppasim::core
