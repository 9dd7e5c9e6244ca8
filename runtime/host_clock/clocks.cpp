// Every clock that the program reads is the real one plus a shift. While any thread waits in the
// driver, the shift falls by the real time that passes; when the wait ends, it rises by the
// simulated time that has passed.
//
// A thread that reads a clock during another's wait may have seen real time that is later taken
// back. It then keeps a lead over the others, so that its own clock never stops or goes back.
#include "runtime/host_clock/clocks.h"

#include "device_sim/support/host_clock.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace mppasim::host_clock {
namespace {

using Nanoseconds = std::int64_t;
constexpr Nanoseconds second = 1'000'000'000;

struct View {
  Nanoseconds latest = 0;
  Nanoseconds lead = 0;
};

std::atomic<Nanoseconds> shift = 0;
std::atomic<Nanoseconds> loadedAt = 0;
thread_local std::array<View, CLOCK_TAI + 1> views;
thread_local unsigned waitDepth = 0; ///< The driver's own timed waits are in real time.

pthread_mutex_t waitMutex = PTHREAD_MUTEX_INITIALIZER;
unsigned waitingThreads = 0;
Nanoseconds accountedUntil = 0;
Nanoseconds simulatedSoFar = 0;

Nanoseconds countOf(const timespec& time) { return time.tv_sec * second + time.tv_nsec; }
timespec timeOf(Nanoseconds count) { return {count / second, count % second}; }

/// Reads a clock without the C library, whose `syscall` this library replaces too.
int askKernel(clockid_t clock, timespec* time) noexcept {
#ifdef __aarch64__
  register long number asm("x8") = SYS_clock_gettime;
  register long status asm("x0") = clock;
  register timespec* result asm("x1") = time;
  asm volatile("svc 0" : "+r"(status) : "r"(number), "r"(result) : "memory");
#else
  long status = SYS_clock_gettime;
  asm volatile("syscall" : "+a"(status) : "D"(clock), "S"(time) : "rcx", "r11", "memory");
#endif
  if (status == 0)
    return 0;
  errno = static_cast<int>(-status);
  return -1;
}

/// Only the constructor looks for the C library's. An allocator, such as the address sanitizer's,
/// may read a clock before that, and `dlsym` would call it again.
std::atomic realReader = &askKernel;

int readReal(clockid_t clock, timespec* time) { return realReader.load()(clock, time); }

Nanoseconds realNow(clockid_t clock) {
  timespec time{};
  readReal(clock, &time);
  return countOf(time);
}

bool isShifted(clockid_t clock) {
  return waitDepth == 0 && clock >= 0 && clock <= CLOCK_TAI && clock != CLOCK_THREAD_CPUTIME_ID;
}

Nanoseconds shownAt(clockid_t clock, Nanoseconds real) {
  View& view = views[clock];
  const Nanoseconds shown = real + shift + view.lead;
  view.lead += std::max<Nanoseconds>(view.latest - shown, 0);
  return view.latest = std::max(view.latest, shown);
}

int readShown(clockid_t clock, timespec* time) {
  const int status = readReal(clock, time);
  if (status != 0 || !isShifted(clock))
    return status;
  // Programs use the processor time as a stopwatch, since a GPU's driver spins while it waits. Here
  // it would count the simulator's threads.
  const Nanoseconds real =
      clock == CLOCK_PROCESS_CPUTIME_ID ? realNow(CLOCK_MONOTONIC) - loadedAt : countOf(*time);
  *time = timeOf(shownAt(clock, real));
  return 0;
}

void changeWaiters(int change, Nanoseconds simulated) {
  pthread_mutex_lock(&waitMutex);
  const Nanoseconds now = realNow(CLOCK_MONOTONIC);
  const Nanoseconds gained = std::max<Nanoseconds>(simulated - simulatedSoFar, 0);
  shift += gained - (waitingThreads != 0 ? now - accountedUntil : 0);
  simulatedSoFar += gained;
  accountedUntil = now;
  waitingThreads += change;
  pthread_mutex_unlock(&waitMutex);
}

[[gnu::constructor]] void noteLoading() {
  realReader = MPPASIM_ORIGINAL(clock_gettime);
  loadedAt = realNow(CLOCK_MONOTONIC);
}

} // namespace

Deadline::Deadline(clockid_t clock, const timespec* shown) : clock_(clock), shown_(shown) {
  constexpr std::time_t never = INT64_MAX / second / 2;
  if (shown == nullptr || !isShifted(clock) || clock == CLOCK_PROCESS_CPUTIME_ID ||
      shown->tv_sec <= 0 || shown->tv_sec > never || shown->tv_nsec < 0 || shown->tv_nsec >= second)
    return;
  const Nanoseconds real = realNow(clock);
  real_ = timeOf(std::max<Nanoseconds>(real + countOf(*shown) - shownAt(clock, real), 1));
  isShifted_ = true;
}

void Deadline::noteReached() const {
  if (!isShifted_)
    return;
  // A library may wait on one clock and then look at another.
  const Nanoseconds lack = countOf(*shown_) - shownAt(clock_, realNow(clock_));
  for (View& view : views)
    view.lead += std::max<Nanoseconds>(lack, 0);
}

clockid_t clockOf(const timespec* time) {
  const std::time_t middle =
      (realNow(CLOCK_REALTIME) / second + realNow(CLOCK_MONOTONIC) / second) / 2;
  return time != nullptr && time->tv_sec < middle ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

} // namespace mppasim::host_clock

namespace shown = mppasim::host_clock;

void mppasimBeginWait() {
  if (shown::waitDepth++ == 0)
    shown::changeWaiters(+1, 0);
}

void mppasimEndWait(std::uint64_t simulatedNanoseconds) {
  if (--shown::waitDepth == 0)
    shown::changeWaiters(-1, static_cast<shown::Nanoseconds>(simulatedNanoseconds));
}

void mppasimKeepRealTime() { ++shown::waitDepth; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names.

MPPASIM_REPLACEMENT int clock_gettime(clockid_t clock, timespec* time) noexcept {
  return shown::readShown(clock, time);
}

MPPASIM_REPLACEMENT int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && shown::readShown(CLOCK_REALTIME, time) == 0 ? base : 0;
}

MPPASIM_REPLACEMENT int gettimeofday(timeval* time, void* zone) noexcept {
  const int status = MPPASIM_ORIGINAL(gettimeofday)(time, zone);
  timespec now{};
  shown::readShown(CLOCK_REALTIME, &now);
  // Linux allows a null pointer here, whatever glibc declares.
  if (timeval* volatile wanted = time)
    *wanted = {now.tv_sec, now.tv_nsec / 1000};
  return status;
}

MPPASIM_REPLACEMENT std::time_t time(std::time_t* copy) noexcept {
  timespec now{};
  shown::readShown(CLOCK_REALTIME, &now);
  if (copy != nullptr)
    *copy = now.tv_sec;
  return now.tv_sec;
}

MPPASIM_REPLACEMENT std::clock_t clock() noexcept {
  timespec now{};
  shown::readShown(CLOCK_PROCESS_CPUTIME_ID, &now);
  return shown::countOf(now) / (shown::second / CLOCKS_PER_SEC);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
