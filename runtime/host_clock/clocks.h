// The program's view of the clocks, as the rest of the library needs it.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <ctime>

/// Marks a replacement for one of the C library's functions.
#define MPPASIM_REPLACEMENT extern "C" [[gnu::visibility("default")]]

/// The function that a replacement hides.
#define MPPASIM_ORIGINAL(name) mppasim::host_clock::original<decltype(&(name)), __LINE__>(#name)

namespace mppasim::host_clock {

/// It takes no lock, since a signal handler may read a clock. `line` tells apart the uses.
template <typename Function, int line>
Function original(const char* name) {
  static std::atomic<void*> known = nullptr;
  if (known.load(std::memory_order_relaxed) == nullptr)
    known.store(dlsym(RTLD_NEXT, name), std::memory_order_relaxed);
  return reinterpret_cast<Function>(known.load(std::memory_order_relaxed));
}

/// A time on the program's clock, by which a wait is to end.
class Deadline {
public:
  /// It may be null.
  Deadline(clockid_t clock, const timespec* shown);

  /// The same moment on the real clock.
  [[nodiscard]] const timespec* real() const { return isShifted_ ? &real_ : shown_; }
  /// The program must then find that the time has come.
  void noteReached() const;

private:
  clockid_t clock_;
  const timespec* shown_;
  timespec real_{};
  bool isShifted_ = false;
};

/// CLOCK_REALTIME or CLOCK_MONOTONIC, whichever shows the nearer time. They are decades apart.
clockid_t clockOf(const timespec* time);

} // namespace mppasim::host_clock
