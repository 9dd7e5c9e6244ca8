// Starts threads inside someone else's process.
#pragma once

#include <functional>
#include <thread>

namespace mppasim {

/// The thread takes none of the host program's signals but those of its own faults, and has the
/// default floating-point environment whatever the program has chosen. `name` is for debuggers.
std::thread startThread(const char* name, std::function<void()> body);

} // namespace mppasim
