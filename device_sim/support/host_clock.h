// The functions of libmppasim-clock.so, which gives a program simulated time on its own clocks.
#pragma once

#include <cstdint>

// They are weak, and so null in a process that hasn't preloaded the library.
extern "C" {
/// From here to the matching end, real time doesn't count for the program. Pairs may nest.
[[gnu::weak, gnu::visibility("default")]] void mppasimBeginWait();
/// The program's clocks gain what the simulated one has gained since any thread last said so.
[[gnu::weak, gnu::visibility("default")]] void mppasimEndWait(std::uint64_t simulatedNanoseconds);
/// For the calling thread, all clocks stay real.
[[gnu::weak, gnu::visibility("default")]] void mppasimKeepRealTime();
}
