#include "runtime/core/process.h"

#include "runtime/core/error.h"
#include "runtime/core/misuse.h"
#include "runtime/core/simulator.h"

#include <pthread.h>
#include <unistd.h>

#include <bit>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace mppasim::core {
namespace {

std::atomic<Simulator*> toStop = nullptr;
std::atomic<bool> isForkedCopy = false;
std::atomic<bool> isExiting = false;
std::atomic<unsigned> activeGuards = 0;
std::atomic<std::uint64_t> endedGuards = 0;
thread_local unsigned ownGuards = 0;

/// Takes no lock, since `exit` may come from a signal handler that interrupted the lock's holder.
template <typename Condition>
void pollUntil(Condition condition, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

void stopForExit() {
  Simulator* const simulator = toStop;
  if (simulator == nullptr || isForkedCopy || isExiting.exchange(true))
    return;
  simulator->scheduler.abandonCommands();
  simulator->executor.cancel();
  simulator->observers.notify(&results::Observer::cancel);
  // A build can't be interrupted, but ends. A host callback might never return.
  pollUntil([] { return activeGuards == ownGuards; }, std::chrono::seconds(60));
  pollUntil([&] { return simulator->scheduler.isQuiet(); }, std::chrono::seconds(1));
  try {
    simulator->observers.notify(&results::Observer::finish);
  } catch (const std::exception& error) {
    printError(error.what());
  }
}

/// This runs after the host's static objects have released what they hold.
[[gnu::destructor]] void afterStaticObjects() {
  if (toStop != nullptr && !isForkedCopy)
    reportLeaks(*toStop);
}

} // namespace

void stopAtExit(Simulator& simulator) {
  toStop = &simulator;
  pthread_atfork(nullptr, nullptr, [] { isForkedCopy = true; });
  std::atexit(stopForExit);
}

bool enterRuntime() {
  // `exit` destroys the calling thread's thread-local objects before any static one. Only on the
  // main thread does their end mean that the process is ending.
  struct Hook {
    ~Hook() { stopForExit(); }
  };
  thread_local const bool isMainThread = gettid() == getpid();
  if (isMainThread) {
    thread_local const Hook hook;
  }
  return !isForkedCopy.load(std::memory_order_relaxed);
}

ExitGuard::ExitGuard() {
  ++activeGuards;
  if (isExiting) {
    --activeGuards;
    throw Error(CL_OUT_OF_RESOURCES, "the process is exiting");
  }
  ++ownGuards;
}

ExitGuard::~ExitGuard() {
  // For an `exit` on another thread: handlers run newest first, and LLVM makes many of its static
  // objects on first use. Registering again, ever more rarely, keeps ours ahead of theirs.
  if (std::has_single_bit(++endedGuards) && !isExiting)
    std::atexit(stopForExit);
  --ownGuards;
  --activeGuards;
}

} // namespace mppasim::core
