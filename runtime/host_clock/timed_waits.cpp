// The C library's waits that take an absolute time. The kernel knows only the real clocks, so each
// deadline is translated. Waits for a duration need nothing.
#include "runtime/host_clock/clocks.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <threads.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdarg>

namespace {

using mppasim::host_clock::clockOf;
using mppasim::host_clock::Deadline;

/// Calls `wait` with the real deadline. It gives `timedOut` when the time has come, or -1 with
/// ETIMEDOUT in errno.
auto waitUntil(clockid_t clock, const timespec* time, auto wait, int timedOut = ETIMEDOUT) {
  const Deadline deadline(clock, time);
  const auto result = wait(deadline.real());
  if (timedOut == -1 ? result == -1 && errno == ETIMEDOUT : result == timedOut)
    deadline.noteReached();
  return result;
}

itimerspec realTimer(int flags, const itimerspec& timer) {
  if ((flags & TIMER_ABSTIME) == 0)
    return timer;
  return {timer.it_interval, *Deadline(clockOf(&timer.it_value), &timer.it_value).real()};
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names.
// NOLINTBEGIN(bugprone-macro-parentheses)

#define TIMED_WAIT(name, Object, timedOut, specifier)                                              \
  MPPASIM_REPLACEMENT int name(Object* object, const timespec* time) specifier {                   \
    const auto wait = [&](const timespec* real) { return MPPASIM_ORIGINAL(name)(object, real); };  \
    return waitUntil(CLOCK_REALTIME, time, wait, timedOut);                                        \
  }
#define CLOCK_WAIT(name, Object, timedOut, specifier)                                              \
  MPPASIM_REPLACEMENT int name(Object* object, clockid_t clock, const timespec* time) specifier {  \
    const auto wait = [&](const timespec* real) {                                                  \
      return MPPASIM_ORIGINAL(name)(object, clock, real);                                          \
    };                                                                                             \
    return waitUntil(clock, time, wait, timedOut);                                                 \
  }

TIMED_WAIT(sem_timedwait, sem_t, -1, )
CLOCK_WAIT(sem_clockwait, sem_t, -1, )
TIMED_WAIT(mtx_timedlock, mtx_t, thrd_timedout, )
TIMED_WAIT(pthread_mutex_timedlock, pthread_mutex_t, ETIMEDOUT, noexcept)
CLOCK_WAIT(pthread_mutex_clocklock, pthread_mutex_t, ETIMEDOUT, noexcept)
TIMED_WAIT(pthread_rwlock_timedrdlock, pthread_rwlock_t, ETIMEDOUT, noexcept)
CLOCK_WAIT(pthread_rwlock_clockrdlock, pthread_rwlock_t, ETIMEDOUT, noexcept)
TIMED_WAIT(pthread_rwlock_timedwrlock, pthread_rwlock_t, ETIMEDOUT, noexcept)
CLOCK_WAIT(pthread_rwlock_clockwrlock, pthread_rwlock_t, ETIMEDOUT, noexcept)

// NOLINTEND(bugprone-macro-parentheses)

MPPASIM_REPLACEMENT int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                               const timespec* time) {
  return waitUntil(clockOf(time), time, [&](const timespec* real) {
    return MPPASIM_ORIGINAL(pthread_cond_timedwait)(condition, mutex, real);
  });
}

MPPASIM_REPLACEMENT int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                               clockid_t clock, const timespec* time) {
  return waitUntil(clock, time, [&](const timespec* real) {
    return MPPASIM_ORIGINAL(pthread_cond_clockwait)(condition, mutex, clock, real);
  });
}

MPPASIM_REPLACEMENT int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* time) {
  const auto wait = [&](const timespec* real) {
    return MPPASIM_ORIGINAL(cnd_timedwait)(condition, mutex, real);
  };
  return waitUntil(CLOCK_REALTIME, time, wait, thrd_timedout);
}

MPPASIM_REPLACEMENT int pthread_timedjoin_np(pthread_t thread, void** result,
                                             const timespec* time) {
  return waitUntil(CLOCK_REALTIME, time, [&](const timespec* real) {
    return MPPASIM_ORIGINAL(pthread_timedjoin_np)(thread, result, real);
  });
}

MPPASIM_REPLACEMENT int clock_nanosleep(clockid_t clock, int flags, const timespec* time,
                                        timespec* left) {
  const auto sleep = [&](const timespec* real) {
    return MPPASIM_ORIGINAL(clock_nanosleep)(clock, flags, real, left);
  };
  return (flags & TIMER_ABSTIME) != 0 ? waitUntil(clock, time, sleep, 0) : sleep(time);
}

MPPASIM_REPLACEMENT int timer_settime(timer_t timer, int flags, const itimerspec* setting,
                                      itimerspec* old) noexcept {
  const itimerspec real = realTimer(flags, *setting);
  return MPPASIM_ORIGINAL(timer_settime)(timer, flags, &real, old);
}

MPPASIM_REPLACEMENT int timerfd_settime(int timer, int flags, const itimerspec* setting,
                                        itimerspec* old) noexcept {
  const itimerspec real = realTimer(flags, *setting);
  return MPPASIM_ORIGINAL(timerfd_settime)(timer, flags, &real, old);
}

/// C++'s futures and Rust's locks wait on futexes through this.
MPPASIM_REPLACEMENT long syscall(long number, ...) noexcept {
  std::array<void*, 6> words{};
  std::va_list arguments;
  va_start(arguments, number);
  for (void*& word : words)
    word = va_arg(arguments, void*);
  va_end(arguments);
  const auto call = [&](const void* fourth) {
    return MPPASIM_ORIGINAL(syscall)(number, words[0], words[1], words[2], fourth, words[4],
                                     words[5]);
  };
  const auto operation = static_cast<int>(reinterpret_cast<std::intptr_t>(words[1]));
  if (number != SYS_futex || (operation & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET)
    return call(words[3]);
  return waitUntil((operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC,
                   static_cast<const timespec*>(words[3]), call, -1);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
